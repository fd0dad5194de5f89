#include "gpu/driver.hpp"

#include <link.h>
#include <pthread.h>

#include <atomic>
#include <cstring>
#include <ctime>
#include <mutex>

#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "gpu/call_scope.hpp"
#include "gpu/caller.hpp"
#include "gpu/device.hpp"
#include "gpu/exit.hpp"
#include "gpu/libraries.hpp"

namespace tilefly::gpu {
namespace {

std::atomic<bool> has_begun = false;
std::atomic<bool> started = false;
std::atomic<bool> forked = false;

Driver find_functions() {
  const SharedLibrary library = open_library(Library::driver);
  // Expanded once more, so that the member and the symbol both get the versioned name.
#define TILEFLY_FIND(name) .name = TILEFLY_FUNCTION(library, name),
  return {TILEFLY_DRIVER_FUNCTIONS(TILEFLY_FIND)};
#undef TILEFLY_FIND
}

std::string describe(CUresult result) {
  const char* name = nullptr;
  const char* words = nullptr;
  if (driver().cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      driver().cuGetErrorString(result, &words) != CUDA_SUCCESS) {
    return format("CUDA error {}", static_cast<int>(result));
  }
  return format("{} ({})", words, name);
}

std::string release_text(int version) { return format("{}.{}", version / 1000, version % 1000 / 10); }

/// At load time, because a fork that has begun passes over handlers that come later.
[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { forked = has_begun.load(); });
}

std::atomic<int> version_at_start = 0;

std::optional<std::string> initialize() {
  has_begun = true;
  const CUresult result = driver().cuInit(0);
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    return format("{} is the toolkit's stub, not a driver", open_library(Library::driver).path());
  }
  if (result != CUDA_SUCCESS) return "CUDA did not start: " + describe(result);
  watch_for_exit();
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "read the driver's version");
  version_at_start = version;
  if (version / 1000 >= CUDA_VERSION / 1000) return std::nullopt;
  return format(
      "the driver is for CUDA {}, but Tilefly was built with {}; update the one or rebuild the other",
      release_text(version), release_text(CUDA_VERSION));
}

struct Start {
  Start() {
    const CallScope call;
    try {
      failure = initialize();
    } catch (const Error& error) {
      failure = error.what();
    }
    started = true;
  }

  std::optional<std::string> failure;
};

/// How long a search that found no driver is believed. With the clock's tick of up to 10 ms added, it is
/// still far less than a program needs to load the driver, start CUDA and make a context.
constexpr std::int64_t trusted_nanoseconds = 1'000'000;

std::int64_t coarse_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

/// Searches the loader's list of libraries, but only when that has grown. Asking dlopen would search the
/// disk.
class DriverWatch {
 public:
  /// Searching takes the loader's lock, for which threads that make small calls would queue.
  bool was_loaded_lately() {
    if (loaded_ || started) return true;
    const std::int64_t now = coarse_nanoseconds();
    if (now < trusted_until_.load(std::memory_order_relaxed)) return false;
    if (is_loaded()) return true;
    trusted_until_.store(now + trusted_nanoseconds, std::memory_order_relaxed);
    return false;
  }

  bool is_loaded() {
    if (loaded_) return true;
    const std::scoped_lock lock(mutex_);
    dl_iterate_phdr(visit, this);
    searched_ = searching_;
    return loaded_;
  }

 private:
  static int visit(dl_phdr_info* library, std::size_t /*size*/, void* self) {
    auto& watch = *static_cast<DriverWatch*>(self);
    watch.searching_ = library->dlpi_adds;
    if (watch.searching_ == watch.searched_) return 1;
    if (std::strstr(library->dlpi_name, "libcuda.so") != nullptr) watch.loaded_ = true;
    return 0;
  }

  ForkSafeMutex mutex_;  ///< Else a child could inherit the loader's own lock from a thread in mid-search.
  std::atomic<bool> loaded_ = false;
  std::atomic<std::int64_t> trusted_until_ = 0;
  unsigned long long searched_ = 0;  ///< How many libraries had ever been loaded at the last search.
  unsigned long long searching_ = 0;
};

}  // namespace

const Driver& driver() {
  static const Driver functions = find_functions();
  return functions;
}

bool driver_is_loaded() { return immortal<DriverWatch>().is_loaded(); }
bool has_only_ordinary_memory() { return forked || !immortal<DriverWatch>().was_loaded_lately(); }

std::optional<std::string> start_driver() {
  if (forked) return "this process was forked from one that had started CUDA, which does not survive a fork";
  return immortal<Start>().failure;
}

bool is_started() { return started; }
bool is_forked() { return forked; }

void fail_with(CUresult result, const char* action) {
  const std::string message = format("cannot {}: {}", action, describe(result));
  if (result == CUDA_ERROR_OUT_OF_MEMORY) fail_for_lack_of_memory(message);
  throw Error(Status::device_error, message);
}

std::optional<std::string> toolkit_version() { return release_text(CUDA_VERSION); }

int started_version() { return version_at_start; }

std::optional<std::string> driver_version() {
  try {
    int version = 0;
    if (driver().cuDriverGetVersion(&version) != CUDA_SUCCESS) return std::nullopt;
    return release_text(version);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace tilefly::gpu
