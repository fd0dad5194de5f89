// Hopper's tensor cores, as a warpgroup drives them. The tests supply a host model of each function.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/pipeline_shape.cuh"

namespace tilefly::kernels {

/// Whether wgmma adds to an accumulator's sums, or replaces them.
enum class Accumulate : bool { no, yes };

/// A thread's part of 64 lines of bf16, 16 deep. Lane l of warp w has the pair of depths 2 (l % 4) + 8 (i /
/// 2) of the line 16 w + l / 4 + 8 (i % 2) in word i.
struct RegisterMatrix {
  unsigned words[4];
};

}  // namespace tilefly::kernels

#ifdef TILEFLY_HOST_MODEL
#include "standin/wgmma_model.hpp"
#else
namespace tilefly::kernels {

/// Keeps the compiler from moving its own uses of an accumulator's first sums past the start or the end of a
/// wgmma.
template <int Count = 64>
TILEFLY_DEVICE_INLINE void fence_registers(Accumulator& sums) {
  TILEFLY_UNROLL
  for (int index = 0; index < Count; ++index) asm volatile("" : "+f"(sums[index])::"memory");
}

TILEFLY_DEVICE_INLINE void fence_registers(IntegerAccumulator& sums) {
  TILEFLY_UNROLL
  for (unsigned& sum : sums) asm volatile("" : "+r"(sum)::"memory");
}

/// A whole warp fills `Count` core matrices that follow one another in shared memory. Lane l has word l of
/// each.
template <int Count>
TILEFLY_DEVICE_INLINE void store_matrices(char* start, const unsigned (&words)[Count]) {
  constexpr int matrix_bytes = warp_threads * sizeof(unsigned);
  const unsigned lane = static_cast<unsigned>(thread_index()) % warp_threads;
  TILEFLY_UNROLL
  for (int first = 0; first < Count; first += 4) {
    const unsigned row = shared_address(start) + lane * slice_line_bytes + first * matrix_bytes;
    const auto word = [&](int index) { return words[first + index < Count ? first + index : first]; };
    if (first + 4 <= Count) {
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row),
                   "r"(word(0)), "r"(word(1)), "r"(word(2)), "r"(word(3))
                   : "memory");
      continue;
    }
    if (first + 2 <= Count)
      asm volatile("stmatrix.sync.aligned.m8n8.x2.shared.b16 [%0], {%1, %2};" ::"r"(row), "r"(word(0)),
                   "r"(word(1))
                   : "memory");
    if (Count % 2 == 1)
      asm volatile("stmatrix.sync.aligned.m8n8.x1.shared.b16 [%0], {%1};" ::"r"(row + (Count - 1 - first) *
                                                                                          matrix_bytes),
                   "r"(words[Count - 1])
                   : "memory");
  }
}

/// With a barrier after it, it lets wgmma read what this thread has stored to shared memory.
TILEFLY_DEVICE_INLINE void fence_shared_for_wgmma() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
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

// An instruction names each register of its accumulator.
// NOLINTBEGIN(bugprone-macro-parentheses): `kind` is a constraint
#define TILEFLY_4_SUMS(kind, first) \
  kind(sums[first]), kind(sums[first + 1]), kind(sums[first + 2]), kind(sums[first + 3])
#define TILEFLY_16_SUMS(kind, first)                                                             \
  TILEFLY_4_SUMS(kind, first), TILEFLY_4_SUMS(kind, first + 4), TILEFLY_4_SUMS(kind, first + 8), \
      TILEFLY_4_SUMS(kind, first + 12)
#define TILEFLY_64_SUMS(kind, first)                                                                  \
  TILEFLY_16_SUMS(kind, first), TILEFLY_16_SUMS(kind, first + 16), TILEFLY_16_SUMS(kind, first + 32), \
      TILEFLY_16_SUMS(kind, first + 48)
