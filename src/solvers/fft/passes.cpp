// A transform on our FFT kernel. There is a solver for each place where its passes can meet.
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "solvers/fft/axis_orders.hpp"
#include "solvers/fft/pass/candidates.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly::pass {
namespace {

/// By Meeting, why there is no candidate.
constexpr std::array reasons{
    "one transform does not fit a block",
    "the transform does not divide into two passes that fit one cluster",
    "the transform does not divide into passes whose data the L2 cache could hold",
    "it takes one long axis, with small factors or a chirp of modest length, or a large grid"};

std::vector<PassSplit> splits_of(const FftProblem& problem, Meeting meeting, Intermediate between) {
  // A store function leaves no output in which data could wait, and a cluster needs none.
  const bool has_output = !problem.operands.back().function;
  if (between == Intermediate::output && (!has_output || meeting != Meeting::through_l2)) return {};
  if (meeting == Meeting::one_pass) return one_pass_splits(problem);
  if (meeting == Meeting::cluster) return joined_splits(problem, between, kernels::Join::cluster);
  if (meeting == Meeting::through_l2) return joined_splits(problem, between);
  return has_output ? separate_splits(problem) : launch_splits(problem, between);
}

/// Those for one order of the axes. The problem is the `given` one as the kernel takes it.
std::vector<Candidate> candidates_in_order(const FftProblem& problem, const FftProblem& given,
                                           Meeting meeting, const Target& target) {
  std::vector<Candidate> candidates;
  for (const Intermediate between : {Intermediate::output, Intermediate::workspace}) {
    for (PassSplit& split : splits_of(problem, meeting, between)) {
      split.passes.front().source_storage = given.operands.front().storage;
      split.passes.back().sink_storage = given.operands.back().storage;
      std::ranges::move(candidates_for(split, meeting, factors_of(problem), target),
                        std::back_inserter(candidates));
    }
  }
  return candidates;
}

template <Meeting Where>
Offer offer(const FftProblem& given, const Target& target, Planner& planner) {
  if (auto beaten = decline_if_beaten(Where, given, target, planner)) return *beaten;
  const gpu::DeviceProperties& device = target.device->properties();
  if (Where == Meeting::cluster && !device.has_clusters)
    return decline("{} has no thread block clusters", device.name);
  // The factors of a long axis know no gaps, and it has no lines to spare, so a function does its padding.
  const bool divides_axis = Where != Meeting::one_pass && given.axes.size() == 1;
  const bool has_box = (features_of(given) & valid_boxes) != 0;
  const FftProblem problem =
      divides_axis && has_box ? with_only_functions(given) : with_storage_as_functions(given);
  if (Where == Meeting::one_pass && !whole_task(problem))
    return decline("it takes one to three axes, and in place only matching layouts");

  Offer offer = decline("{}", reasons.at(static_cast<std::size_t>(Where)));
  std::vector<Candidate>& candidates = offer.candidates;
  for (const AxisOrder& order : axis_orders(problem)) {
    const std::string prefix = has_box && order.size() > 1 ? format("order {}: ", join(order, ',')) : "";
    Offer own{.candidates = candidates_in_order(in_order(problem, order), given, Where, target)};
    if (Where != Meeting::launches) keep_best(own, target, Breadth{}.designs);
    for (Candidate& one : own.candidates) candidates.emplace_back(std::move(one)).variant.insert(0, prefix);
  }
  for (Candidate& candidate : candidates) candidate.seconds += function_seconds(problem, *target.device);
  return offer;
}

template <Meeting Where>
constexpr Solver solver(std::string_view name) noexcept {
  return make_solver<FftProblem, offer<Where>, all_operand_features>(name, Place::gpu);
}

}  // namespace
}  // namespace tilefly::pass

namespace tilefly {

extern const Solver one_pass_solver = pass::solver<pass::Meeting::one_pass>("pass");
extern const Solver cluster_solver = pass::solver<pass::Meeting::cluster>("cluster");
extern const Solver through_l2_solver = pass::solver<pass::Meeting::through_l2>("through-l2");
extern const Solver launches_solver = pass::solver<pass::Meeting::launches>("launches");

}  // namespace tilefly
