#include "planner/plan.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"

namespace tilefly {
namespace {

void describe_steps(const Plan& plan, std::size_t depth, std::string& text) {
  text.append(2 * depth, ' ');
  text += plan.solver;
  if (!plan.variant.empty()) text += format(" [{}]", plan.variant);
  text += ": " + plan.problem;
  if (plan.workspace_bytes != 0) text += format(" ({} bytes of workspace)", plan.workspace_bytes);
  text += '\n';
  for (const PlanPointer& child : plan.children) describe_steps(*child, depth + 1, text);
}

void collect_solvers(const Plan& plan, std::vector<std::string>& names) {
  if (std::ranges::find(names, plan.solver) == names.end()) names.push_back(plan.solver);
  for (const PlanPointer& child : plan.children) collect_solvers(*child, names);
}

}  // namespace

std::string describe(const Plan& plan) {
  std::string text;
  describe_steps(plan, 0, text);
  return text;
}

std::string solver_names(const Plan& plan) {
  std::vector<std::string> names;
  collect_solvers(plan, names);
  return join(names, '+');
}

}  // namespace tilefly
