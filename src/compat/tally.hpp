// Counts and times the drop-in libraries' calls: for `tilefly exec --report`, for the log, and for the choice
// of where later calls run.
#pragma once

#include <chrono>
#include <functional>
#include <string>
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
  bool is_queued = false;  ///< A call of cuFFT or cuBLAS.
};

/// See TallyRow.
void add_to_sheet(TallySheet& sheet, const CallKind& kind, double cost, double saving = 0);

/// A call on host arrays that has ended. `describe` gives its shape.
void note_call(const char* routine, const HostWork& work, const std::function<std::string()>& describe,
               Placement placement, double seconds) noexcept;

/// Runs `call`, which does one whole call of the program's and returns its Placement.
template <class Describe, class Call>
void tally(const char* routine, const HostWork& work, const Describe& describe, const Call& call) {
  if (work.operations < least_operations_for_gpu && tally_sheet() == nullptr) {
    call();
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  const Placement placement = call();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  note_call(routine, work, std::cref(describe), placement, time.count());
}

}  // namespace tilefly::compat
