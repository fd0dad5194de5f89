#include "base/threads.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>

#include "base/host_memory.hpp"

namespace tilefly {
namespace {

void expect_covered(int threads, std::int64_t count) {
  std::vector<int> owners(static_cast<std::size_t>(count), -1);
  std::atomic<std::int64_t> visits = 0;
  parallel_for(threads, count, [&](std::int64_t begin, std::int64_t end, int worker) {
    std::fill(owners.begin() + begin, owners.begin() + end, worker);
    visits += end - begin;
  });
  EXPECT_EQ(visits, count);
  if (count == 0) return;
  EXPECT_TRUE(std::ranges::is_sorted(owners));
  EXPECT_EQ(owners.front(), 0);
  EXPECT_EQ(owners.back() + 1, std::min<std::int64_t>(threads, count));
}

TEST(ParallelFor, CoversEachIndexOnceForManyCallersAtOnce) {
  std::vector<std::jthread> callers;
  for (int threads = 1; threads <= 6; ++threads) {
    callers.emplace_back([threads] {
      for (std::int64_t count = 0; count < 100; ++count) expect_covered(threads, count);
    });
  }
}

TEST(ParallelFor, RunsRangesAtTheSameTimeAndNests) {
  std::latch all_started(4);
  parallel_for(4, 4, [&](std::int64_t, std::int64_t, int) {
    all_started.arrive_and_wait();
    expect_covered(3, 10);
  });
}

TEST(ParallelFor, FinishesTheOtherRangesAndRethrows) {
  std::atomic<int> finished = 0;
  const auto body = [&](std::int64_t, std::int64_t, int worker) {
    if (worker == 2) throw std::out_of_range("from a worker");
    ++finished;
  };
  EXPECT_THROW(parallel_for(4, 100, body), std::out_of_range);
  EXPECT_EQ(finished, 3);
}

TEST(BorrowedHostMemory, IsReusedButNeverShared) {
  const auto mark = std::byte{42};
  constexpr std::size_t bytes = 40 << 20;  // So large that the C library would map fresh zeros.
  *BorrowedHostMemory(bytes).data() = mark;
  const BorrowedHostMemory again(bytes);
  EXPECT_EQ(*again.data(), mark);
  EXPECT_NE(BorrowedHostMemory(bytes).data(), again.data());
}

}  // namespace
}  // namespace tilefly
