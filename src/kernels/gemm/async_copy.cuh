// Copies from device to shared memory that pass through no register, so that a block can have a whole tile in
// flight. The tests supply a host model of each function.
#pragma once

#include "kernels/common/barriers.cuh"

namespace tilefly::kernels {

/// Values that move in one access, which needs the alignment of the whole.
template <class Value, int Count>
struct alignas(sizeof(Value) * Count) Vector {
  Value values[Count];
};

}  // namespace tilefly::kernels

#ifdef TILEFLY_HOST_MODEL
#include "standin/async_copy_model.hpp"
#else
namespace tilefly::kernels {

/// A load from device memory that has L2 fetch all of its 128 bytes, which a neighbouring block is about to
/// want.
TILEFLY_DEVICE_INLINE float load_and_prefetch_line(const float* address) {
  float value = 0;
  asm volatile("ld.global.L2::128B.f32 %0, [%1];" : "=f"(value) : "l"(address));
  return value;
}

/// Starts a copy of 4, 8 or 16 bytes, to which both addresses are aligned.
template <int Bytes>
TILEFLY_DEVICE_INLINE void start_copy(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  // Only the widest copies can bypass L1.
  if constexpr (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(to)), "l"(from),
                 "n"(Bytes));
  }
#else
  using Words = Vector<unsigned, Bytes / sizeof(unsigned)>;
  *static_cast<Words*>(to) = *static_cast<const Words*>(from);
#endif
}

/// The same if the source `exists`. Otherwise it is not read, and the target gets zeros. It needs compute
/// capability 8.0.
template <int Bytes>
TILEFLY_DEVICE_INLINE void start_copy_or_zero(void* to, const void* from, bool exists) {
#define TILEFLY_COPY(cache)                                                    \
  asm volatile("{.reg .pred p; setp.eq.u32 p, %3, 0; cp.async." cache          \
               ".shared.global [%0], [%1], %2, p;}" ::"r"(shared_address(to)), \
               "l"(from), "n"(Bytes), "r"(exists ? 1 : 0))
  if constexpr (Bytes == 16) {  // NOLINT(bugprone-branch-clone): the assembly differs
    TILEFLY_COPY("cg");
  } else {
    TILEFLY_COPY("ca");
  }
#undef TILEFLY_COPY
}

/// A store to device memory in one access. The compiler would split it, since its values are computed one by
/// one.
template <class Value, int Count>
TILEFLY_DEVICE_INLINE void store_whole(Value* to, const Vector<Value, Count>& vector) {
  unsigned words[sizeof vector / sizeof(unsigned)];
  memcpy(words, &vector, sizeof vector);
  if constexpr (sizeof vector == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(words[0]), "r"(words[1]),
                 "r"(words[2]), "r"(words[3]));
  } else if constexpr (sizeof vector == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(words[0]), "r"(words[1]));
  } else {
    *to = vector.values[0];
  }
}

/// Makes a group of the copies that the thread has started since the last one.
TILEFLY_DEVICE_INLINE void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/// Waits until only the thread's latest `Pending` groups are unfinished. Others see them after a barrier.
template <int Pending>
TILEFLY_DEVICE_INLINE void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace tilefly::kernels
#endif
