// What lets one source serve nvcc, NVRTC and a host compiler. NVRTC has no standard headers, so kernel
// headers include only each other.
#pragma once

#ifdef __CUDACC__
/// A function for device code, and for the host too.
#define TILEFLY_INLINE __host__ __device__ __forceinline__
/// A function that uses the primitives.
#define TILEFLY_DEVICE_INLINE __device__ __forceinline__
/// Opens a kernel's definition: TILEFLY_KERNEL(name, Arguments, threads, least_blocks) { use(arguments); }
#define TILEFLY_KERNEL(name, Arguments, threads, least_blocks) \
  extern "C" __global__ void __launch_bounds__(threads, least_blocks) name(const Arguments arguments)
#define TILEFLY_UNROLL _Pragma("unroll")
#define TILEFLY_UNROLL_BY_FOUR _Pragma("unroll 4")
#define TILEFLY_KEEP_LOOP _Pragma("unroll 1")
#elif defined(TILEFLY_HOST_MODEL)
// The tests' model of a GPU supplies TILEFLY_KERNEL and the primitives. Forced inlining would only slow it.
#define TILEFLY_INLINE inline
#define TILEFLY_DEVICE_INLINE inline
#define TILEFLY_UNROLL
#define TILEFLY_UNROLL_BY_FOUR
#define TILEFLY_KEEP_LOOP
#else
// Always inlined, so that code for one instruction set is never merged into another's.
#define TILEFLY_INLINE [[gnu::always_inline]] inline
#define TILEFLY_UNROLL _Pragma("GCC unroll 128")
#endif

namespace tilefly::kernels {

using Int64 = long long;
using Uint64 = unsigned long long;

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

template <bool Condition, class IfTrue, class IfFalse>
struct Select {
  using Type = IfTrue;
};

template <class IfTrue, class IfFalse>
struct Select<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};

template <bool Condition, class IfTrue, class IfFalse>
using Conditional = typename Select<Condition, IfTrue, IfFalse>::Type;

}  // namespace tilefly::kernels
