#include "base/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "base/fork_safe.hpp"
#include "base/signals_blocked.hpp"

namespace tilefly {
namespace {

/// Waking a sleeping thread takes about this long, so a thread spins for that long before it sleeps.
constexpr std::chrono::microseconds spin_time{50};

template <class Condition>
void spin_until(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

/// One parallel_for. It lives on its caller's stack, and changes only under the pool's mutex.
struct SharedLoop {
  LoopBody body;
  std::int64_t count;
  int ranges;
  int taken = 0;
  std::atomic<int> finished = 0;
  std::exception_ptr failure{};
};

std::exception_ptr run_range(const SharedLoop& loop, int range) {
  const auto start_of = [&](std::int64_t index) {
    return index * (loop.count / loop.ranges) + std::min(index, loop.count % loop.ranges);
  };
  try {
    loop.body.call(loop.body.closure, start_of(range), start_of(range + 1), range);
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

/// A caller takes every range that no worker has, so loops finish however few workers there are.
class Pool {
 public:
  void run(SharedLoop& loop) {
    std::unique_lock lock(mutex_);
    grow_to(static_cast<std::size_t>(loop.ranges) - 1);
    open_.push_back(&loop);
    has_work_ = true;
    for (int helper = 1; helper < loop.ranges; ++helper) work_came_.notify_one();
    while (loop.taken < loop.ranges) take_range(loop, lock);

    const auto done = [&] { return loop.finished == loop.ranges; };
    lock.unlock();
    spin_until(done);
    lock.lock();
    loop_ended_.wait(lock, done);
  }

  void stop() {
    {
      const std::scoped_lock lock(mutex_);
      stopped_ = true;
    }
    work_came_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

 private:
  void grow_to(std::size_t count) {
    if (stopped_ || workers_.size() >= count) return;
    const SignalsBlocked blocked;
    try {
      while (workers_.size() < count) workers_.emplace_back([this] { work(); });
    } catch (const std::system_error&) {
      return;  // The system allows no more threads.
    }
  }

  void take_range(SharedLoop& loop, std::unique_lock<std::mutex>& lock) {
    const int range = loop.taken++;
    if (loop.taken == loop.ranges) {
      std::erase(open_, &loop);
      has_work_ = !open_.empty();
    }
    lock.unlock();
    std::exception_ptr failure = run_range(loop, range);
    lock.lock();
    if (!loop.failure) loop.failure = std::move(failure);
    if (++loop.finished == loop.ranges) loop_ended_.notify_all();
  }

  void work() {
    for (;;) {
      spin_until([this] { return has_work_.load(); });
      std::unique_lock lock(mutex_);
      work_came_.wait(lock, [this] { return stopped_ || !open_.empty(); });
      if (stopped_) return;
      take_range(*open_.front(), lock);
    }
  }

  std::mutex mutex_;
  std::condition_variable work_came_;
  std::condition_variable loop_ended_;
  std::vector<SharedLoop*> open_;  ///< Those with ranges that no one has taken.
  std::atomic<bool> has_work_ = false;
  std::vector<std::thread> workers_;
  bool stopped_ = false;
};

/// A forked child has none of the threads, so the old contents can be neither used nor destroyed. This is
/// done at load time, because a fork that has begun passes over handlers that come later.
[[gnu::constructor]] void start_afresh_in_children() {
  pthread_atfork(nullptr, nullptr, [] { std::construct_at(&immortal<Pool>()); });
}

/// At exit or dlclose, before the workers' code goes away. The pool itself stays for later callers.
[[gnu::destructor]] void join_workers() { immortal<Pool>().stop(); }

}  // namespace

void run_on_pool(int threads, std::int64_t count, LoopBody body) {
  SharedLoop loop{
      .body = body, .count = count, .ranges = static_cast<int>(std::min<std::int64_t>(threads, count))};
  immortal<Pool>().run(loop);
  if (loop.failure) std::rethrow_exception(loop.failure);
}

}  // namespace tilefly
