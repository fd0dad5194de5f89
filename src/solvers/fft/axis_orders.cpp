#include "solvers/fft/axis_orders.hpp"

#include <algorithm>
#include <span>

#include "solvers/fft/pass/pass_split.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly {

std::vector<AxisOrder> axis_orders(const FftProblem& problem) {
  std::vector<AxisOrder> orders{pass::axis_order(problem)};
  if ((features_of(problem) & valid_boxes) == 0) return orders;
  const auto growth = [&](std::size_t axis) {
    return static_cast<double>(range_of(problem, 1, axis).length()) /
           static_cast<double>(range_of(problem, 0, axis).length());
  };
  // Among axes that grow alike, it is the strides that decide, and either way may win.
  for (const bool reverses : {false, true}) {
    AxisOrder order = orders.front();
    // The halved axis must stay next to the real array.
    const std::span free = std::span(order).subspan(problem.kind == FftKind::real_to_complex ? 1 : 0,
                                                    order.size() - (halves(problem) ? 1 : 0));
    if (reverses) std::ranges::reverse(free);
    std::ranges::stable_sort(free, {}, growth);
    if (std::ranges::find(orders, order) == orders.end()) orders.push_back(order);
  }
  return orders;
}

FftProblem in_order(const FftProblem& problem, const AxisOrder& order) {
  FftProblem result = problem;
  const AxisOrder usual = pass::axis_order(problem);
  const auto permute = [&](const auto& from, auto& to) {
    for (std::size_t step = 0; step < from.size(); ++step) to[usual[step]] = from[order[step]];
  };
  permute(problem.axes, result.axes);
  permute(problem.real_kinds, result.real_kinds);
  for (const std::size_t index : {0U, 1U})
    permute(problem.operands[index].valid, result.operands[index].valid);
  return result;
}

}  // namespace tilefly
