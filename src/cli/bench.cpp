// tilefly bench
#include <memory>

#include "base/error.hpp"
#include "cli/harness/benchmark.hpp"
#include "cli/shared_options.hpp"

namespace tilefly::cli {
namespace {

struct Arguments {
  ProblemArguments problems;
  bool tab_separated = false;
  std::int64_t candidates = 0;
  bool planning = false;
  std::int64_t jobs = 0;
};

int run(const Arguments& arguments) {
  if (arguments.planning && arguments.candidates > 0) {
    fail(Status::invalid, "--planning measures the planner's own choice; leave out --candidates");
  }
  const std::vector<harness::Case> cases = arguments.problems.cases();
  require_public_problems(cases);
  const harness::BenchSettings settings{.tab_separated = arguments.tab_separated,
                                        .candidates = static_cast<std::size_t>(arguments.candidates),
                                        .threads = threads_for(arguments.jobs)};
  if (!arguments.planning) return harness::benchmark(cases, settings) ? 0 : exit_failure;
  harness::benchmark_planning(cases, settings);
  return 0;
}

}  // namespace

Command bench_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "bench",
          .summary = "Time problems beside cuFFT or cuBLAS, and measure their errors",
          .options = arguments->problems.options_with({
              {"--tsv", &arguments->tab_separated, "Separate the columns with tabs"},
              {"--candidates", &arguments->candidates,
               "Time each solver's N best candidates beside their estimates"},
              {"--planning", &arguments->planning, "Measure planning, cold and cached, and workspace"},
              jobs_option(arguments->jobs),
          }),
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
