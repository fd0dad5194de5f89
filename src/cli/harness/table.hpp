// Rows of results, aligned for people or tab-separated for programs.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "cli/harness/case.hpp"

namespace tilefly::harness {

/// By column name. What a row lacks is shown as `-`.
using Row = std::map<std::string, std::string>;

class Table {
 public:
  /// The first column is the problem, and is made wide enough for `cases`.
  Table(std::vector<std::string> columns, bool tab_separated, const std::vector<Case>& cases);

  /// `#` lines that say what was measured on, and the columns' names.
  [[nodiscard]] std::string head(bool uses_gpu) const;
  [[nodiscard]] std::string line(const Row& row) const;

 private:
  std::vector<std::string> columns_;
  bool tab_separated_;
  std::size_t problem_width_ = 0;
};

std::string as_milliseconds(double seconds);

}  // namespace tilefly::harness
