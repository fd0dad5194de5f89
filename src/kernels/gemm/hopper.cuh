// The instructions that only the tensor-core products need, most of them Hopper's own. The tests supply a
// host model of each function.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

/// An mbarrier. A phase ends when all its arrivals and all the bytes that it expects are in.
using Barrier = Uint64;

/// A thread's part of a 64 x 128 product. Lane l of the warpgroup's warp w holds, at index i, the row
/// 16 w + l / 4 + 8 (i / 2 % 2) and the column 8 (i / 4) + 2 (l % 4) + i % 2.
using Accumulator = float[64];

/// Whether wgmma adds to an accumulator's sums, or replaces them.
enum class Accumulate : bool { no, yes };

}  // namespace tilefly::kernels

#ifdef TILEFLY_HOST_MODEL
#include "standin/hopper_model.hpp"
#else
namespace tilefly::kernels {

TILEFLY_DEVICE_INLINE int count_bits(Uint64 bits) { return __popcll(bits); }
TILEFLY_DEVICE_INLINE int lowest_bit(Uint64 bits) { return __ffsll(static_cast<Int64>(bits)) - 1; }

/// Two values rounded to half precision, the first in the low bits.
TILEFLY_DEVICE_INLINE unsigned to_halves(float first, float second) {
  unsigned halves = 0;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(second), "f"(first));
  return halves;
}

TILEFLY_DEVICE_INLINE void from_halves(unsigned halves, float& first, float& second) {
  asm("{.reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high;}"
      : "=f"(first), "=f"(second)
      : "r"(halves));
}

// A warpgroup gives up registers, or takes those that others gave up.
template <int Count>
TILEFLY_DEVICE_INLINE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
TILEFLY_DEVICE_INLINE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// A barrier for the threads of one warpgroup. Whether any of them passed true.
TILEFLY_DEVICE_INLINE bool any_in_warpgroup(int warpgroup, bool predicate) {
  unsigned any = 0;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %2, 0; bar.red.or.pred p, %1, 128, p; selp.u32 %0, 1, 0, p;}"
               : "=r"(any)
               : "r"(warpgroup + 1), "r"(predicate ? 1 : 0)
               : "memory");
  return any != 0;
}

TILEFLY_DEVICE_INLINE void initialize_barrier(Barrier* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals)
               : "memory");
}

/// Like arrive_cluster, but all that it makes visible is new barriers, which spares a costly fence.
TILEFLY_DEVICE_INLINE void announce_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}

/// Starts a store of 16 bytes to this place in the cluster's block `rank`. They count at its `barrier`.
TILEFLY_DEVICE_INLINE void send_to_block(int rank, void* place, const unsigned (&words)[4],
                                         Barrier* barrier) {
  asm volatile(
      "{.reg .b32 to, at; mapa.shared::cluster.u32 to, %1, %0; mapa.shared::cluster.u32 at, %2, %0;"
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [to], {%3, %4, %5, %6}, [at];}"
      :
      : "r"(rank), "r"(shared_address(place)), "r"(shared_address(barrier)), "r"(words[0]), "r"(words[1]),
        "r"(words[2]), "r"(words[3])
      : "memory");
}

TILEFLY_DEVICE_INLINE void arrive_at(Barrier* barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

TILEFLY_DEVICE_INLINE void arrive_expecting(Barrier* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(shared_address(barrier)), "r"(bytes)
               : "memory");
}

/// Waits until the phase of this parity has ended. A new barrier is in phase 0, with phase 1 behind it.
TILEFLY_DEVICE_INLINE void wait_for_phase(Barrier* barrier, int parity) {
  asm volatile("{.reg .pred p; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @!p bra AGAIN;}"
               :
               : "r"(shared_address(barrier)), "r"(parity)
               : "memory");
}

/// Starts a copy from device to shared memory, whose bytes count at `barrier`. All are multiples of 16.
TILEFLY_DEVICE_INLINE void copy_in_bulk(char* to, const char* from, int bytes, Barrier* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               :
               : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier))
               : "memory");
}

/// Keeps the compiler from moving its own uses of an accumulator past the start or the end of a wgmma.
TILEFLY_DEVICE_INLINE void fence_registers(Accumulator& sums) {
  TILEFLY_UNROLL
  for (float& sum : sums) asm volatile("" : "+f"(sum)::"memory");
}

// A warpgroup puts a batch of wgmma between the first two. The last waits until only the latest `Pending`
// batches are unfinished.
TILEFLY_DEVICE_INLINE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
TILEFLY_DEVICE_INLINE void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int Pending>
TILEFLY_DEVICE_INLINE void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// An operand of wgmma in shared memory, 32 bytes deep and not swizzled. Each line has 16 bytes next to the
/// following line's, and its other 16 `DepthPitch` bytes further on.
template <int DepthPitch>
class SharedMatrix {
 public:
  TILEFLY_DEVICE_INLINE explicit SharedMatrix(const char* start)
      : low_((shared_address(start) & 0x3ffff) >> 4 | DepthPitch >> 4 << 16) {}

  /// The matrix that starts `bytes` further on.
  TILEFLY_DEVICE_INLINE SharedMatrix operator+(int bytes) const {
    SharedMatrix moved = *this;
    moved.low_ += bytes >> 4;
    return moved;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Uint64 descriptor() const {
    constexpr Uint64 eight_lines = 8 * 16;
    return eight_lines >> 4 << 32 | low_;
  }

 private:
  unsigned low_;
};

#define TILEFLY_EIGHT_SUMS(first)                                                               \
  "+f"(sums[first]), "+f"(sums[(first) + 1]), "+f"(sums[(first) + 2]), "+f"(sums[(first) + 3]), \
      "+f"(sums[(first) + 4]), "+f"(sums[(first) + 5]), "+f"(sums[(first) + 6]), "+f"(sums[(first) + 7])

/// Starts the product of 64 lines of halves in `a` with 128 in `b`. Its additions round toward zero.
template <int PitchA, int PitchB>
TILEFLY_DEVICE_INLINE void wgmma(Accumulator& sums, SharedMatrix<PitchA> a, SharedMatrix<PitchB> b,
                                 Accumulate mode) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
      "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
      "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
      "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
      "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
      "}, %64, %65, p, 1, 1, 0, 0;}"
      : TILEFLY_EIGHT_SUMS(0), TILEFLY_EIGHT_SUMS(8), TILEFLY_EIGHT_SUMS(16), TILEFLY_EIGHT_SUMS(24),
        TILEFLY_EIGHT_SUMS(32), TILEFLY_EIGHT_SUMS(40), TILEFLY_EIGHT_SUMS(48), TILEFLY_EIGHT_SUMS(56)
      : "l"(a.descriptor()), "l"(b.descriptor()), "r"(mode == Accumulate::yes ? 1 : 0));
}

#undef TILEFLY_EIGHT_SUMS

}  // namespace tilefly::kernels
#endif
