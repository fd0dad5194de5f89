#include "faults/injector.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <malloc.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <set>

// NOLINTNEXTLINE(readability-identifier-naming): the name that the sanitizers give it.
extern "C" [[gnu::weak, gnu::visibility("default")]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace tilefly::test {
namespace {

using Kind = Fault::Kind;

Fault current;
std::atomic<bool> is_active = false;
std::atomic<long> count = 0;
std::atomic<long> launches = 0;
std::atomic<const char*> struck = nullptr;

/// Above 0 within the stand-in and within this file, whose own allocations never fail.
thread_local int shelter = 0;

struct Survey {
  int frames;
  std::mutex mutex{};
  std::set<std::vector<void*>> places{};
  std::vector<long> indices{};

  /// How many frames lie within `caller` depends on the optimiser and the sanitizer.
  void note(long index, const void* caller) {
    constexpr int most_own_frames = 8;
    ++shelter;
    {
      std::vector<void*> place(most_own_frames + frames);
      backtrace(place.data(), most_own_frames + frames);
      place.erase(place.begin(), std::ranges::find(place, caller));
      place.resize(frames);
      const std::scoped_lock lock(mutex);
      if (places.insert(std::move(place)).second) indices.push_back(index);
    }
    --shelter;
  }
};

Survey* survey = nullptr;

bool fails_now(const char* function, bool allocates, const void* caller = nullptr) {
  const long index = count++;
  if (survey != nullptr) survey->note(index, caller);
  if (index == current.index) struck = function;
  return index == current.index ||
         (index > current.index && current.lasts && (allocates || current.kind == Kind::driver));
}

/// This and `allocate` are inlined, so that the return address is in the code that asks for memory.
[[gnu::always_inline]] inline bool host_memory_fails(const char* function) {
  return is_active && shelter == 0 && current.kind == Kind::host_memory &&
         fails_now(function, true, __builtin_return_address(0));
}

[[gnu::always_inline]] inline void* allocate(std::size_t bytes, std::align_val_t alignment = std::align_val_t{
                                                                    alignof(std::max_align_t)}) {
  return host_memory_fails("operator new") ? nullptr : memalign(static_cast<std::size_t>(alignment), bytes);
}

void* or_throw(void* memory) {
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

/// The library is not built with a sanitizer, so it notices freed memory only by what it finds there.
[[gnu::noinline]] void spoil_and_free(void* memory) {
  if (memory != nullptr) std::memset(memory, 0xdd, malloc_usable_size(memory));
  asm volatile("" : : "r"(memory) : "memory");  // Or the compiler drops the filling.
  std::free(memory);
}

/// Null unless the stand-in is loaded.
template <class Function>
Function* in_standin(const char* name) {
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return reinterpret_cast<Function*>(driver != nullptr ? dlsym(driver, name) : nullptr);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Fault& fault) {
  static constexpr std::array names{"no host memory at allocation ", "no device memory at call ",
                                    "a failure at call "};
  return stream << names.at(static_cast<std::size_t>(fault.kind)) << fault.index
                << (fault.lasts ? " and after" : "");
}

void set_fault(const Fault& fault) {
  current = fault;
  count = 0;
  struck = nullptr;
}

void resume_fault() { is_active = true; }
void pause_fault() { is_active = false; }

std::string_view struck_function() { return struck != nullptr ? struck.load() : ""; }

Fault::Kind fault_kind() { return current.kind; }

long launch_count() { return launches; }

std::vector<long> allocations_from_new_places(int frames, const std::function<void()>& work) {
  Survey made{.frames = frames};
  set_fault({.kind = Kind::host_memory, .index = Fault::never});
  survey = &made;
  work();
  survey = nullptr;
  return made.indices;
}

std::size_t heap_bytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) return __sanitizer_get_current_allocated_bytes();
#if __GLIBC_PREREQ(2, 33)
  const auto heap = mallinfo2();
#else
  const auto heap = mallinfo();
#endif
  return heap.uordblks + heap.hblkhd;
}

standin::Census census() {
  standin::Census found;
  if (auto* const function = in_standin<decltype(tilefly_standin_count)>("tilefly_standin_count"))
    function(&found);
  return found;
}

}  // namespace tilefly::test

using namespace tilefly::test;
using tilefly::standin::Injected;

Injected tilefly_standin_enter(const char* function) {
  ++shelter;
  if (std::string_view(function).starts_with("cuLaunch")) ++launches;
  if (!is_active || current.kind == Kind::host_memory ||
      !fails_now(function, std::strstr(function, "Alloc") != nullptr)) {
    return Injected::nothing;
  }
  return current.kind == Kind::driver ? Injected::failure : Injected::out_of_memory;
}

void tilefly_standin_leave() { --shelter; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
/// The library asks this whether the host can read an address, which it cannot on a real device.
ssize_t process_vm_readv(pid_t process, const iovec* to, unsigned long to_count, const iovec* from,
                         unsigned long from_count, unsigned long flags) noexcept {
  auto* const is_on_device =
      in_standin<decltype(tilefly_standin_is_on_device)>("tilefly_standin_is_on_device");
  if (is_on_device == nullptr || !is_on_device(from->iov_base))
    return syscall(SYS_process_vm_readv, process, to, to_count, from, from_count, flags);
  errno = EFAULT;
  return -1;
}

int posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) noexcept {
  void* const made = host_memory_fails("posix_memalign") ? nullptr : memalign(alignment, bytes);
  if (made == nullptr) return ENOMEM;
  *memory = made;
  return 0;
}

// Every form is here, because a sanitizer's own do not pass their work on to the plain ones.
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

void* operator new(size_t bytes) { return or_throw(allocate(bytes)); }
void* operator new[](size_t bytes) { return or_throw(allocate(bytes)); }
void* operator new(size_t bytes, align_val_t alignment) { return or_throw(allocate(bytes, alignment)); }
void* operator new[](size_t bytes, align_val_t alignment) { return or_throw(allocate(bytes, alignment)); }
void* operator new(size_t bytes, const nothrow_t&) noexcept { return allocate(bytes); }
void* operator new[](size_t bytes, const nothrow_t&) noexcept { return allocate(bytes); }

void operator delete(void* memory) noexcept { spoil_and_free(memory); }
void operator delete[](void* memory) noexcept { spoil_and_free(memory); }
void operator delete(void* memory, size_t) noexcept { spoil_and_free(memory); }
void operator delete[](void* memory, size_t) noexcept { spoil_and_free(memory); }
void operator delete(void* memory, align_val_t) noexcept { spoil_and_free(memory); }
void operator delete[](void* memory, align_val_t) noexcept { spoil_and_free(memory); }
void operator delete(void* memory, size_t, align_val_t) noexcept { spoil_and_free(memory); }
void operator delete[](void* memory, size_t, align_val_t) noexcept { spoil_and_free(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
