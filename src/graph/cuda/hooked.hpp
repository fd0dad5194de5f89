// Transforms whose load, middle or store step is an expression's function.
#pragma once

#include <optional>
#include <string_view>

#include "solvers/fft/pass/launch.hpp"

namespace tilefly::graph {

/// The quickest that fits the target's workspace, as a child of that name.
std::optional<Choice> quickest(std::vector<Candidate> candidates, std::string_view solver,
                               const std::string& problem, const Target& target);

/// Nothing if no kernel of ours can take the hooks. Without any, it is the planner's choice.
std::optional<Choice> choose_hooked(const FftProblem& problem, const pass::FusedFunctions& hooks,
                                    const Target& target, Planner& planner);

/// Two transforms along the same axes, with the same loops. Between them is the middle function, whose
/// offsets are those of the first one's output, and which applies that one's scale.
struct RoundTrip {
  FftProblem there;
  FftProblem back;
};

std::optional<Choice> choose_round_trip(const RoundTrip& trip, const pass::FusedFunctions& hooks,
                                        const Target& target, Planner& planner);

}  // namespace tilefly::graph
