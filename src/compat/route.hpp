// Where a call to one of the drop-in libraries is computed. Their callers expect no status, so a call that
// fails in one place goes on in the next.
#pragma once

#include <tilefly/tilefly.h>

#include <cstdint>
#include <string_view>

#include "problem/host_work.hpp"

namespace tilefly::compat {

enum class Executor : std::uint8_t {
  passed_on,  ///< The program's own FFTW or BLAS.
  cpu,
  gpu,
};

struct Verdict {
  Executor route = Executor::passed_on;
  PlacementReason reason = PlacementReason::small;
};

/// Whether TILEFLY_BACKEND makes Tilefly compute every call.
bool is_forced();

/// Whether Route::gpu must wait for the program to start CUDA. Never in a drop-in that the program has
/// linked.
bool start_is_left_to_program();

/// Decides one call on host arrays, and counts it toward earning CUDA's start. `stay` is where it goes if not
/// to a GPU: Route::passed_on, or Route::cpu if there is no library to pass it to. Small work takes a few
/// nanoseconds.
Verdict route_for(const HostWork& work, Executor stay);

/// The same for a part of a call that went to the GPU. It is not counted, since the whole call was.
Verdict route_for_part(const HostWork& part, Executor stay);

/// For Tilefly's calls on Route::cpu or Route::gpu.
tilefly_options options_for(Executor route);

struct Attempt {
  tilefly_status status = TILEFLY_OK;
  bool can_retry = false;  ///< After a failure: the input is whole, and another place may do better.
};

/// For the call of Tilefly's that this thread has just made on the program's own arrays.
Attempt attempt_of(tilefly_status status);

/// Where to try again after an attempt has failed. Does not return if there is no
/// such place, or if the call has already overwritten what it needs.
Verdict after_failure(const char* routine, Verdict failed, Attempt attempt, Executor stay);

/// Says on stderr why `routine` cannot give a result, and aborts: returning would hand the program wrong
/// data.
[[noreturn]] void give_up(const char* routine, std::string_view cause);

/// Does a call's work where `verdict` says, or else where it can, and returns where that was.
/// `compute(options)` has Tilefly do it, and returns that Attempt.
template <class Compute, class PassOn>
Verdict carry_out(const char* routine, Verdict verdict, Executor stay, const Compute& compute,
                  const PassOn& pass_on) {
  while (verdict.route != Executor::passed_on) {
    const Attempt attempt = compute(options_for(verdict.route));
    if (attempt.status == TILEFLY_OK) return verdict;
    verdict = after_failure(routine, verdict, attempt, stay);
  }
  pass_on();
  return verdict;
}

}  // namespace tilefly::compat