// NOLINTEND(bugprone-macro-parentheses)
#define TILEFLY_COLUMNS_8 "%0, %1, %2, %3"
#define TILEFLY_COLUMNS_16 TILEFLY_COLUMNS_8 ", %4, %5, %6, %7"
#define TILEFLY_COLUMNS_24 TILEFLY_COLUMNS_16 ", %8, %9, %10, %11"
#define TILEFLY_COLUMNS_32 TILEFLY_COLUMNS_24 ", %12, %13, %14, %15"
#define TILEFLY_COLUMNS_40 TILEFLY_COLUMNS_32 ", %16, %17, %18, %19"
#define TILEFLY_COLUMNS_48 TILEFLY_COLUMNS_40 ", %20, %21, %22, %23"
#define TILEFLY_COLUMNS_56 TILEFLY_COLUMNS_48 ", %24, %25, %26, %27"
#define TILEFLY_COLUMNS_64 TILEFLY_COLUMNS_56 ", %28, %29, %30, %31"
#define TILEFLY_COLUMNS_72 TILEFLY_COLUMNS_64 ", %32, %33, %34, %35"
#define TILEFLY_COLUMNS_80 TILEFLY_COLUMNS_72 ", %36, %37, %38, %39"
#define TILEFLY_COLUMNS_88 TILEFLY_COLUMNS_80 ", %40, %41, %42, %43"
#define TILEFLY_COLUMNS_96 TILEFLY_COLUMNS_88 ", %44, %45, %46, %47"
#define TILEFLY_COLUMNS_104 TILEFLY_COLUMNS_96 ", %48, %49, %50, %51"
#define TILEFLY_COLUMNS_112 TILEFLY_COLUMNS_104 ", %52, %53, %54, %55"
#define TILEFLY_COLUMNS_120 TILEFLY_COLUMNS_112 ", %56, %57, %58, %59"
#define TILEFLY_COLUMNS_128 TILEFLY_COLUMNS_120 ", %60, %61, %62, %63"
#define TILEFLY_COLUMNS_256                                                                      \
  TILEFLY_COLUMNS_128                                                                            \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"             \
  ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"             \
  ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111" \
  ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

/// Starts the product of 64 lines of halves in `a` with 128 in `b`. Its additions round toward zero.
template <int PitchA, int PitchB>
TILEFLY_DEVICE_INLINE void wgmma(Accumulator& sums, SharedMatrix<PitchA> a, SharedMatrix<PitchB> b,
                                 Accumulate mode) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 "
      "{" TILEFLY_COLUMNS_128 "}, %64, %65, p, 1, 1, 0, 0;}"
      : TILEFLY_64_SUMS("+f", 0)
      : "l"(a.descriptor()), "l"(b.descriptor()), "r"(mode == Accumulate::yes ? 1 : 0));
}

/// The same for unsigned bytes, with 256 lines in `b`. Its sums are exact modulo 2^32.
template <int PitchA, int PitchB>
TILEFLY_DEVICE_INLINE void wgmma(IntegerAccumulator& sums, SharedMatrix<PitchA> a, SharedMatrix<PitchB> b,
                                 Accumulate mode) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64n256k32.s32.u8.u8 "
      "{" TILEFLY_COLUMNS_256 "}, %128, %129, p;}"
      : TILEFLY_64_SUMS("+r", 0), TILEFLY_64_SUMS("+r", 64)
      : "l"(a.descriptor()), "l"(b.descriptor()), "r"(mode == Accumulate::yes ? 1 : 0));
}

/// The same for bf16, with any multiple of 8 up to 128 lines in `b`. It uses only as many sums as those need.
template <int Columns, int Pitch>
TILEFLY_DEVICE_INLINE void wgmma_bfloats(Accumulator& sums, const RegisterMatrix& a, SharedMatrix<Pitch> b,
                                         Accumulate mode) {
  static_assert(Columns % 8 == 0 && Columns <= 128);
#define TILEFLY_IF(columns)                                                                                 \
  if constexpr (Columns == (columns))                                                                       \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %69, 0; wgmma.mma_async.sync.aligned.m64n" #columns           \
               "k16.f32.bf16.bf16 {" TILEFLY_COLUMNS_##columns "}, {%64, %65, %66, %67}, %68, p, 1, 1, 0;}" \
               : TILEFLY_64_SUMS("+f", 0)                                                                   \
               : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "l"(b.descriptor()),   \
                 "r"(mode == Accumulate::yes ? 1 : 0))
#define TILEFLY_IF_ANY(first, second, third, fourth) \
  TILEFLY_IF(first);                                 \
  TILEFLY_IF(second);                                \
  TILEFLY_IF(third);                                 \
  TILEFLY_IF(fourth)
  TILEFLY_IF_ANY(8, 16, 24, 32);
  TILEFLY_IF_ANY(40, 48, 56, 64);
  TILEFLY_IF_ANY(72, 80, 88, 96);
  TILEFLY_IF_ANY(104, 112, 120, 128);
#undef TILEFLY_IF_ANY
#undef TILEFLY_IF
}

}  // namespace tilefly::kernels
#endif
