// Counts and times the drop-in libraries' calls, for `tilefly exec --report` and for the log.
#pragma once

#include <chrono>
#include <string_view>

#include "compat/placement.hpp"

namespace tilefly::compat {

struct TallySheet;

/// Null unless a report or the log was asked for.
TallySheet* tally_sheet();

/// What the calls of one TallyRow share.
struct CallKind {
  std::string_view routine;
  std::string_view shape{};
  std::string_view where;
  std::string_view because;
};

void add_to_sheet(TallySheet& sheet, const CallKind& kind, double cost);

constexpr std::string_view text_of(Executor executor) {
  if (executor == Executor::passed_on) return "passed on";
  return executor == Executor::cpu ? "CPU" : "GPU";
}

/// Runs `call`, which does one whole call of the program's and returns its Placement.
template <class Call>
void tally(const char* routine, const Call& call) {
  TallySheet* const sheet = tally_sheet();
  if (sheet == nullptr) {
    call();
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  const Placement placement = call();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  add_to_sheet(
      *sheet,
      {.routine = routine, .where = text_of(placement.executor), .because = text_of(placement.reason)},
      time.count());
}

}  // namespace tilefly::compat
