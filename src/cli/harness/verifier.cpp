#include "cli/harness/verifier.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/trial.hpp"

namespace tilefly::harness {
namespace {

/// Built by the first check that needs it, and dropped with the last.
struct SharedTrial {
  std::mutex mutex;
  std::optional<Trial> trial;

  const Trial& get(const Call& call, const Sampling& sampling) {
    const std::scoped_lock lock(mutex);
    if (!trial) trial.emplace(call, sampling);
    return *trial;
  }
};

enum class Outcome : std::uint8_t { open, passed, failed, skipped };

/// One candidate on one problem, or what was found in place of any.
struct Check {
  std::string problem;  ///< With its site and solver, so that it can be run again.
  std::string solver{};
  std::string variant{};
  bool is_best = true;
  std::shared_ptr<SharedTrial> trial{};
  Outcome outcome = Outcome::open;
  std::string note{};

  void conclude(Outcome found, std::string why) {
    outcome = found;
    note = std::move(why);
  }
};

/// What is missing on this machine is skipped. Everything else that goes wrong is a failure.
template <class Attempt>
void record_errors(Check& check, const Attempt& attempt) {
  try {
    attempt();
  } catch (const Error& error) {
    const Status status = error.status();
    const bool missing =
        status == Status::unsupported || status == Status::no_gpu || status == Status::no_memory;
    check.conclude(missing ? Outcome::skipped : Outcome::failed, error.what());
  } catch (const std::bad_alloc&) {
    check.conclude(Outcome::skipped, "the host has too little memory for the arrays");
  }
}

class Verifier {
 public:
  explicit Verifier(const VerifySettings& settings) : settings_(settings), solvers_(all_solvers()) {}

  [[nodiscard]] std::vector<Check> checks_for(const Case& problem) const {
    const auto trial = std::make_shared<SharedTrial>();
    std::vector<Check> checks;
    for (const Site site : settings_.sites) {
      const auto is_wanted_here = [&](const SolverReport& solver) {
        return solver.place == name_of(site) && wants(problem, solver.name);
      };
      if (!problem.allows(site) || std::ranges::none_of(solvers_, is_wanted_here)) continue;
      const Case placed = problem.at(site);
      Check whole_site{.problem = placed.text(), .solver = format("on {}", name_of(site))};
      record_errors(whole_site, [&] { add_candidates(placed, trial, checks); });
      if (whole_site.outcome != Outcome::open) checks.push_back(whole_site);
    }
    return checks;
  }

  void run(Check& check) {
    record_errors(check, [&] {
      const Case problem(check.problem);
      if (gpu_is_lost_ && problem.call().options.backend != TILEFLY_BACKEND_CPU) skip_for_lost_gpu();
      const OwnedPlan plan = make_plan(problem.call(), check.variant);
      const Verdict verdict =
          judge(check.trial->get(problem.call(), settings_.sampling), problem.call(), *plan);
      const bool passed = verdict.fault.empty();
      check.conclude(passed ? Outcome::passed : Outcome::failed,
                     passed ? format("error {:.2e}", verdict.error) : verdict.fault);
    });
    check.trial.reset();
  }

 private:
  [[nodiscard]] bool names_solvers(const Case& problem) const {
    return !settings_.solvers.empty() || !problem.call().solver.empty();
  }

  [[nodiscard]] bool wants(const Case& problem, const std::string& solver) const {
    if (!problem.call().solver.empty() && solver != problem.call().solver) return false;
    return settings_.solvers.empty() || std::ranges::count(settings_.solvers, solver) > 0;
  }

  void add_candidates(const Case& placed, const std::shared_ptr<SharedTrial>& trial,
                      std::vector<Check>& checks) const {
    const std::vector<OfferReport> offers = offers_for(placed.call());
    const auto declines = [](const OfferReport& offer) { return offer.candidates.empty(); };
    if (!names_solvers(placed) && std::ranges::all_of(offers, declines)) {
      fail(Status::internal, "every solver declines; `tilefly explain` says why");
    }
    for (const OfferReport& offer : offers) {
      if (!wants(placed, offer.solver)) continue;
      Check check{.problem = placed.with("solver", offer.solver).text(), .solver = offer.solver};
      if (declines(offer) && names_solvers(placed)) {
        checks.emplace_back(check).conclude(Outcome::skipped, "it declines: " + offer.reason);
      }
      check.trial = trial;
      for (std::size_t rank = 0; rank < offer.candidates.size(); ++rank) {
        check.variant = offer.candidates[rank].variant;
        check.is_best = rank == 0;
        if (settings_.variant.empty() ? rank < settings_.candidates : check.variant == settings_.variant) {
          checks.push_back(check);
        }
      }
    }
  }

