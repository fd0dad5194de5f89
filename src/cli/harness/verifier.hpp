// Forces each solver in turn on each problem, and holds its results against the reference.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/harness/case.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {

struct VerifySettings {
  std::vector<Site> sites{Site::cpu, Site::gpu, Site::staged};
  std::vector<std::string> solvers{};  ///< Empty for all.
  std::size_t candidates = 1;          ///< How many of each solver's, from the best by estimate.
  std::string variant{};               ///< If not empty, only candidates of this name.
  Sampling sampling{};
  int threads = 1;
  bool verbose = false;  ///< Print passes too.
};

struct Tally {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;
};

/// Prints each failure as it is found, and the reasons for skipping at the end.
Tally verify(const std::vector<Case>& cases, const VerifySettings& settings);

}  // namespace tilefly::harness
