// tilefly tune
#include <memory>

#include "base/format.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/library.hpp"
#include "cli/shared_options.hpp"

namespace tilefly::cli {
namespace {

int run(const ProblemArguments& arguments) {
  const std::vector<harness::Case> cases = arguments.cases();
  require_problems(cases);
  harness::Progress progress("tuning", cases.size());
  for (const harness::Case& problem : cases) {
    const harness::OwnedPlan plan =
        harness::make_plan(problem.at_default_site().with("effort", "measure").call());
    const StepReport root = harness::steps_of(*plan).front();
    progress.advance(format("{}: {} [{}]\n", problem.text(), root.solver, root.variant));
  }
  harness::require_stored_wisdom();
  return 0;
}

}  // namespace

Command tune_command() {
  const auto arguments = std::make_shared<ProblemArguments>();
  return {.name = "tune",
          .summary = "Time the likeliest plans for problems, and keep the fastest as wisdom",
          .options = arguments->options_with({}),
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
