#include "cli/harness/timing.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "cli/harness/library.hpp"

namespace tilefly::harness {
namespace {

/// A round repeats its work for this long. On the GPU that hides the few microseconds before the first
/// launch; on the host, the timer's grain and an interrupt or two.
constexpr double device_round_seconds = 2e-3;
constexpr double host_round_seconds = 10e-3;

/// Work that takes this long varies little, and gets fewer rounds.
constexpr double long_run_seconds = 20e-3;
constexpr int rounds = 7;
constexpr int rounds_of_long_runs = 3;

/// Ten times the largest L2 cache, and the size of the scoreboard's arrays.
constexpr std::size_t copied_bytes = std::size_t{512} << 20;

struct Timed {
  const Work* work;
  int repeats;
  std::size_t rounds;
  std::vector<double> seconds{};
};

Timed size_up(const Work& work, std::int32_t memory) {
  constexpr double shortest_run = 1e-7;
  const double once = std::max(seconds_of(work, memory), shortest_run);
  const double round = memory == TILEFLY_MEMORY_DEVICE ? device_round_seconds : host_round_seconds;
  return {.work = &work,
          .repeats = static_cast<int>(std::ceil(round / once)),
          .rounds = static_cast<std::size_t>(once < long_run_seconds ? rounds : rounds_of_long_runs)};
}

}  // namespace

double seconds_of(const Work& work, std::int32_t memory) {
  if (memory == TILEFLY_MEMORY_DEVICE) {
    double seconds = 0;
    check(tilefly_private_time(&work, &seconds));
    return seconds;
  }
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::vector<double> median_seconds(const std::vector<Work>& works, std::int32_t memory) {
  std::vector<Timed> all;
  all.reserve(works.size());
  for (const Work& work : works) all.push_back(size_up(work, memory));
  for (int round = 0; round < rounds; ++round) {
    for (Timed& timed : all) {
      const auto repeated = [&] {
        for (int repeat = 0; repeat < timed.repeats; ++repeat) (*timed.work)();
      };
      if (timed.seconds.size() < timed.rounds)
        timed.seconds.push_back(seconds_of(repeated, memory) / timed.repeats);
    }
  }
  std::vector<double> medians;
  for (Timed& timed : all) {
    std::ranges::sort(timed.seconds);
    medians.push_back(timed.seconds[timed.seconds.size() / 2]);
  }
  return medians;
}

double device_copy_rate() {
  const Memory from(copied_bytes, TILEFLY_MEMORY_DEVICE);
  const Memory to(copied_bytes, TILEFLY_MEMORY_DEVICE);
  const Work copy = [&] { check(tilefly_private_queue_copy(to.data(), from.data(), copied_bytes)); };
  copy();
  return 2 * static_cast<double>(copied_bytes) / median_seconds({copy}, TILEFLY_MEMORY_DEVICE).front();
}

}  // namespace tilefly::harness
