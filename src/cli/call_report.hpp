// The table that `tilefly exec --report` ends with.
#pragma once

#include <chrono>
#include <string>

#include "compat/tally_sheet.hpp"

namespace tilefly::cli {

/// Holds an empty sheet, in which the drop-in libraries of other processes count their calls.
class CallReport {
 public:
  CallReport();

  /// Where they find it, for as long as this process lives.
  [[nodiscard]] std::string path() const;

  [[nodiscard]] bool has_seen_a_process() const { return sheet_->processes > 0; }

  /// A row for each routine, shape, place and reason, the costliest first. Calls of cuFFT and cuBLAS have a
  /// table of their own. With no row, it says what it could not see.
  [[nodiscard]] std::string text() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  int file_;
  const compat::TallySheet* sheet_;
};

}  // namespace tilefly::cli
