// What one rank of a distributed job has. These are round figures: only their ratios decide anything.
#pragma once

#include "machine/cpu_profile.hpp"

namespace tilefly::machine {

struct RankRates {
  Figure memory_bytes_per_second;
  Figure link_bytes_per_second;
  Figure seconds_per_message = nominal(2e-6);
};

/// One core, which has half of the rate that it would have alone.
inline constexpr RankRates cpu_rank{.memory_bytes_per_second = nominal(cpu::core_bytes_per_second / 2),
                                    .link_bytes_per_second = nominal(3e9)};

/// An H100 with a port of 200 Gb/s.
inline constexpr RankRates gpu_rank{.memory_bytes_per_second = nominal(2.5e12),
                                    .link_bytes_per_second = nominal(25e9)};

}  // namespace tilefly::machine
