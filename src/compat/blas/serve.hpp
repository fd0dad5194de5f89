// One call from start to end, for both interfaces.
#pragma once

#include <exception>

#include "compat/blas/checks.hpp"
#include "compat/blas/compute.hpp"
#include "compat/blas/errors.hpp"
#include "compat/blas/pass_on.hpp"
#include "compat/blas/scaling.hpp"
#include "compat/tally.hpp"

namespace tilefly::blas {

/// Where a call goes, or the parts of it, if not to a GPU.
inline Route stay_for(Routine routine) {
  const bool passes_on = !compat::is_forced() && next_blas(routine) != nullptr &&
                         next_blas({Family::gemm, routine.type}) != nullptr;
  return passes_on ? Route::passed_on : Route::cpu;
}

template <class Call>
Verdict route_and_run(const char* name, const Call& call) {
  const HostWork work = work_of(call);
  if (work.operations == 0 || call.alpha == decltype(call.alpha){}) {
    scale_output(call);
    return {.route = Route::cpu, .grounds = Grounds::small};
  }
  const Route stay = stay_for(call.routine());
  const Verdict verdict = compat::route_for(work, stay);
  if (verdict.route == Route::passed_on) {
    pass_on(call);
    return verdict;
  }
  Dispatcher dispatcher(name, verdict, stay);
  compute(call, dispatcher);
  return dispatcher.outcome();
}

/// A program that relies on an extension of its BLAS must go on working, so that BLAS judges such a call.
template <class Call>
bool is_left_to_next_blas(const Call& bad_call) {
  return is_extension(bad_call) && stay_for(bad_call.routine()) == Route::passed_on;
}

/// `name` is the symbol that the program called.
template <class Call>
void serve(const char* name, const Call& call) {
  if (const int position = first_bad_argument(call)) {
    if (is_left_to_next_blas(call)) {
      pass_on(call);
    } else {
      report_bad_argument(call.routine(), position);
    }
    return;
  }
  try {
    compat::tally(name, [&] { return route_and_run(name, call); });
  } catch (const std::exception& error) {
    compat::give_up(name, error.what());
  }
}

}  // namespace tilefly::blas
