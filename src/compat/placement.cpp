#include "compat/placement.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "api/private/common.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "base/settings.hpp"
#include "compat/drop_ins.hpp"
#include "compat/pace.hpp"

namespace tilefly::compat {
namespace {

void complain(const char* subject, std::string_view cause) {
  static_cast<void>(
      std::fprintf(stderr, "tilefly: %s: %.*s\n", subject, static_cast<int>(cause.size()), cause.data()));
}

Placement decide(HostWork work, Executor fallback, int runs) {
  static const std::array<bool, 2> left_out{is_left_out("fftw"), is_left_out("blas")};
  if (left_out[work.is_product ? 1 : 0]) return {.executor = fallback, .reason = PlacementReason::left_out};
  if (backend() == Backend::cpu)
    return {.executor = Executor::cpu, .reason = PlacementReason::cpu_was_asked_for};
  if (backend() == Backend::gpu) {
    static const bool has_gpu = tilefly_private_find_gpu() == TILEFLY_OK;
    if (!has_gpu) return {.executor = Executor::cpu, .reason = PlacementReason::no_gpu};
    if (tilefly_private_is_forked()) return {.executor = Executor::cpu, .reason = PlacementReason::forked};
    return {.executor = Executor::gpu, .reason = PlacementReason::gpu_was_asked_for};
  }
  if (work.operations < least_operations_for_gpu)
    return {.executor = fallback, .reason = PlacementReason::small};
  const Pace pace = pace_of(work);
  work.cpu_seconds = pace.on_cpu;
  if (pace.on_cpu > 0 && pace.on_gpu > pace.on_cpu)
    return {.executor = fallback, .reason = PlacementReason::cpu_is_faster};
  if (start_is_left_to_program()) {
    const bool would_go = expectation_of(work).saving > 0;
    return {.executor = fallback,
            .reason = would_go ? PlacementReason::start_is_the_programs : PlacementReason::cpu_is_faster};
  }
  PlacementReason reason = PlacementReason::gpu_failed;
  static_cast<void>(tilefly_private_choose_backend(&work, runs, &reason));
  return {.executor = reason == PlacementReason::gpu_is_faster ? Executor::gpu : fallback, .reason = reason};
}

}  // namespace

// libtilefly-preload has a definition of its own.
[[gnu::weak]] bool start_is_left_to_program() { return false; }

Backend backend() {
  static const Backend chosen = [] {
    try {
      return default_backend();
    } catch (const Error& error) {
      complain("going on as auto", error.what());
      return Backend::automatic;
    }
  }();
  return chosen;
}

bool is_forced() { return backend() != Backend::automatic; }

Placement place_call(const HostWork& work, Executor fallback) { return decide(work, fallback, 1); }
Placement place_part(const HostWork& part, Executor fallback) { return decide(part, fallback, 0); }

tilefly_options options_for(Executor executor) {
  tilefly_options options{};
  options.size = sizeof options;
  options.backend = executor == Executor::gpu ? TILEFLY_BACKEND_GPU : TILEFLY_BACKEND_CPU;
  if (executor == Executor::gpu && rank_on_node() > 0) options.device = tilefly_private_drop_in_device();
  return options;
}

Expectation expectation_of(const HostWork& work) {
  Expectation expected;
  static_cast<void>(tilefly_private_expect(&work, &expected.gpu_seconds, &expected.saving));
  return expected;
}

Attempt attempt_of(tilefly_status status) {
  return {.status = status, .can_retry = status != TILEFLY_OK && tilefly_private_can_retry()};
}

Placement after_failure(const char* routine, Placement failed, Attempt attempt, Executor fallback) {
  if (failed.reason == PlacementReason::measured_faster && attempt.can_retry)
    return {.executor = fallback, .reason = PlacementReason::arguments_refused};
  if (failed.executor != Executor::gpu || failed.reason == PlacementReason::device_arrays ||
      !attempt.can_retry)
    give_up(routine, tilefly_last_error());
  log_line("{}: going on without the GPU after {}", routine, tilefly_last_error());
  return {.executor = is_forced() ? Executor::cpu : fallback,
          .reason = attempt.status == TILEFLY_NO_GPU ? PlacementReason::no_gpu : PlacementReason::gpu_failed};
}

void give_up(const char* routine, std::string_view cause) {
  complain(routine, cause);
  std::abort();
}

}  // namespace tilefly::compat
