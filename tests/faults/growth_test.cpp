// One-call forms keep plans out of sight. However many sizes they meet, memory must stay bounded.
#include <gtest/gtest.h>

#include <random>

#include "api/arrays.hpp"
#include "base/host_memory.hpp"
#include "faults/attempt.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// What the manual promises of the cache of plans.
constexpr std::size_t most_cached_bytes = 256 * mebibyte;

/// The stand-in takes a thousand times as long over a call as the CPU does.
constexpr int calls_for_each_on_the_gpu = 200;

/// Sums of ones, by transforms and products of random sizes.
class Summer {
 public:
  explicit Summer(std::size_t most_values) : ones_(most_values, 1), sums_(most_values) {}

  void transform(std::int64_t rows, std::int64_t length, bool is_real, const tilefly_options& options = {}) {
    const std::int64_t kept = is_real ? length / 2 + 1 : length;
    check(fft(view_of(ones_.data(), is_real ? TILEFLY_F32 : TILEFLY_C64, {rows, length}),
              view_of(sums_.data(), TILEFLY_C64, {rows, kept}), TILEFLY_LAST_AXIS, options),
          length);
  }

  void multiply(std::int64_t m, std::int64_t n, std::int64_t k, const tilefly_options& options = {}) {
    const tilefly_array a = view_of(ones_.data(), TILEFLY_F32, {m, k});
    const tilefly_array b = view_of(ones_.data(), TILEFLY_F32, {k, n});
    const tilefly_array c = view_of(sums_.data(), TILEFLY_F32, {m, n});
    check(tilefly_matmul(&a, &b, &c, &options), k);
  }

  /// From some 40000 shapes, which is ten times what the cache holds.
  void make_calls(long count) {
    tilefly_options staged = on_gpu();
    staged.solver = "plain";
    staged.threads = 1;
    for (long call = 0; call < count && !testing::Test::HasFailure(); ++call) {
      if (call % calls_for_each_on_the_gpu == 0 && on_standin()) {
        multiply(8, 8, up_to(200), staged);
      } else if (call % 4 == 0) {
        transform(up_to(16), up_to(256), call % 8 == 0);
      } else {
        multiply(up_to(32), up_to(32), up_to(32));
      }
    }
  }

 private:
  std::int64_t up_to(std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(1, most)(random_);
  }

  void check(tilefly_status status, std::int64_t terms) {
    ASSERT_EQ(status, TILEFLY_OK) << tilefly_last_error();
    ASSERT_NEAR(std::exchange(sums_.front(), 0.0F) / static_cast<float>(terms), 1, 1e-4);
  }

  std::vector<float> ones_;
  std::vector<float> sums_;
  std::mt19937_64 random_{1};
};

/// The first round fills the cache. After it, memory must stay level, and come back when plans are dropped.
void expect_level_memory(int rounds, long calls_in_a_round) {
  // The least that the heap could lose, 16 bytes, on every fourth call would be more.
  const std::size_t allowed_growth = 4 * rounds * calls_in_a_round;
  const standin::Census held = census();
  Summer summer(8192);
  // Else the pool of workspace would keep one more block whenever a size needed more than any before it.
  {
    const BorrowedHostMemory ample(4 * mebibyte);
  }
  summer.make_calls(calls_in_a_round);
  const std::size_t full = heap_bytes();
  EXPECT_EQ(forget_and_find_leak(held, 1), "");
  const std::size_t empty = heap_bytes();
  EXPECT_LT(full - empty, most_cached_bytes);
  for (int round = 0; round < rounds; ++round) {
    summer.make_calls(calls_in_a_round);
    ASSERT_LT(heap_bytes(), full + (full - empty) / 4) << "in round " << round;
  }
  EXPECT_EQ(forget_and_find_leak(held, 1), "");
  EXPECT_LT(heap_bytes(), empty + allowed_growth);
  std::printf("The heap held %zu bytes with a full cache, %zu without, and %zu at the end\n", full, empty,
              heap_bytes());
}

class Growth : public testing::Test {
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

TEST_F(Growth, NoneOverThirtyThousandCalls) { expect_level_memory(3, 10'000); }

using LargeGrowth = Growth;

TEST_F(LargeGrowth, NoneOverAMillionCalls) { expect_level_memory(100, 10'000); }

TEST_F(LargeGrowth, PlansWithLongTablesStayUnderTheCap) {
  constexpr std::int64_t shortest = 200'000;
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_CPU;
  Summer summer(4 * shortest);
  for (std::int64_t length = shortest; length < shortest + 400; ++length)
    summer.transform(1, length, length % 3 == 0, options);
  const std::size_t full = heap_bytes();
  tilefly_forget_wisdom();
  const std::size_t cached = full - heap_bytes();
  EXPECT_GT(cached, most_cached_bytes / 2);
  EXPECT_LT(cached, most_cached_bytes);
}

}  // namespace
}  // namespace tilefly::test
