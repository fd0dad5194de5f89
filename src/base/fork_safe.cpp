#include "base/fork_safe.hpp"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <functional>
#include <thread>

namespace tilefly {
namespace {

/// Loading a library takes far less. There must be a limit, because the loading may itself be waiting for the
/// fork: before glibc 2.36, a library's call of pthread_atfork does.
constexpr std::chrono::seconds longest_delay{2};

/// A fork that has waited this long for one mutex lets go of the rest, since its owner may need one of them.
constexpr std::chrono::milliseconds longest_wait_for_mutex{1};

/// Long enough for the threads that a fork held up to wake and go on.
constexpr std::chrono::microseconds time_between_tries{200};

/// Guards the list, and the start of a delay. A fork holds it, so that neither changes meanwhile.
constinit std::mutex list_mutex;
constinit ForkSafeMutex* newest_mutex = nullptr;

constinit std::atomic<int> delays = 0;
constinit thread_local int own_delays = 0;
constinit bool delay_was_cut_short = false;

/// Other libraries' fork handlers run on the thread that holds `list_mutex`, and may initialise a static.
constinit thread_local bool is_forking = false;

std::unique_lock<std::mutex> lock_list() {
  return is_forking ? std::unique_lock<std::mutex>() : std::unique_lock(list_mutex);
}

bool lock_soon(std::mutex& mutex) {
  using namespace std::chrono;
  const nanoseconds deadline = system_clock::now().time_since_epoch() + longest_wait_for_mutex;
  const timespec until{.tv_sec = duration_cast<seconds>(deadline).count(),
                       .tv_nsec = (deadline % seconds{1}).count()};
  return pthread_mutex_timedlock(mutex.native_handle(), &until) == 0;
}

}  // namespace

class ForkHandlers {
 public:
  static void prepare() {
    const auto deadline = std::chrono::steady_clock::now() + longest_delay;
    const int own = own_delays;  // A first use of a thread_local may need the loader's lock.
    for (;; std::this_thread::sleep_for(time_between_tries)) {
      list_mutex.lock();
      const bool may_go = delays == own || std::chrono::steady_clock::now() > deadline;
      if (may_go && lock_all()) break;
      list_mutex.unlock();
    }
    is_forking = true;
  }

  static void resume() {
    is_forking = false;
    unlock_up_to(nullptr);
    list_mutex.unlock();
  }

  static void resume_in_child() {
    if (delays.exchange(own_delays) != own_delays) delay_was_cut_short = true;
    resume();
  }

 private:
  /// Locks every ForkSafeMutex, or none.
  static bool lock_all() {
    ForkSafeMutex* mutex = newest_mutex;
    while (mutex != nullptr && lock_soon(*mutex)) mutex = mutex->older_;
    if (mutex != nullptr) unlock_up_to(mutex);
    return mutex == nullptr;
  }

  static void unlock_up_to(const ForkSafeMutex* end) {
    for (ForkSafeMutex* mutex = newest_mutex; mutex != end; mutex = mutex->older_) mutex->unlock();
  }
};

namespace {

/// At load time, because a fork that has begun passes over handlers that come later. It has the first
/// priority that is free, so that ours are the last to prepare and the first to resume.
[[gnu::constructor(101)]] void watch_for_forks() {
  pthread_atfork(ForkHandlers::prepare, ForkHandlers::resume, ForkHandlers::resume_in_child);
}

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  const auto lock = lock_list();
  older_ = newest_mutex;
  newest_mutex = this;
}

ForkSafeMutex::~ForkSafeMutex() { forget_within(std::as_bytes(std::span(this, 1))); }

void ForkSafeMutex::forget_within(std::span<const std::byte> room) {
  const auto lock = lock_list();
  const std::less<> is_before;
  for (ForkSafeMutex** link = &newest_mutex; *link != nullptr;) {
    const auto* const place = reinterpret_cast<const std::byte*>(*link);
    if (is_before(place, room.data()) || !is_before(place, room.data() + room.size())) {
      link = &(*link)->older_;
    } else {
      *link = (*link)->older_;
    }
  }
}

void ForkDelay::begin() {
  const auto lock = lock_list();
  ++delays;
  ++own_delays;
}

void ForkDelay::end() {
  --own_delays;
  --delays;
}

bool ForkDelay::was_cut_short() { return delay_was_cut_short; }

}  // namespace tilefly
