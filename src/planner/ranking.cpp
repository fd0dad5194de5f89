#include "planner/ranking.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "gpu/call.hpp"
#include "planner/measure.hpp"
#include "planner/side_by_side.hpp"
#include "planner/wisdom.hpp"

namespace tilefly {
namespace {

/// Each may have to be compiled, at up to a second apiece.
constexpr std::size_t max_shortlist = 12;

/// The estimates are not so poor that a candidate this many times slower than the best could win.
constexpr double max_estimate_ratio = 4;

/// Estimates that are this close are a tie, which goes to the solver that is listed first.
constexpr double tie_share = 0.03;

/// The user's arrays need the GPU's memory more. A candidate that takes twice this share of it must be twice
/// as fast, and so on.
constexpr double fair_memory_share = 0.125;

/// A candidate's setback may be this share of the best time that does not depend on the data. Beyond it, the
/// candidate is ranked by its worst case. A plain way is about 5% slower besides, which makes 1.2 times in
/// all.
constexpr double most_setback_share = 0.15;

/// A smaller saving would need about a million runs to repay compiling.
constexpr double least_saving_to_compile_a_transform = 0.75e-6;

/// That holds only for a plain complex transform. The steps of a small grid gain so much only together, and
/// cuFFT's real transforms can take 2 microseconds more than their estimate.
double negligible_seconds(const Problem& problem, const Target& target, bool is_step) {
  const auto* const transform = std::get_if<FftProblem>(&problem);
  if (is_step || transform == nullptr || transform->kind != FftKind::complex || features_of(problem) != 0)
    return target.negligible_seconds;
  return std::max(target.negligible_seconds, least_saving_to_compile_a_transform);
}

/// An estimate is only a time. All that else counts for or against a candidate is here.
double cost_of(const Candidate& candidate, const Target& target, double negligible) {
  double cost = candidate.seconds;
  // Compiling takes about a second, so the saving must exceed the estimate's error and not be negligible.
  if (candidate.compiles) cost += std::max(candidate.estimate_error * cost, negligible);
  if (target.place != Place::gpu) return cost;
  const double share = static_cast<double>(candidate.workspace_bytes + candidate.prepared_bytes) /
                       static_cast<double>(target.device->properties().memory_bytes);
  return cost * std::max(share / fair_memory_share, 1.0);
}

}  // namespace

Ranking::Ranking(Problem problem, Target target, std::vector<Answer> answers, bool is_step)
    : problem_(std::move(problem)), target_(std::move(target)) {
  for (auto& [solver, offer] : answers) {
    if (offer.candidates.empty()) reasons_ += format("\n  {}: {}", solver->name, offer.reason);
    for (Candidate& candidate : offer.candidates) {
      entries_.push_back({.solver = solver->name, .candidate = std::move(candidate)});
    }
  }
  const double negligible = negligible_seconds(problem_, target_, is_step);
  double steady = std::numeric_limits<double>::infinity();
  for (const Entry& entry : entries_) {
    if (entry.candidate.setback_seconds == 0)
      steady = std::min(steady, cost_of(entry.candidate, target_, negligible));
  }
  const auto cost = [&](const Entry& entry) {
    const double own = cost_of(entry.candidate, target_, negligible);
    const double setback = entry.candidate.setback_seconds;
    return setback > most_setback_share * steady ? std::max(own, steady + setback) : own;
  };
  if (entries_.empty()) return;
  const double tied = (1 + tie_share) * cost(*std::ranges::min_element(entries_, {}, cost));
  std::ranges::stable_sort(entries_, {}, [&](const Entry& entry) { return std::max(cost(entry), tied); });
}

void Ranking::settle(Effort effort, bool is_forced, const std::optional<Method>& known) {
  is_forced_ = is_forced;
  if (is_forced) basis_ = "forced";
  if (entries_.size() < 2 && effort != Effort::measure) return;
  if (known && !is_forced) {
    const auto named = std::ranges::find_if(entries_, [&](const Entry& entry) {
      return entry.solver == known->solver && entry.candidate.variant == known->variant;
    });
    if (named != entries_.end()) {
      std::rotate(entries_.begin(), named, named + 1);
      basis_ = "from wisdom";
      return;
    }
  }
  measures_ = effort == Effort::measure;
}

PlanPointer Ranking::build() {
  const std::scoped_lock lock(mutex_);
  if (!built_ && measures_) built_ = build_fastest();
  // A solver's other variants need much the same memory, and each may take long to find that out.
  const auto lacked_memory = [&](std::string_view solver) {
    return gpu::has_lacked_memory() && std::ranges::any_of(entries_, [&](const Entry& tried) {
             return tried.solver == solver && tried.is_too_large;
           });
  };
  for (Entry& entry : entries_) {
    if (!built_ && entry.failure.empty() && !lacked_memory(entry.solver)) built_ = try_build(entry);
  }
  if (!built_) refuse();
  return built_;
}

double Ranking::built_seconds() const {
  const auto is_built = [&](const Entry& entry) {
    return entry.solver == built_->solver && entry.candidate.variant == built_->variant;
  };
  return std::ranges::find_if(entries_, is_built)->candidate.seconds;
}

PlanPointer Ranking::try_build(Entry& entry) const {
  Plan plan;
  try {
    plan = entry.candidate.build();
  } catch (const Error& error) {
    entry.is_too_large = error.status() == Status::no_memory;
    if (error.status() != Status::unsupported && !entry.is_too_large) throw;
    entry.failure = error.what();
    return nullptr;
  }
  if (plan.workspace_bytes > target_.max_workspace_bytes) {
    entry.failure = format("once built, it needs {} bytes of workspace", plan.workspace_bytes);
    entry.is_too_large = true;
    return nullptr;
  }
  plan.solver = entry.solver;
  plan.variant = entry.candidate.variant;
  plan.problem = to_text(problem_);
  return std::make_shared<const Plan>(std::move(plan));
}

PlanPointer Ranking::build_fastest() {
  const double slowest = max_estimate_ratio * best().seconds;
  const auto is_likely = [&](const Entry& entry) { return entry.candidate.seconds <= slowest; };
  const auto likely = std::ranges::stable_partition(entries_, is_likely).begin() - entries_.begin();
  std::vector<PlanPointer> plans(std::min(max_shortlist, static_cast<std::size_t>(likely)));
  const Deadline deadline(building_seconds);
  build_side_by_side(plans.size(), target_, [&](std::size_t index) {
    if (index == 0 || !deadline.has_passed()) plans[index] = try_build(entries_[index]);
  });
  std::erase(plans, nullptr);
  if (plans.empty()) return nullptr;

  const std::optional<std::size_t> winner = plans.size() == 1 ? 0 : fastest_of(plans, problem_, target_);
  if (!winner) return plans.front();
  const PlanPointer& plan = plans[*winner];
  if (!is_forced_ && !gpu::has_lacked_memory())
    remember(problem_, target_, {.solver = plan->solver, .variant = plan->variant});
  basis_ = "measured";
  return plan;
}

void Ranking::refuse() const {
  std::string reasons = reasons_;
  std::vector<std::string_view> named;
  for (const Entry& entry : entries_) {
    if (std::ranges::find(named, entry.solver) != named.end()) continue;
    named.push_back(entry.solver);
    reasons += format("\n  {}: {}", entry.solver, entry.failure);
  }
  const bool too_large = std::ranges::any_of(entries_, &Entry::is_too_large);
  fail(too_large ? Status::no_memory : Status::unsupported, "no solver could build {}{}", to_text(problem_),
       reasons);
}

}  // namespace tilefly
