// The inner loops of the interpreter's reductions and scans. Each result (a lane) has a state, into which its
// terms are folded in order. A row of lanes advances together.
#pragma once

#include "graph/interpreter/loops.hpp"

namespace tilefly::graph::interpreter {

/// Enough for neighbouring lanes to fill pages, and few enough for their states to stay in L1.
inline constexpr std::int64_t most_lanes = 512;

/// That of a sum of complex values in double precision is the largest.
struct State {
  alignas(double) std::array<std::byte, 4 * sizeof(double)> bytes;
};

struct Fold {
  using Take = void (*)(State* states, const Addresses& arrays, const Row& lanes, const Row& terms);

  State empty;
  Take take;
  /// These two also store a result for each term. Argmin and argmax have neither.
  Take inclusive_scan = nullptr;
  Take exclusive_scan = nullptr;
  void (*merge)(State& earlier, const State& later);
  void (*finish)(const State* states, std::byte* result, const Loop& lanes);
};

/// `type` is that of the terms.
Fold fold_of(Combine combine, DType type);

}  // namespace tilefly::graph::interpreter
