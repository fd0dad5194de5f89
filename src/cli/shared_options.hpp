// The options of the subcommands that take problem text.
#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "cli/harness/case.hpp"

namespace tilefly::cli {

/// Problems from the command line and from a file.
struct ProblemArguments {
  Words words;
  std::string suite;
  Words only;

  /// Its own options, and then `others`.
  std::vector<Option> options_with(const std::vector<Option>& others);

  /// Empty if none was given.
  [[nodiscard]] std::vector<harness::Case> cases() const;
};

/// Throws invalid if there are none.
void require_problems(const std::vector<harness::Case>& cases);

/// The same, and each must have arrays that a public function takes.
void require_public_problems(const std::vector<harness::Case>& cases);

/// `jobs` stays 0 unless it is given.
Option jobs_option(std::int64_t& jobs);
int threads_for(std::int64_t jobs);

}  // namespace tilefly::cli
