// Values of any type as words, and what blocks do with words that they share. The tests supply a host model
// of the latter.
#pragma once

#include "kernels/common/primitives.cuh"

#ifdef TILEFLY_HOST_MODEL
#include "standin/words_model.hpp"
#else
namespace tilefly::kernels {

TILEFLY_DEVICE_INLINE void copy_bits(void* to, const void* from, Uint64 bytes) { memcpy(to, from, bytes); }

TILEFLY_DEVICE_INLINE Uint64 atomic_add(Uint64* address, Uint64 value) { return atomicAdd(address, value); }
TILEFLY_DEVICE_INLINE Uint64 atomic_max(Uint64* address, Uint64 value) { return atomicMax(address, value); }

// A word of device memory that one block writes while others poll it. Nothing else is ordered with it.
// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes it
TILEFLY_DEVICE_INLINE void post_word(Uint64* address, Uint64 word) {
#if __CUDA_ARCH__ >= 700
  asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(address), "l"(word));
#else
  *static_cast<volatile Uint64*>(address) = word;
#endif
}

/// It may be 0 until it has been posted, and is then to be read again.
TILEFLY_DEVICE_INLINE Uint64 watch_word(const Uint64* address) {
#if __CUDA_ARCH__ >= 700
  Uint64 word = 0;
  asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(address));
  return word;
#else
  return *static_cast<const volatile Uint64*>(address);
#endif
}

}  // namespace tilefly::kernels
#endif

namespace tilefly::kernels {

template <class Value>
struct WordsOf {
  static constexpr int count = (sizeof(Value) + sizeof(unsigned) - 1) / sizeof(unsigned);
  unsigned at[count];
};

/// The same bytes as another type. Any that it adds are 0.
template <class To, class From>
TILEFLY_DEVICE_INLINE To with_bits_of(const From& from) {
  To to{};
  copy_bits(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

template <class Value>
TILEFLY_DEVICE_INLINE Value value_in_lane(Value value, int lane) {
  auto words = with_bits_of<WordsOf<Value>>(value);
  TILEFLY_UNROLL
  for (int word = 0; word < words.count; ++word) words.at[word] = shuffle(words.at[word], lane);
  return with_bits_of<Value>(words);
}

}  // namespace tilefly::kernels
