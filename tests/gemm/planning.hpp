// A trial as the planner sees it, for tests that look for a variant or bring an epilogue.
#pragma once

#include <string>
#include <vector>

#include "gemm/trial.hpp"
#include "problem/gemm_problem.hpp"

namespace tilefly::test {

/// With one batch axis, and without padded rows or gaps between members.
GemmProblem problem_of(const Trial& trial);

/// The solver's candidates on the current GPU, the quickest first, each as a text that forces it.
std::vector<std::string> variants_of(const std::string& solver, const GemmProblem& problem);

/// The one with stream-K. Throws if there is none.
std::string with_stream_k(const std::string& solver, const GemmProblem& problem);

/// The quickest of them that has split-k. Throws if none does.
std::string with_partial_sums(const std::string& solver, const GemmProblem& problem);

inline std::string with_partial_sums(const std::string& solver, const Trial& trial) {
  return with_partial_sums(solver, problem_of(trial));
}

}  // namespace tilefly::test
