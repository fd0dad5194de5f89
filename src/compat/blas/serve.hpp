// One call from start to end, for both interfaces.
#pragma once

#include <exception>

#include "compat/blas/checks.hpp"
#include "compat/blas/compute.hpp"
#include "compat/blas/errors.hpp"
#include "compat/blas/pass_on.hpp"
#include "compat/blas/scaling.hpp"
#include "compat/blas/tail_calls.hpp"
#include "compat/tally.hpp"

/// Begins the exported function `name`, and declares `symbol` and `next`, the BLAS of its return address.
#define FIND_NEXT_BLAS(name, family, Value)                         \
  static constinit Symbol symbol(#name, {family, dtype_of<Value>}); \
  const NextBlas* const next = &symbol.next_for(__builtin_return_address(0))

namespace tilefly::blas {

/// Makes the program's own call to the next BLAS. It is never a tail call, which could write to the places of
/// the flags' lengths: a caller in C leaves those out, and has its own data there.
template <class... Arguments>
void pass_on_untouched(const NextBlas& next, Arguments... arguments) {
  call_with(next.called, arguments...);
  asm volatile("");
}

/// Kept out of line, so that the frames through which a handler's exception passes have nothing to catch or
/// release: libtilefly-preload has a C++ runtime of its own, which cannot take over the program's unwinding.
template <class Call>
[[gnu::noinline]] Placement run(const char* name, const NextBlas& next, const Call& call,
                                Placement placement) noexcept {
  try {
    Dispatcher dispatcher(name, next, placement);
    compute(call, dispatcher);
    return dispatcher.outcome();
  } catch (const std::exception& error) {
    compat::give_up(name, error.what());
  }
}

template <class Call, class PassOn>
Placement place_and_run(const char* name, const NextBlas& next, const Call& call, const HostWork& work,
                        const PassOn& pass_on_whole) {
  if (work.operations == 0 || call.alpha == decltype(call.alpha){}) {
    scale_output(call);
    return {.executor = Executor::cpu, .reason = PlacementReason::small};
  }
  const Placement placement =
      compat::place_call(work, next.called != nullptr ? Executor::passed_on : Executor::cpu);
  if (placement.executor != Executor::passed_on) return run(name, next, call, placement);
  pass_on_whole();
  return placement;
}

/// The next BLAS judges a call that the reference refuses: it may allow more, as OpenBLAS does, and it knows
/// its own handler. `untouched` makes the program's call there, and `pass_on_whole` makes a valid one.
template <class Call, class Untouched, class PassOn>
void serve_read_call(const char* name, const NextBlas& next, const Call& call, const Untouched& untouched,
                     const PassOn& pass_on_whole) {
  const int bad_position = first_bad_argument(call);
  if (bad_position == 0) {
    const HostWork work = next.on_its_threads(work_of(call));
    compat::tally(
        name, work, [&] { return shape_of(call); },
        [&] { return place_and_run(name, next, call, work, pass_on_whole); });
  } else if (next.called != nullptr) {
    untouched();
  } else {
    report_bad_argument(call.routine(), bad_position);
  }
}

/// Gives `serve` the call that `read(integer)` makes of the arguments, unless their integers are of an
/// unknown width or need more than 32 bits. It changes `next` if the return address has misled.
template <class Read, class Untouched, class Serve>
void read_or_pass_on(Symbol& symbol, const NextBlas*& next, const Read& read, const Untouched& untouched,
                     const Serve& serve) {
  while (next->width != Width::unknown) {
    IntegerReader integer(next->width);
    const auto call = read(integer);
    if (integer.all_fit()) {
      serve(call);
      return;
    }
    const NextBlas* const other = blas_of_tail_call(symbol, call);
    if (other == nullptr) break;
    next = other;
  }
  compat::tally(
      symbol.name(), {}, [] { return std::string("unknown"); },
      [&] {
        untouched();
        return Placement{.executor = Executor::passed_on, .reason = PlacementReason::arguments_refused};
      });
}

}  // namespace tilefly::blas