  /// A kernel that faults ruins the GPU for the whole process, so one runs at a time and only it is blamed.
  Verdict judge(const Trial& trial, const Call& call, const tilefly_plan& plan) {
    if (call.options.backend == TILEFLY_BACKEND_CPU) return trial.judge(call, plan);
    const std::scoped_lock lock(gpu_mutex_);
    if (gpu_is_lost_) skip_for_lost_gpu();
    try {
      return trial.judge(call, plan);
    } catch (const Error& error) {
      if (error.status() == Status::no_memory) throw;
      gpu_is_lost_ = tilefly_wait(nullptr) != TILEFLY_OK;
      return {.fault = format("the run failed: {}", error.what())};
    }
  }

  [[noreturn]] static void skip_for_lost_gpu() {
    fail(Status::no_gpu, "an earlier failure left the GPU unusable");
  }

  const VerifySettings& settings_;
  std::vector<SolverReport> solvers_;
  std::mutex gpu_mutex_;
  std::atomic<bool> gpu_is_lost_ = false;
};

std::string report(const Check& check, bool verbose) {
  const std::string variant = check.variant.empty() ? "" : format(" [{}]", check.variant);
  if (check.outcome != Outcome::failed) {
    if (!verbose) return "";
    return format("{} {}{}: {}\n", check.outcome == Outcome::passed ? "PASS" : "SKIP", check.problem, variant,
                  check.note);
  }
  return format("FAIL {}{}\n     {}\n     to repeat: tilefly verify '{}'{}\n", check.problem, variant,
                check.note, check.problem, check.is_best ? "" : format(" --variant '{}'", check.variant));
}

/// The planner lists every solver's reason, and ends with those that it tried to build.
std::string first_and_last_line(const std::string& text) {
  const std::size_t last = text.rfind('\n');
  return last == std::string::npos ? text : text.substr(0, text.find('\n')) + text.substr(last);
}

/// A line for each solver that was skipped, with the first reason.
Tally sum_up(const std::vector<Check>& checks) {
  std::map<std::string, std::vector<const Check*>> skipped;
  for (const Check& check : checks) {
    if (check.outcome == Outcome::skipped) skipped[check.solver].push_back(&check);
  }
  for (const auto& [solver, group] : skipped) {
    print(format("SKIP {}, {} in all, such as '{}': {}\n", solver, group.size(), group.front()->problem,
                 first_and_last_line(group.front()->note)));
  }
  const auto count = [&](Outcome outcome) { return std::ranges::count(checks, outcome, &Check::outcome); };
  return {
      .passed = count(Outcome::passed), .failed = count(Outcome::failed), .skipped = count(Outcome::skipped)};
}

}  // namespace

Tally verify(const std::vector<Case>& cases, const VerifySettings& settings) {
  for (const std::string& solver : settings.solvers) require_solver(solver);
  for (const Case& problem : cases) {
    if (!problem.call().solver.empty()) require_solver(problem.call().solver);
  }
  Verifier verifier(settings);
  std::vector<std::vector<Check>> by_case(cases.size());
  {
    Progress progress("asking solvers", cases.size());
    run_jobs(settings.threads, cases.size(), [&](std::size_t index) {
      by_case[index] = verifier.checks_for(cases[index]);
      progress.advance();
    });
  }
  std::vector<Check> checks;
  for (std::vector<Check>& some : by_case) std::ranges::move(some, std::back_inserter(checks));
  {
    Progress progress("verifying", checks.size());
    run_jobs(settings.threads, checks.size(), [&](std::size_t index) {
      if (checks[index].outcome == Outcome::open) verifier.run(checks[index]);
      progress.advance(report(checks[index], settings.verbose));
    });
  }
  return sum_up(checks);
}

}  // namespace tilefly::harness
