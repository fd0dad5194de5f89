// The stand-in's device memory and shared memory.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>

// NOLINTBEGIN(readability-identifier-naming): AddressSanitizer's names. It is absent under ThreadSanitizer.
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, std::size_t bytes);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t bytes);
// NOLINTEND(readability-identifier-naming)

namespace tilefly::standin {

/// Starts as NaN in every floating-point type. It has the exact size, between AddressSanitizer's red zones.
class PoisonedMemory {
 public:
  PoisonedMemory() = default;

  explicit PoisonedMemory(std::size_t bytes) : bytes_(bytes) {
    void* start = nullptr;
    if (posix_memalign(&start, alignment, bytes) != 0) throw std::bad_alloc();
    data_.reset(static_cast<char*>(std::memset(start, 0xff, bytes)));
  }

  [[nodiscard]] char* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return bytes_; }

  /// Any access by a kernel is a fault from the one call until the other.
  void forbid() const {
    if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(data(), bytes_);
  }
  void allow() const {
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(data(), bytes_);
  }

 private:
  static constexpr std::size_t alignment = 256;

  std::unique_ptr<char, void (*)(void*)> data_{nullptr, std::free};
  std::size_t bytes_ = 0;
};

}  // namespace tilefly::standin
