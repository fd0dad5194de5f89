// The cost of planning: first with empty caches, then as a later process finds them.
#include <cstdlib>
#include <filesystem>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "cli/harness/benchmark.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/library.hpp"
#include "cli/harness/scratch.hpp"
#include "cli/harness/table.hpp"

namespace tilefly::harness {
namespace {

/// Puts the time in a column of `row`. The plan is dropped only after the clock has stopped.
OwnedPlan timed_plan(const Call& call, const std::string& column, Row& row) {
  stop_if_signalled();
  OwnedPlan plan;
  row[column] = as_milliseconds(seconds_of([&] { plan = make_plan(call); }, TILEFLY_MEMORY_HOST));
  return plan;
}

void add_vendor(const Case& placed, Row& row) {
  const std::optional<Case> vendor = vendor_case(placed);
  if (!vendor) return;
  try {
    const OwnedPlan plan = timed_plan(vendor->call(), "vendor_plan_ms", row);
    row["vendor_workspace"] = std::to_string(tilefly_plan_workspace_bytes(plan.get()));
  } catch (const Error& error) {
    if (error.status() != Status::unsupported) throw;
  }
}

}  // namespace

void benchmark_planning(const std::vector<Case>& cases, const BenchSettings& settings) {
  const ScratchFolder cache(std::filesystem::temp_directory_path());
  setenv("TILEFLY_CACHE_DIR", cache.path().c_str(), 1);  // No other thread runs yet.
  const Table table(
      {"problem", "cold_ms", "cached_ms", "vendor_plan_ms", "workspace", "vendor_workspace", "solver"},
      settings.tab_separated, cases);
  // This also starts CUDA and opens NVIDIA's libraries, which no plan should be charged for.
  print(table.head(uses_gpu(cases)));

  std::vector<Row> rows(cases.size());
  {
    Progress progress("planning", cases.size());
    run_jobs(settings.threads, cases.size(), [&](std::size_t index) {
      timed_plan(cases[index].at_default_site().call(), "cold_ms", rows[index]);
      progress.advance();
    });
  }
  Progress progress("planning again", cases.size());
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Case placed = cases[index].at_default_site();
    Row& row = rows[index];
    check(tilefly_private_forget_loaded_kernels());
    const OwnedPlan plan = timed_plan(placed.call(), "cached_ms", row);
    row.insert({{"problem", cases[index].text()},
                {"solver", solvers_of(*plan)},
                {"workspace", std::to_string(tilefly_plan_workspace_bytes(plan.get()))}});
    add_vendor(placed, row);
    progress.advance(table.line(row));
  }
}

}  // namespace tilefly::harness
