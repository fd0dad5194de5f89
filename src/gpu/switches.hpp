// The switches that change how kernels are compiled at run time. acinclude/tilefly_kernel_switches.m4 reads
// the same words for the built-in kernels, and docs/kernel-switches.md describes them.
#pragma once

#include <string>
#include <string_view>

namespace tilefly::gpu {

struct KernelSwitches {
  bool debug = false;
  bool line_info = false;
  int max_registers = 0;  ///< 0 for no cap.
  bool fast_math = false;
  bool report = false;
  std::string keep_folder;  ///< Empty to keep nothing.
};

/// `list` has switches joined by commas, and a later one wins. Throws invalid, naming
/// TILEFLY_KERNEL_SWITCHES.
KernelSwitches parse_switches(std::string_view list);

/// Those that configure was given, then those of TILEFLY_KERNEL_SWITCHES.
const KernelSwitches& kernel_switches();

/// Those that change the machine code, as a list in one fixed order. Empty if there are none.
std::string code_switches_text(const KernelSwitches& switches);

}  // namespace tilefly::gpu
