// tilefly explain
#include <algorithm>
#include <limits>
#include <memory>

#include "api/private/explain.hpp"
#include "base/error.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/library.hpp"
#include "cli/harness/table.hpp"
#include "cli/shared_options.hpp"

namespace tilefly::cli {
namespace {

using harness::print;

struct Arguments {
  ProblemArguments problems;
  std::int64_t candidates = 3;
  std::int64_t architecture = 0;  ///< 0 for this machine.
  bool dot = false;
};

std::string dot_escaped(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string as_graph(const std::vector<StepReport>& steps) {
  std::string text = "digraph plan {\n  node [shape=box];\n";
  std::vector<std::size_t> ancestors;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const StepReport& step = steps[index];
    text +=
        format("  step{} [label=\"{}\\n{}\\n{}\\nworkspace: {} bytes\"];\n", index, dot_escaped(step.solver),
               dot_escaped(step.variant), dot_escaped(step.problem), step.workspace_bytes);
    ancestors.resize(step.depth);
    if (!ancestors.empty()) text += format("  step{} -> step{};\n", ancestors.back(), index);
    ancestors.push_back(index);
  }
  return text + "}\n";
}

std::string candidate_lines(const std::vector<OfferReport>& offers, std::size_t most) {
  std::multimap<double, std::string> by_time;
  std::size_t left_out = 0;
  for (const OfferReport& offer : offers) {
    const std::size_t shown = std::min(most, offer.candidates.size());
    left_out += offer.candidates.size() - shown;
    for (std::size_t rank = 0; rank < shown; ++rank) {
      const CandidateReport& candidate = offer.candidates[rank];
      by_time.emplace(candidate.seconds,
                      format("  {:>12}  {:>15}  {}: {}\n", harness::as_milliseconds(candidate.seconds),
                             candidate.workspace_bytes, offer.solver, candidate.variant));
    }
  }
  if (by_time.empty()) return "";
  std::string text = "\nCandidates:\n  estimated ms  workspace bytes  solver: variant\n";
  for (const auto& [seconds, line] : by_time) text += line;
  return left_out == 0 ? text : text + format("  and {} more, which --candidates N shows\n", left_out);
}

std::string refusal_lines(const std::vector<OfferReport>& offers) {
  std::string text;
  for (const OfferReport& offer : offers) {
    if (offer.candidates.empty()) text += format("  {}: {}\n", offer.solver, offer.reason);
  }
  return text.empty() ? "" : "\nDeclined:\n" + text;
}

void print_offers(const harness::Case& problem, std::vector<OfferReport> offers, const Arguments& arguments) {
  const auto is_usual = [](const OfferReport& offer) {
    return !offer.is_last_resort && !offer.candidates.empty();
  };
  for (OfferReport& offer : offers) {
    if (offer.is_last_resort && !offer.candidates.empty() && offer.solver != problem.call().solver &&
        std::ranges::any_of(offers, is_usual))
      offer = {.solver = offer.solver, .reason = "it is a last resort, and other solvers have candidates"};
  }
  print(format("Problem: {}\n{}{}", problem.text(), candidate_lines(offers, arguments.candidates),
               refusal_lines(offers)));
}

void print_plan(std::string_view tree, std::size_t workspace_bytes) {
  print(format("\nPlan, with a workspace of {} bytes:\n{}{}", workspace_bytes, tree,
               tree.ends_with('\n') ? "" : "\n"));
}

void explain(const harness::Case& problem, const Arguments& arguments) {
  if (arguments.dot) {
    print(as_graph(harness::steps_of(*harness::make_plan(problem.call()))));
    return;
  }
  // The offers come first, because they are the answer when there is no plan.
  print_offers(problem, harness::offers_for(problem.call()), arguments);
  const harness::OwnedPlan plan = harness::make_plan(problem.call());
  print_plan(tilefly_plan_describe(plan.get()), tilefly_plan_workspace_bytes(plan.get()));
}

void explain_for_reference_gpu(const harness::Case& problem, const Arguments& arguments) {
  Explanation explanation;
  const tilefly_status status =
      tilefly_private_explain(&problem.call(), static_cast<int>(arguments.architecture), &explanation);
  if (!arguments.dot && !explanation.gpu.empty()) {
    print(format("GPU: {}\n", explanation.gpu));
    print_offers(problem, explanation.offers, arguments);
  }
  harness::check(status);
  if (arguments.dot) {
    print(as_graph(explanation.steps));
  } else {
    print_plan(explanation.plan, explanation.workspace_bytes);
  }
}

int run(const Arguments& arguments) {
  const std::vector<harness::Case> cases = arguments.problems.cases();
  require_problems(cases);
  for (const harness::Case& problem : cases) {
    if (&problem != cases.data()) print("\n");
    if (arguments.architecture == 0) {
      explain(problem.at_default_site(), arguments);
    } else {
      explain_for_reference_gpu(
          problem.call().output.memory == TILEFLY_MEMORY_DETECT ? problem.at(harness::Site::gpu) : problem,
          arguments);
    }
  }
  return 0;
}

}  // namespace

Command explain_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "explain",
          .summary = "Show a problem's plan, the other candidates' estimates, and why other solvers decline",
          .options = arguments->problems.options_with({
              {.name = "--arch",
               .value = &arguments->architecture,
               .help = "Plan for a GPU of this architecture, such as 120, which need not be there",
               .most = std::numeric_limits<int>::max()},
              {"--candidates", &arguments->candidates, "How many of each solver's to show (default: 3)"},
              {"--dot", &arguments->dot, "Print only the plan, as a Graphviz graph"},
          }),
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
