#include "compat/fftw3/planner_settings.hpp"

#include <algorithm>
#include <atomic>

#include "compat/fftw3/boundary.hpp"
#include "compat/fftw3/wisdom.hpp"

namespace tilefly::fftw {
namespace {

std::atomic<int> threads_in_single = 1;
std::atomic<int> threads_in_double = 1;

std::atomic<int>& threads_in(DType precision) {
  return is_double(precision) ? threads_in_double : threads_in_single;
}

OriginalThreads threads_library(DType precision) {
  return or_nothing([&] { return original_threads(precision); });
}

const Original* library(DType precision) {
  return or_nothing([&] { return original(precision); });
}

template <class... Arguments>
void pass_on(void (*function)(Arguments...), Arguments... arguments) {
  if (function == nullptr) return;
  const PlannerLock lock;
  function(arguments...);
}

}  // namespace

int planner_threads(DType precision) noexcept { return threads_in(precision); }

// FFTW's may call fftw_cleanup, so ours is set afterwards.
void set_planner_threads(DType precision, int threads) noexcept {
  pass_on(threads_library(precision).plan_with_nthreads, threads);
  threads_in(precision) = std::max(threads, 1);
}

int start_threads(DType precision) noexcept {
  const auto start = threads_library(precision).init_threads;
  const PlannerLock lock;
  return start != nullptr ? start() : 1;
}

void make_planner_thread_safe(DType precision) noexcept {
  pass_on(threads_library(precision).make_planner_thread_safe);
}

void set_parallel_loop(DType precision, ParallelLoop loop, void* data) noexcept {
  pass_on(threads_library(precision).threads_set_callback, loop, data);
}

void set_time_limit(DType precision, double seconds) noexcept {
  if (const Original* const found = library(precision)) pass_on(found->set_timelimit, seconds);
}

void clean_up(DType precision) noexcept {
  if (const Original* const found = library(precision)) {
    pass_on(found->cleanup);
  } else {
    forget_wisdom(precision);
  }
  threads_in(precision) = 1;
}

void clean_up_threads(DType precision) noexcept {
  pass_on(threads_library(precision).cleanup_threads);
  clean_up(precision);
}

}  // namespace tilefly::fftw
