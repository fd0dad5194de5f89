// The instruction sets that the engine was built for.
#pragma once

#include <span>
#include <string_view>

#include "solvers/fft/cpu/kernels.hpp"
#include "solvers/signal/cpu_steps.hpp"

namespace tilefly::cpu_fft {

struct InstructionSet {
  std::string_view name;
  const KernelSet* kernels;
  const SignalStep* signal_steps;
  bool available;  ///< On this CPU.
};

/// From the baseline to the widest.
std::span<const InstructionSet> instruction_sets();

/// The widest that is available.
const InstructionSet& best_instruction_set();

}  // namespace tilefly::cpu_fft
