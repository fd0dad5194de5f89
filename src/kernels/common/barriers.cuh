// Barriers in shared memory, and stores to another block of the cluster that count at one. The tests supply a
// host model of each function.
#pragma once

#include "kernels/common/primitives.cuh"

namespace tilefly::kernels {

/// An mbarrier. A phase ends when all its arrivals and all the bytes that it expects are in.
using Barrier = Uint64;

}  // namespace tilefly::kernels

#ifdef TILEFLY_HOST_MODEL
#include "standin/barriers_model.hpp"
#else
namespace tilefly::kernels {

TILEFLY_DEVICE_INLINE unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(__cvta_generic_to_shared(pointer));
}

TILEFLY_DEVICE_INLINE void initialize_barrier(Barrier* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals)
               : "memory");
}

/// Like arrive_cluster, but all that it makes visible is new barriers, which spares a costly fence.
TILEFLY_DEVICE_INLINE void announce_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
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

/// Waits until the caller's accesses to its block's shared memory are done, which sync_block does not.
/// Other blocks may then overwrite it: the newer fence.release.sync_restrict compiles to the same MEMBAR.
TILEFLY_DEVICE_INLINE void fence_block() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }

// send_to_block starts a store to this place in the cluster's block `rank`, which counts at that one's
// `barrier`. Shared memory has no cache, so the receiver waits with the scope of its own block.

// NOLINTBEGIN(bugprone-macro-parentheses): types, and operands of the assembly
#define TILEFLY_SEND(Value, type, value_text, ...)                                                         \
  TILEFLY_DEVICE_INLINE void send_to_block(int rank, void* place, const Value& value, Barrier* barrier) {  \
    asm volatile(                                                                                          \
        "{.reg .b32 to, at; mapa.shared::cluster.u32 to, %1, %0; mapa.shared::cluster.u32 at, %2, %0;"     \
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes." type " [to], " value_text ", [at];}" \
        :                                                                                                  \
        : "r"(rank), "r"(shared_address(place)), "r"(shared_address(barrier)), __VA_ARGS__                 \
        : "memory");                                                                                       \
  }

using FourWords = unsigned[4];
TILEFLY_SEND(float, "f32", "%3", "f"(value))
TILEFLY_SEND(double, "f64", "%3", "d"(value))
TILEFLY_SEND(Complex<float>, "v2.f32", "{%3, %4}", "f"(value.re), "f"(value.im))
TILEFLY_SEND(Complex<double>, "v2.f64", "{%3, %4}", "d"(value.re), "d"(value.im))
TILEFLY_SEND(FourWords, "v4.b32", "{%3, %4, %5, %6}", "r"(value[0]), "r"(value[1]), "r"(value[2]),
             "r"(value[3]))
#undef TILEFLY_SEND
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace tilefly::kernels
#endif
