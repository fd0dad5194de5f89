// Everything that a kernel asks of the hardware beyond arithmetic. The tests supply a host model of each
// function, so kernels use these and never CUDA's own names.
#pragma once

#include "kernels/common/complex.cuh"

#ifndef TILEFLY_HOST_MODEL
namespace tilefly::kernels {

TILEFLY_DEVICE_INLINE int thread_index() { return static_cast<int>(threadIdx.x); }

/// thread_index() in a block of `threads`, but opaque to the compiler. It then rematerialises what is derived
/// from it, instead of keeping that in registers since an earlier use.
TILEFLY_DEVICE_INLINE int fresh_thread_index(unsigned threads) {
  unsigned index = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  __builtin_assume(index < threads);
  return static_cast<int>(index);
}

TILEFLY_DEVICE_INLINE unsigned block_index() { return blockIdx.x; }
TILEFLY_DEVICE_INLINE unsigned block_count() { return gridDim.x; }

/// The block's dynamic shared memory, aligned to 16 bytes.
TILEFLY_DEVICE_INLINE char* shared_memory() {
  extern __shared__ __align__(16) char bytes[];
  return bytes;
}

TILEFLY_DEVICE_INLINE void sync_block() { __syncthreads(); }
TILEFLY_DEVICE_INLINE void sync_warp() { __syncwarp(); }

/// Also a barrier. How many of the block's threads passed true.
TILEFLY_DEVICE_INLINE int count_in_block(bool predicate) { return __syncthreads_count(predicate ? 1 : 0); }

TILEFLY_DEVICE_INLINE float square_root(float value) { return sqrtf(value); }
TILEFLY_DEVICE_INLINE double square_root(double value) { return sqrt(value); }

// All 32 lanes of a warp take part in these.
template <class Value>
TILEFLY_DEVICE_INLINE Value shuffle(Value value, int lane) {
  return __shfl_sync(~0U, value, lane);
}

template <class Value>
TILEFLY_DEVICE_INLINE Value shuffle_xor(Value value, int mask) {
  return __shfl_xor_sync(~0U, value, mask);
}

TILEFLY_DEVICE_INLINE unsigned lanes_where(bool predicate) { return __ballot_sync(~0U, predicate ? 1 : 0); }

// These return the old value.
TILEFLY_DEVICE_INLINE unsigned atomic_add(unsigned* address, unsigned value) {
  return atomicAdd(address, value);
}
TILEFLY_DEVICE_INLINE unsigned atomic_max(unsigned* address, unsigned value) {
  return atomicMax(address, value);
}
TILEFLY_DEVICE_INLINE unsigned atomic_or(unsigned* address, unsigned value) {
  return atomicOr(address, value);
}

/// Adds 1 to a counter in device memory, after all that this thread wrote, or saw written before a barrier.
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it
TILEFLY_DEVICE_INLINE void signal_counter(unsigned* counter) {
#if __CUDA_ARCH__ >= 700
  asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(counter) : "memory");
#else
  __threadfence();
  atomicAdd(counter, 1U);
#endif
}

/// Waits until a counter reaches `value`. What its signallers wrote can then be read with load_coherent.
TILEFLY_DEVICE_INLINE void wait_for_counter(const unsigned* counter, unsigned value) {
#if __CUDA_ARCH__ >= 700
  // Unlike a fence, an acquiring load does not wait for the thread's other loads.
  for (unsigned seen = 0; seen < value;) {  // NOLINT(bugprone-infinite-loop): the assembly sets it
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(counter) : "memory");
  }
#else
  while (*static_cast<const volatile unsigned*>(counter) < value) {
  }
  __threadfence();
#endif
}

/// Lets L2 drop a cache line without writing it back. Its bytes are then undefined until they are written.
TILEFLY_DEVICE_INLINE void discard_line([[maybe_unused]] const char* line) {
#if __CUDA_ARCH__ >= 800
  asm volatile("discard.global.L2 [%0], 128;" ::"l"(line) : "memory");
#endif
}

/// A kernel that is launched early (gpu::Kernel::launch_early) touches no device memory before this.
TILEFLY_DEVICE_INLINE void wait_for_predecessor() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// The same, and the next such kernel may start at once, up to its own wait.
TILEFLY_DEVICE_INLINE void overlap_launches() {
  wait_for_predecessor();
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// Whole complex values in one access. The address must be a multiple of the value's size.
template <class Real>
using Pair = Conditional<sizeof(Real) == sizeof(float), float2, double2>;

template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> load_aligned(const Complex<Real>* address) {
  const Pair<Real> pair = *reinterpret_cast<const Pair<Real>*>(address);
  return {pair.x, pair.y};
}

template <class Real>
TILEFLY_DEVICE_INLINE void store_aligned(Complex<Real>* address, Complex<Real> value) {
  *reinterpret_cast<Pair<Real>*>(address) = {value.re, value.im};
}

/// For device memory that no one writes during the launch.
template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> load_constant(const Complex<Real>* address) {
  const Pair<Real> pair = __ldg(reinterpret_cast<const Pair<Real>*>(address));
  return {pair.x, pair.y};
}

TILEFLY_DEVICE_INLINE float load_constant(const float* address) { return __ldg(address); }
TILEFLY_DEVICE_INLINE double load_constant(const double* address) { return __ldg(address); }

/// For device memory that another block of this launch wrote: it bypasses L1.
template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> load_coherent(const Complex<Real>* address) {
  const Pair<Real> pair = __ldcg(reinterpret_cast<const Pair<Real>*>(address));
  return {pair.x, pair.y};
}

TILEFLY_DEVICE_INLINE float load_coherent(const float* address) { return __ldcg(address); }
TILEFLY_DEVICE_INLINE double load_coherent(const double* address) { return __ldcg(address); }

// Clusters: the assembler refuses a kernel that uses these before compute capability 9.0.
TILEFLY_DEVICE_INLINE int cluster_rank() {
  unsigned rank = 0;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return static_cast<int>(rank);
}

// A barrier over every thread of the cluster, in two halves so that work can go between them.
TILEFLY_DEVICE_INLINE void arrive_cluster() { asm volatile("barrier.cluster.arrive.aligned;" ::: "memory"); }
TILEFLY_DEVICE_INLINE void wait_cluster() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

/// The same place in the shared memory of another block of the cluster.
template <class Value>
TILEFLY_DEVICE_INLINE Value* in_cluster_block(Value* address, int rank) {
  Value* mapped = nullptr;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
  return mapped;
}

}  // namespace tilefly::kernels
#endif
