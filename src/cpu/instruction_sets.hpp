// The instruction sets that the CPU kernels are compiled for, and which of them this CPU can run.
//
// A kernel file is compiled once for each set, into a namespace with the set's name, and defines a table of
// its functions there. Those files include this header, so it must hold no inline function: the linker could
// keep any set's copy of it.
#pragma once

#include <span>

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a declaration.
/// Declares a table in every set's namespace.
#define TILEFLY_DECLARE_FOR_EACH_SET(declaration) \
  namespace baseline {                            \
  extern declaration;                             \
  }                                               \
  namespace avx2 {                                \
  extern declaration;                             \
  }                                               \
  namespace avx512 {                              \
  extern declaration;                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tilefly::cpu {

struct InstructionSet {
  const char* name;
  int vector_bytes;
  bool available;  ///< On this CPU.
};

/// Those of this build, from the baseline to the widest.
std::span<const InstructionSet> instruction_sets();

/// The widest that is available.
const InstructionSet& best_instruction_set();

}  // namespace tilefly::cpu
