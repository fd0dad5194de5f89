// The overlap tests against a list of every byte.
#include "api/plans/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace tilefly::api {
namespace {

std::int64_t between(std::mt19937& random, int least, int most) {
  return least + static_cast<std::int64_t>(random() % static_cast<unsigned>(most - least + 1));
}

Layout random_layout(std::mt19937& random) {
  Layout layout{.type = static_cast<DType>(between(random, 1, 5))};
  for (std::int64_t rank = between(random, 0, 3); rank > 0; --rank) {
    layout.dimensions.push_back({.length = between(random, 1, 4), .stride = between(random, -9, 9)});
  }
  return layout;
}

std::vector<std::int64_t> bytes_of(const Layout& layout, std::int64_t start) {
  const auto size = static_cast<std::int64_t>(size_of(layout.type));
  std::vector<std::int64_t> bytes(size_of(layout.type));
  for (std::int64_t& byte : bytes) byte = start++;
  for (const auto [length, stride] : layout.dimensions) {
    const std::vector<std::int64_t> first = bytes;
    for (std::int64_t index = 1; index < length; ++index) {
      for (const std::int64_t byte : first) bytes.push_back(byte + index * stride * size);
    }
  }
  return bytes;
}

TEST(Overlap, IsExactOnSmallArrays) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 10000; ++trial) {
    const Layout first = random_layout(random);
    const Layout second = random_layout(random);
    const std::int64_t distance = between(random, -150, 150);
    const std::vector<std::int64_t> bytes = bytes_of(first, 0);
    const std::set distinct(bytes.begin(), bytes.end());
    const bool shared =
        std::ranges::any_of(bytes_of(second, distance), [&](auto byte) { return distinct.contains(byte); });
    ASSERT_EQ(overlaps_itself(first), distinct.size() < bytes.size()) << "trial " << trial;
    ASSERT_EQ(overlap(first, second, distance), shared) << "trial " << trial;
  }
}

TEST(Overlap, IsExactOnBlocksOfAHugeMatrix) {
  constexpr std::int64_t side = 1000003;
  const Layout block{.dimensions = {{.length = 400000, .stride = side}, {.length = 400000, .stride = 1}}};
  EXPECT_FALSE(overlap(block, block, 4 * (7 * side + 400000)));
  EXPECT_TRUE(overlap(block, block, 4 * (7 * side + 399999)));
  EXPECT_TRUE(overlap(block, block, -4 * (399999 * side + 399999)));
}

}  // namespace
}  // namespace tilefly::api
