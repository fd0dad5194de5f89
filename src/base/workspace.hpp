// Temporaries share one workspace: two may have the same bytes unless they are needed at the same step.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tilefly {

struct Temporary {
  std::size_t bytes = 0;
  std::size_t first_step = 0;
  std::size_t last_step = 0;
};

struct Workspace {
  std::vector<std::size_t> offsets{};  ///< For each temporary.
  std::size_t bytes = 0;
};

/// First fit, at offsets that are multiples of `alignment`.
Workspace share_workspace(std::span<const Temporary> temporaries, std::size_t alignment);

}  // namespace tilefly
