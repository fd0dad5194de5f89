// tilefly verify
#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "cli/harness/generated_cases.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/verifier.hpp"
#include "cli/shared_options.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

using harness::Case;
using harness::Site;

/// What plain `tilefly verify` runs: a minute's work with a GPU, and seconds without.
constexpr std::int64_t usual_random_count = 200;

/// Each problem is kept in memory, and a million take days.
constexpr std::int64_t most_problems = 1'000'000;

// The reference's work for each problem, in millions of products. Named problems get about a second, random
// ones enough for the whole output of most, and each length of a sweep a few milliseconds.
constexpr std::int64_t named_work = 200;
constexpr std::int64_t random_work = 20;
constexpr std::int64_t sweep_work = 2;

struct Arguments {
  ProblemArguments problems;
  std::string lengths;
  std::int64_t batch = 3;
  std::int64_t random = 0;
  std::int64_t seed = 1;
  std::int64_t most_elements = 1 << 20;
  Words operations;
  std::string precision;
  Words sites;
  Words solvers;
  std::int64_t candidates = 1;
  bool all_candidates = false;
  std::string variant;
  std::int64_t work = 0;
  std::int64_t jobs = 0;
  bool verbose = false;
};

std::vector<Case> sweep(const Arguments& arguments, const harness::CaseChoices& choices) {
  const Word word{.name = "--lengths", .text = arguments.lengths};
  const Sizes ends = word.integers('-', 1, std::int64_t{1} << 40);
  if (ends.size() > 2 || ends.front() > ends.back()) word.refuse("FIRST-LAST, such as 1-512");
  if (ends.back() - ends.front() >= most_problems) word.refuse(format("at most {} lengths", most_problems));
  return harness::sweep_cases(ends.front(), ends.back(), arguments.batch, choices);
}

std::vector<Case> gather_cases(Arguments& arguments) {
  std::vector<Case> cases = arguments.problems.cases();
  harness::CaseChoices choices{
      .operations = arguments.operations, .with_signals = true, .with_variations = true};
  if (!arguments.precision.empty())
    choices.precisions = {arguments.precision == "single" ? DType::f32 : DType::f64};
  if (!arguments.lengths.empty()) {
    std::ranges::move(sweep(arguments, choices), std::back_inserter(cases));
  } else if (cases.empty() && arguments.random == 0) {
    arguments.random = usual_random_count;
  }
  std::ranges::move(harness::random_cases(arguments.random, arguments.seed, arguments.most_elements, choices),
                    std::back_inserter(cases));
  return cases;
}

harness::VerifySettings settings_from(const Arguments& arguments) {
  const std::int64_t usual_work = !arguments.lengths.empty() ? sweep_work
                                  : arguments.random > 0     ? random_work
                                                             : named_work;
  harness::VerifySettings settings{
      .solvers = arguments.solvers,
      .candidates = arguments.all_candidates ? SIZE_MAX : static_cast<std::size_t>(arguments.candidates),
      .variant = arguments.variant,
      .sampling = {.work = 1e6 * static_cast<double>(arguments.work > 0 ? arguments.work : usual_work)},
      .threads = threads_for(arguments.jobs),
      .verbose = arguments.verbose};
  std::erase_if(settings.sites, [&](Site site) {
    return !arguments.sites.empty() && std::ranges::count(arguments.sites, name_of(site)) == 0;
  });
  return settings;
}

int run(Arguments& arguments) {
  const std::vector<Case> cases = gather_cases(arguments);
  const harness::Tally tally = harness::verify(cases, settings_from(arguments));
  harness::print(format("{} passed, {} failed, {} skipped\n", tally.passed, tally.failed, tally.skipped));
  if (tally.failed > 0) return exit_failure;
  return tally.passed > 0 ? 0 : exit_skipped;
}

}  // namespace

Command verify_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "verify",
      .summary = "Check every solver against an independent reference",
      .options = arguments->problems.options_with({
          {"--lengths", &arguments->lengths, "Sweep every length in FIRST-LAST"},
          {"--batch", &arguments->batch, "Rows for each length of a sweep (default: 3)"},
          {.name = "--random",
           .value = &arguments->random,
           .help = "This many random problems (200 if there are no others)",
           .most = most_problems},
          {.name = "--seed",
           .value = &arguments->seed,
           .help = "Of the random problems (default: 1)",
           .least = 0},
          {.name = "--max-elements",
           .value = &arguments->most_elements,
           .help = "About the largest random problem (default: 1048576)",
           .most = std::int64_t{1} << 36},
          {"--ops", &arguments->operations,
           "The operations of a sweep (default: fft,rfft,irfft) or of random problems"},
          {"--precision", &arguments->precision, "Only this one in those problems", {"single", "double"}},
          {"--on",
           &arguments->sites,
           "Where to run (default: all); staged is host data on the GPU",
           {"cpu", "gpu", "staged"}},
          {"--solver", &arguments->solvers, "Only these solvers"},
          {"--candidates", &arguments->candidates, "Check each solver's N best candidates (default: 1)"},
          {"--all-candidates", &arguments->all_candidates, "Check every candidate"},
          {"--variant", &arguments->variant, "Check only the candidate of this name"},
          {"--work", &arguments->work, "Millions of products for each reference; more samples more outputs"},
          jobs_option(arguments->jobs),
          {"--verbose", &arguments->verbose, "Print a line for every check"},
      }),
      .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
