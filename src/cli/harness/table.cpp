#include "cli/harness/table.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "cli/harness/commit.h"
#include "cli/harness/library.hpp"
#include "problem/text_words.hpp"

namespace tilefly::harness {
namespace {

constexpr std::size_t number_width = 9;
constexpr std::size_t solver_width = 18;

/// Variables that change the speed or the results of Tilefly or of NVIDIA's libraries.
std::string environment_lines() {
  std::string settings;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    for (const char* const start : {"NVIDIA_TF32_OVERRIDE=", "CUBLAS_EMULAT",
                                    "TILEFLY_BACKEND=", "TILEFLY_ACCURACY=", "TILEFLY_THREADS="}) {
      if (setting.starts_with(start)) settings += format("# environment: {}\n", in_quotes(setting));
    }
  }
  if (settings.find("NVIDIA_TF32_OVERRIDE=") == std::string::npos)
    settings += "# NVIDIA_TF32_OVERRIDE: not set\n";
  if (settings.find("CUBLAS_EMULAT") == std::string::npos) settings += "# CUBLAS_EMULATE_*: not set\n";
  return settings;
}

}  // namespace

Table::Table(std::vector<std::string> columns, bool tab_separated, const std::vector<Case>& cases)
    : columns_(std::move(columns)), tab_separated_(tab_separated) {
  for (const Case& problem : cases) problem_width_ = std::max(problem_width_, problem.text().size());
}

std::string Table::head(bool uses_gpu) const {
  std::string text = format("# Tilefly: {}\n# commit: {}\n", tilefly_version(), TILEFLY_COMMIT);
  for (const Fact& fact : machine_facts(uses_gpu)) text += format("# {}: {}\n", fact.name, fact.value);
  Row names;
  for (const std::string& column : columns_) names[column] = column;
  return text + environment_lines() + line(names);
}

std::string Table::line(const Row& row) const {
  std::string text;
  for (const std::string& column : columns_) {
    const auto found = row.find(column);
    const std::string cell = found == row.end() || found->second.empty() ? "-" : found->second;
    if (tab_separated_) {
      text += cell + '\t';
    } else if (column == "problem" || column == "solver" || column == "variant") {
      text += format("{:<{}}  ", cell, column == "problem" ? problem_width_ : solver_width);
    } else {
      text += format("{:>{}}  ", cell, std::max(column.size(), number_width));
    }
  }
  text.erase(text.find_last_not_of(" \t") + 1);
  return text + '\n';
}

std::string as_milliseconds(double seconds) {
  const double milliseconds = 1e3 * seconds;
  // Four digits or more, and never an exponent.
  const int decimals =
      milliseconds > 0 ? std::max(0, 3 - static_cast<int>(std::floor(std::log10(milliseconds)))) : 0;
  return format("{:.{}f}", milliseconds, decimals);
}

}  // namespace tilefly::harness
