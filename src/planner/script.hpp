// The choices that made a plan, from which the planner can make it again without comparing solvers.
#pragma once

#include <string>
#include <vector>

#include "planner/plan.hpp"

namespace tilefly {

struct ScriptStep {
  std::string problem;
  std::string solver;
  std::string variant;

  bool operator==(const ScriptStep&) const = default;
};

/// Each step comes before its children.
using Script = std::vector<ScriptStep>;

inline Script script_of(const Plan& plan) {
  Script script{{.problem = plan.problem, .solver = plan.solver, .variant = plan.variant}};
  for (const PlanPointer& child : plan.children) {
    const Script steps = script_of(*child);
    script.insert(script.end(), steps.begin(), steps.end());
  }
  return script;
}

}  // namespace tilefly
