// Where a call to one of the drop-in libraries is computed. Their callers expect no status, so a call that
// fails in one place goes on in the next.
#pragma once

#include <tilefly/tilefly.h>

#include <cstdint>
#include <string_view>

#include "base/settings.hpp"
#include "problem/host_work.hpp"

namespace tilefly::compat {

enum class Executor : std::uint8_t {
  passed_on,  ///< The program's own FFTW or BLAS.
  cpu,
  gpu,
};

struct Placement {
  Executor executor = Executor::passed_on;
  PlacementReason reason = PlacementReason::small;
};

/// TILEFLY_BACKEND's. A mistake in it is reported once.
Backend backend();

/// Whether TILEFLY_BACKEND makes Tilefly compute every call.
bool is_forced();

/// Whether Executor::gpu must wait for the program to start CUDA. Never in a drop-in that the program has
/// linked.
bool start_is_left_to_program();

/// Decides one call on host arrays, and counts it toward earning CUDA's start. `fallback` is where it goes if
/// not to a GPU: Executor::passed_on, or Executor::cpu if there is no library to pass it to. Small work takes
/// a few nanoseconds.
Placement place_call(const HostWork& work, Executor fallback);

/// The same for a part of a call that went to the GPU. It is not counted, since the whole call was.
Placement place_part(const HostWork& part, Executor fallback);

/// For Tilefly's calls on Executor::cpu or Executor::gpu.
tilefly_options options_for(Executor executor);

/// On an H100, by the model.
struct Expectation {
  double gpu_seconds = 0;
  double saving = 0;  ///< Unless it is positive, the work would not go there.
};
Expectation expectation_of(const HostWork& work);

struct Attempt {
  tilefly_status status = TILEFLY_OK;
  bool can_retry = false;  ///< After a failure: the input is whole, and another place may do better.
};

/// For the call of Tilefly's that this thread has just made on the program's own arrays.
Attempt attempt_of(tilefly_status status);

/// Where to try again after an attempt has failed. Does not return if there is no
/// such place, or if the call has already overwritten what it needs.
Placement after_failure(const char* routine, Placement failed, Attempt attempt, Executor fallback);

/// Says on stderr why `routine` cannot give a result, and aborts: returning would hand the program wrong
/// data.
[[noreturn]] void give_up(const char* routine, std::string_view cause);

/// Does a call's work where `placement` says, or else where it can, and returns where that was.
/// `compute(options)` has Tilefly do it, and returns that Attempt.
template <class Compute, class PassOn>
Placement carry_out(const char* routine, Placement placement, Executor fallback, const Compute& compute,
                    const PassOn& pass_on) {
  while (placement.executor != Executor::passed_on) {
    const Attempt attempt = compute(options_for(placement.executor));
    if (attempt.status == TILEFLY_OK) return placement;
    placement = after_failure(routine, placement, attempt, fallback);
  }
  pass_on();
  return placement;
}

}  // namespace tilefly::compat
