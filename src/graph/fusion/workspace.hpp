// Temporaries share one workspace: two may have the same bytes unless they are needed at the same step.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tilefly::graph {

struct Temporary {
  std::size_t bytes = 0;
  std::size_t first_step = 0;
  std::size_t last_step = 0;
};

struct Workspace {
  std::vector<std::size_t> offsets{};  ///< For each temporary; multiples of workspace_alignment.
  std::size_t bytes = 0;
};

Workspace share_workspace(std::span<const Temporary> temporaries);

}  // namespace tilefly::graph
