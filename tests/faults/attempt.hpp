// One use of the library with one fault in it, and all that must hold afterwards.
#pragma once

#include <string>

#include "faults/injector.hpp"
#include "faults/use.hpp"

namespace tilefly::test {

/// Makes the call under the fault that is set. If it fails, the status must suit the fault and the message
/// must be new; the call is then made again without the fault, and must succeed.
void call_under_fault(const Step& step);

/// The same, but a failure ends the job with a message that ends in `gave_up`.
void call_until_failure(const Step& step);
inline constexpr std::string_view gave_up = "gave up";

/// Fails each call in turn. `attempt` says what was wrong, or else `never_struck`, which ends the turns.
void fail_each_call(Fault::Kind kind, bool lasts, const std::function<std::string(const Fault&)>& attempt);
inline constexpr std::string_view never_struck = "the job ended before the fault";

/// CUDA starts once or never, and then the CPU is left.
bool has_failed_to_start();

/// Where the driver cannot describe its GPUs, a call finds none.
bool may_have_failed_to_list_gpus();

/// To release something the library must enter its context. If the driver refuses that, the one thing stays.
bool release_may_have_been_refused();

/// Empties every cache that can be emptied. Says what the stand-in holds that it did not `before`, beyond the
/// copy channels of so many threads; empty if nothing.
std::string forget_and_find_leak(const standin::Census& before, int threads);

}  // namespace tilefly::test
