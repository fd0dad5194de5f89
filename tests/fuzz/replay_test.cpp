// The fuzzers' seeds and some changes to each, without libFuzzer.
#include <gtest/gtest.h>

#include <random>

#include "fuzz/reader.hpp"

namespace tilefly::fuzz {
namespace {

using Replay = testing::TestWithParam<const Reader*>;

TEST_P(Replay, SeedsAreAccepted) {
  const std::vector<std::string> seeds = GetParam()->seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) EXPECT_TRUE(GetParam()->read(seed)) << seed;
}

TEST_P(Replay, DamagedSeedsAreReadOrRefused) {
  constexpr int changes = 20000;
  const std::vector<std::string> seeds = GetParam()->seeds();
  std::mt19937_64 random(1);
  int refused = 0;
  for (int change = 0; change < changes; ++change) {
    std::string input = seeds[random() % seeds.size()];
    const std::string& other = seeds[random() % seeds.size()];
    const std::size_t at = random() % input.size();
    switch (change % 4) {
      case 0: input.resize(at); break;
      case 1: input[at] = static_cast<char>(random()); break;
      case 2: input.insert(at, "999999999999999999", 12 + random() % 7); break;
      default: input.replace(at, random() % 8, other, random() % other.size(), 4);
    }
    ASSERT_NO_THROW(refused += GetParam()->read(input) ? 0 : 1) << testing::PrintToString(input);
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, changes);
}

INSTANTIATE_TEST_SUITE_P(, Replay, testing::Values(&problem_reader, &wisdom_reader, &npy_reader),
                         [](const auto& test) { return test.param->name; });

}  // namespace
}  // namespace tilefly::fuzz
