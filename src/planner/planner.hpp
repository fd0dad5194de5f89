// From a problem to a plan. The planner knows no algorithm: it asks solvers, and compares their answers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "planner/script.hpp"
#include "planner/solver.hpp"

namespace tilefly {

/// The values are those of the public TILEFLY_EFFORT_* constants.
enum class Effort : std::uint8_t { estimate = 1, measure = 2 };

using Solvers = std::span<const Solver* const>;

/// For host data that is staged through a GPU, the effort and any forced GPU solver or variant apply to the
/// tiles' work on the device.
struct Request {
  Problem problem;  ///< Need not be canonical.
  Target target{};
  Effort effort = Effort::estimate;
  std::string solver{};                  ///< If not empty, the only one to ask at the root.
  std::optional<std::string> variant{};  ///< The only candidate of `solver` to take.
  Script script{};                       ///< If not empty, the only solvers and variants for work on the GPU.
  bool may_compile = true;               ///< If not, no step of the plan is a candidate that needs NVRTC.
};

struct Decision {
  PlanPointer plan;
  std::string_view basis;  ///< "estimated", "measured", "from wisdom" or "forced".
  double seconds = 0;      ///< The estimate for one run.
};

/// If there is no plan, throws with each solver's reason: no_memory if there would be one without the limit
/// on workspace, else unsupported. A target with a device needs a DeviceScope.
Decision decide(Solvers solvers, const Request& request);

/// The estimate for one run of the plan that `decide` would try first, if that needs NVRTC and was chosen by
/// its estimate: not forced, measured or named by wisdom. Nothing is built.
std::optional<double> seconds_if_compiled(Solvers solvers, const Request& request);

/// For a caller that is no solver, but compares problems by their estimates as a solver does its children.
class FreePlanner final : public Planner {
 public:
  FreePlanner(Solvers solvers, Effort effort) : solvers_(solvers), effort_(effort) {}
  std::optional<Choice> choose(const Problem& problem, const Target& target,
                               std::string_view only_solver = {}) override;

 private:
  Solvers solvers_;
  Effort effort_;
};

/// One solver's offer, with the quickest candidate first and none that needs too much workspace.
struct Answer {
  const Solver* solver;
  Offer offer;
};

/// The answers of all solvers for this kind of problem and place, whichever the request forces. They are for
/// reading: the candidates cannot be built.
std::vector<Answer> explain(Solvers solvers, const Request& request);

}  // namespace tilefly
