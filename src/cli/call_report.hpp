// The table that `tilefly exec --report` ends with.
#pragma once

#include <string>

#include "compat/tally_sheet.hpp"

namespace tilefly::cli {

/// Holds an empty sheet, in which the drop-in libraries of other processes count their calls.
class CallReport {
 public:
  CallReport();

  /// Where they find it, for as long as this process lives.
  [[nodiscard]] std::string path() const;

  /// A row for each routine, place and reason, the costliest first. Calls of cuFFT and cuBLAS follow in a
  /// table of their own, by shape too. Empty if there was no call.
  [[nodiscard]] std::string table() const;

 private:
  int file_;
  const compat::TallySheet* sheet_;
};

}  // namespace tilefly::cli
