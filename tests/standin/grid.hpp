// Runs a kernel's threads as fibres.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "standin/machine.hpp"

namespace tilefly::standin {

struct Launch {
  std::string name;
  const KernelEntry* kernel;
  std::vector<std::byte> arguments;
  unsigned blocks;
  int threads;
  int cluster_blocks;
  std::size_t shared_bytes;
  unsigned resident_blocks;  ///< How many the real device would hold at once.
  bool is_early;             ///< The real device may start it before the one before has ended.
};

/// Returns when the kernel has finished, and aborts on a fault. One launch at a time.
void run_grid(const Launch& launch);

}  // namespace tilefly::standin
