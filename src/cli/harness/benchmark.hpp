// Times problems beside the vendor's library, and measures the errors of both.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "cli/harness/case.hpp"
#include "cli/harness/timing.hpp"

namespace tilefly::harness {

/// Plans another library's unscaled transform between two host arrays, which it may overwrite meanwhile. A
/// half spectrum will be Hermitian, and may be destroyed. Returns nothing to run if it has no such transform.
using CpuVendor = std::function<Work(const Call& call, void* in, void* out)>;

struct BenchSettings {
  bool tab_separated = false;
  std::size_t candidates = 0;  ///< If not 0, this many of each solver's instead of the planner's choice.
  int threads = 1;             ///< For planning and references. Nothing else runs during a timing.
  CpuVendor cpu_vendor{};      ///< The baseline for `backend=cpu`.
  decltype(&median_seconds) time = median_seconds;
};

/// Prints the results. False if a plan of ours could not be made or was wrong, which stderr then explains.
bool benchmark(const std::vector<Case>& cases, const BenchSettings& settings);

/// Prints planning times and workspaces instead.
void benchmark_planning(const std::vector<Case>& cases, const BenchSettings& settings);

/// The same work as one bare call of cuFFT or cuBLAS on device arrays, without scaling, if there is one.
std::optional<Case> vendor_case(const Case& placed);

/// Whether any of them would start CUDA.
bool uses_gpu(const std::vector<Case>& cases);

}  // namespace tilefly::harness
