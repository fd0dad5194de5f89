#include "compat/fftw3/memory.hpp"

#include <bit>
#include <cstdlib>

#include "compat/fftw3/boundary.hpp"
#include "compat/fftw3/original.hpp"

namespace tilefly::fftw {
namespace {

/// A cache line, and the widest vector.
constexpr std::size_t allocation_alignment = 64;

/// What FFTW distinguishes. Tilefly's plans take any address, but programs test for 0 after plain malloc.
constexpr std::uintptr_t planned_alignment = 16;

}  // namespace

void* allocate(std::size_t count, std::size_t bytes_each) noexcept {
  std::size_t bytes = 0;
  void* memory = nullptr;
  if (__builtin_mul_overflow(count, bytes_each, &bytes)) return nullptr;
  return posix_memalign(&memory, allocation_alignment, bytes) == 0 ? memory : nullptr;
}

int alignment_of(DType precision, void* address) noexcept {
  const Original* const library = or_nothing([&] { return original(precision); });
  if (library != nullptr) return library->alignment_of(address);
  return static_cast<int>(std::bit_cast<std::uintptr_t>(address) % planned_alignment);
}

}  // namespace tilefly::fftw
