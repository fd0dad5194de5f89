// The order of a staged run's jobs. The stand-in does all work at once, so it would not show a race.
#include "solvers/host/transfer_queue.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <thread>

#include "solvers/host/estimate.hpp"

namespace tilefly::staging {
namespace {

/// Of four arrays.
constexpr std::size_t first_output = 2;

/// Keeps its own count of what is finished, and checks each job against that when it starts.
class Witness {
 public:
  Witness(std::vector<Traffic> tiles, std::int64_t depth)
      : depth_(depth), left_(std::move(tiles)), stage_(left_.size()) {}

  void start(const Job& job) {
    const std::scoped_lock lock(mutex_);
    const auto tile = static_cast<std::size_t>(job.tile);
    if (tile >= depth_ && job.kind == Job::Kind::upload && job.array < first_output) {
      // Kernels run in order, so a later tile's end says as much.
      EXPECT_GT(std::count(stage_.begin() + static_cast<std::ptrdiff_t>(tile - depth_), stage_.end(), 2), 0);
    } else {
      for (std::size_t older = 0; older + depth_ <= tile; ++older) EXPECT_TRUE(is_done(older));
    }
    if (job.kind == Job::Kind::launch) {
      for (const ArrayTraffic& array : left_[tile]) EXPECT_EQ(array.uploads, 0);
      EXPECT_TRUE(tile == 0 || stage_[tile - 1] >= 1);
    }
    const int stage = job.kind == Job::Kind::download ? 2 : job.kind == Job::Kind::await ? 1 : 0;
    EXPECT_EQ(stage_[tile], stage);
  }

  void finish(const Job& job) {
    const std::scoped_lock lock(mutex_);
    const auto tile = static_cast<std::size_t>(job.tile);
    if (job.kind == Job::Kind::upload) {
      --left_[tile][job.array].uploads;
    } else if (job.kind == Job::Kind::download) {
      --left_[tile][job.array].downloads;
    } else {
      ++stage_[tile];
    }
  }

  [[nodiscard]] bool is_done(std::size_t tile) const {
    return stage_[tile] == 2 &&
           std::ranges::all_of(left_[tile], [](ArrayTraffic array) { return array.downloads == 0; });
  }

 private:
  std::mutex mutex_;
  std::size_t depth_;
  std::vector<Traffic> left_;
  std::vector<int> stage_;  ///< 1 once launched, and 2 once computed.
};

TEST(TransferQueue, EveryJobFollowsWhatItNeedsOnAnyNumberOfThreads) {
  std::mt19937 random(5);
  const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Traffic> tiles(1 + below(12));
    for (Traffic& tile : tiles)
      tile = {{.uploads = below(3) * below(12)},
              {.uploads = below(3)},
              {.uploads = below(2), .downloads = below(3) * below(6)},
              {.downloads = below(3)}};
    const std::int64_t depth = 1 + below(full_depth);
    Witness witness(tiles, depth);
    TransferQueue queue(std::ssize(tiles), depth, first_output,
                        [&](std::int64_t tile) { return tiles[tile]; });
    const auto work = [&](unsigned seed) {
      std::minstd_rand delays(seed);
      while (const std::optional<Job> job = queue.take()) {
        witness.start(*job);
        if (delays() % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds(delays() % 200));
        witness.finish(*job);
        queue.finish(*job);
      }
    };
    std::vector<std::jthread> threads;
    for (std::int64_t count = 1 + below(8); count > 0; --count) threads.emplace_back(work, random());
    threads.clear();
    for (std::size_t tile = 0; tile < tiles.size(); ++tile) ASSERT_TRUE(witness.is_done(tile)) << trial;
  }
}

Traffic one_piece_each_way(std::int64_t /*tile*/) { return {{.uploads = 1}, {.downloads = 1}}; }

TEST(TransferQueue, UploadsAndKernelsGoOnDuringADownload) {
  using enum Job::Kind;
  TransferQueue queue(4, full_depth, 1, one_piece_each_way);
  const std::vector<std::pair<Job::Kind, std::int64_t>> order{{upload, 0}, {launch, 0},   {upload, 1},
                                                              {launch, 1}, {upload, 2},   {launch, 2},
                                                              {await, 0},  {download, 0}, {upload, 3}};
  for (const auto& expected : order) {
    const Job job = queue.take().value();
    EXPECT_EQ(std::pair(job.kind, job.tile), expected);
    if (job.kind != download) queue.finish(job);
  }
}

TEST(TransferQueue, AbandoningReleasesThoseWhoWait) {
  TransferQueue queue(2, 1, 1, one_piece_each_way);
  ASSERT_TRUE(queue.take());
  const std::jthread waiting([&] { EXPECT_FALSE(queue.take()); });
  queue.abandon();
}

}  // namespace
}  // namespace tilefly::staging
