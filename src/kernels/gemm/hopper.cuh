// Named barriers, bulk copies and the trade in registers, most of them Hopper's own. The tests supply a host
// model of each function.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "kernels/gemm/pipeline_shape.cuh"

#ifdef TILEFLY_HOST_MODEL
#include "standin/hopper_model.hpp"
#else
namespace tilefly::kernels {

// A warpgroup gives up registers, or takes those that others gave up.
template <int Count>
TILEFLY_DEVICE_INLINE void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
TILEFLY_DEVICE_INLINE void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

/// The next kernel that is launched early may start, up to its own wait_for_predecessor.
TILEFLY_DEVICE_INLINE void release_successor() { asm volatile("griddepcontrol.launch_dependents;"); }

TILEFLY_DEVICE_INLINE unsigned cluster_index() {
  unsigned index = 0;
  asm("mov.u32 %0, %%clusterid.x;" : "=r"(index));
  return index;
}

/// Barrier `number`, from 1 up, for the caller's run of `Threads` neighbours.
template <int Threads>
TILEFLY_DEVICE_INLINE void sync_threads(int number) {
  asm volatile("bar.sync %0, %1;" ::"r"(number), "n"(Threads) : "memory");
}

/// The same, and whether any of them passed true.
template <int Threads>
TILEFLY_DEVICE_INLINE bool any_of_threads(int number, bool predicate) {
  unsigned any = 0;
  asm volatile("{.reg .pred p; setp.ne.u32 p, %1, 0; bar.red.or.pred p, %2, %3, p; selp.u32 %0, 1, 0, p;}"
               : "=r"(any)
               : "r"(predicate ? 1 : 0), "r"(number), "n"(Threads)
               : "memory");
  return any != 0;
}

TILEFLY_DEVICE_INLINE void arrive_at(Barrier* barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

/// Arrives once the copies that this thread has started have landed.
TILEFLY_DEVICE_INLINE void arrive_after_copies(Barrier* barrier) {
  asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(shared_address(barrier))
               : "memory");
}

/// At the same barrier of the cluster's block `rank`.
TILEFLY_DEVICE_INLINE void arrive_in_block(int rank, Barrier* barrier) {
  asm volatile(
      "{.reg .b32 at; mapa.shared::cluster.u32 at, %1, %0; mbarrier.arrive.shared::cluster.b64 _, [at];}" ::
          "r"(rank),
      "r"(shared_address(barrier))
      : "memory");
}

/// Starts a copy from device to shared memory, whose bytes count at `barrier`. All are multiples of 16.
TILEFLY_DEVICE_INLINE void copy_in_bulk(char* to, const char* from, int bytes, Barrier* barrier) {
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
               :
               : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier))
               : "memory");
}

/// The same copy to both blocks of a cluster, each of which counts the bytes at its own `barrier`.
TILEFLY_DEVICE_INLINE void multicast_in_bulk(char* to, const char* from, int bytes, Barrier* barrier) {
  constexpr unsigned short both = 3;
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster [%0], [%1], %2, "
      "[%3], %4;"
      :
      : "r"(shared_address(to)), "l"(from), "r"(bytes), "r"(shared_address(barrier)), "h"(both)
      : "memory");
}

}  // namespace tilefly::kernels
#endif
