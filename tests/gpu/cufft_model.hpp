// A solver that keeps cuFFT's contract on the stand-in, so that the solvers which rest on cuFFT are tested
// there.
#pragma once

#include "planner/solver.hpp"

namespace tilefly::test {

/// It knows of a problem only what cuFFT would be told, and computes on the CPU, which can reach the
/// stand-in's memory. A complex-to-real transform fails the test unless its input is Hermitian, and then
/// ruins that input.
extern const Solver cufft_model;

/// The CPU engine, which has tests of its own against direct sums.
void run_on_cpu(const FftProblem& problem, const void* in, void* out);

}  // namespace tilefly::test
