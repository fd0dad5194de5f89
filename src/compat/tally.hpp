// Counts and times the drop-in libraries' calls, for `tilefly exec --report` and for the log.
#pragma once

#include <chrono>

#include "compat/placement.hpp"

namespace tilefly::compat {

struct TallySheet;

/// Null unless a report or the log was asked for.
TallySheet* tally_sheet();

void add_to_sheet(TallySheet& sheet, const char* routine, Placement placement, std::chrono::nanoseconds time);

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
  add_to_sheet(*sheet, routine, placement, std::chrono::steady_clock::now() - start);
}

}  // namespace tilefly::compat
