#include "base/host_ranges.hpp"

#include <link.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

namespace tilefly {
namespace {

/// The main thread's stack is mapped only as it grows. Whatever its limit, Linux keeps this much clear.
constexpr std::size_t most_stack_bytes = std::size_t{64} << 20;

std::uintptr_t number_of(const void* address) { return std::bit_cast<std::uintptr_t>(address); }

struct Range {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  [[nodiscard]] bool has(std::uintptr_t address) const { return begin <= address && address < end; }
};

/// The last writable segment of the main program, which the loader lists first.
Range find_static_data() noexcept {
  Range data;
  const auto visit = [](dl_phdr_info* program, std::size_t /*size*/, void* result) {
    for (const auto& segment : std::span(program->dlpi_phdr, program->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
      const std::uintptr_t begin = program->dlpi_addr + segment.p_vaddr;
      *static_cast<Range*>(result) = {.begin = begin, .end = begin + segment.p_memsz};
    }
    return 1;
  };
  dl_iterate_phdr(visit, &data);
  return data;
}

Range find_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &lowest, &bytes);
  pthread_attr_destroy(&attributes);
  const std::uintptr_t end = number_of(lowest) + bytes;
  return {.begin = end - std::min(bytes, most_stack_bytes), .end = end};
}

const void* const heap_begin = sbrk(0);
const Range static_data = find_static_data();

bool is_in_heap(std::uintptr_t address) {
  return heap_begin != nullptr && address >= number_of(heap_begin) && address < number_of(sbrk(0));
}

/// A coroutine's frames are elsewhere, and anything may lie between them and the thread's stack.
bool is_on_stack(std::uintptr_t address) {
  thread_local const Range stack = find_stack();
  const std::uintptr_t frame = number_of(__builtin_frame_address(0));
  return stack.has(frame) && frame <= address && address < stack.end;
}

}  // namespace

bool is_plainly_on_host(const void* address) {
  const std::uintptr_t number = number_of(address);
  return static_data.has(number) || is_in_heap(number) || is_on_stack(number);
}

}  // namespace tilefly
