// How temporaries share a workspace.
#include "base/workspace.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "planner/plan.hpp"

namespace tilefly {
namespace {

/// Against a map of every unit of the workspace, with the step from which it is free.
TEST(SharedWorkspace, EachTemporaryTakesTheLowestPlaceThatIsFree) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    std::vector<Temporary> temporaries;
    temporaries.reserve(60);
    for (std::size_t step = 0; step < 60; ++step) {
      temporaries.push_back({.bytes = 1 + random() % (5 * workspace_alignment),
                             .first_step = step,
                             .last_step = step + random() % (1 + seed % 20)});
    }
    const Workspace workspace = share_workspace(temporaries, workspace_alignment);
    std::vector<std::size_t> free_from(5 * temporaries.size());
    std::size_t most_bytes = 0;
    for (const Temporary& next : temporaries) {
      const auto units = static_cast<std::ptrdiff_t>((next.bytes - 1) / workspace_alignment + 1);
      const auto place = std::ranges::search_n(free_from, units, next.first_step, std::ranges::less_equal{});
      ASSERT_EQ(workspace.offsets[next.first_step], (place.begin() - free_from.begin()) * workspace_alignment)
          << seed;
      std::ranges::fill(place, next.last_step + 1);
      most_bytes = std::max(most_bytes, (place.end() - free_from.begin()) * workspace_alignment);
    }
    EXPECT_EQ(workspace.bytes, most_bytes) << seed;
  }
}

/// To pass over all that are live for each would take minutes.
TEST(SharedWorkspace, VeryManyMayLiveAtOnce) {
  constexpr std::size_t count = 200000;
  std::vector<Temporary> temporaries(count, {.bytes = 1, .last_step = count});
  for (std::size_t step = 0; step < count; ++step) temporaries[step].first_step = step;
  EXPECT_EQ(share_workspace(temporaries, workspace_alignment).bytes, count * workspace_alignment);
}

}  // namespace
}  // namespace tilefly
