// A plan that is one step after another, between the input, the output and a buffer. The buffer is in
// the workspace, except for staged data: then it is on the host, and the CPU does the copies.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "planner/solver.hpp"

namespace tilefly {

enum class Endpoint : std::uint8_t { input, output, buffer };

/// Work that a solver does itself, without workspace.
struct OwnWork {
  double seconds = 0;
  std::function<Plan()> build;
};

struct SequenceStep {
  std::variant<Problem, Choice, OwnWork>
      work;  ///< A problem goes to the planner. A choice is a child that needs none.
  Endpoint from;
  Endpoint to;
};

struct Sequence {
  std::string variant{};
  std::size_t buffer_bytes = 0;
  std::vector<SequenceStep> steps{};
};

/// Declines if no solver takes one of the problems in the workspace that the buffer leaves.
Offer offer_sequence(const Sequence& sequence, const Target& target, Planner& planner);

}  // namespace tilefly
