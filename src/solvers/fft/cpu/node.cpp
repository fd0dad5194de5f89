#include "solvers/fft/cpu/node.hpp"

#include <algorithm>
#include <array>

#include "base/checked.hpp"
#include "machine/cpu_profile.hpp"
#include "solvers/fft/cpu/table.hpp"

namespace tilefly::cpu_fft {
namespace {

/// With this many pieces for each thread, at most a fifth of their time is idle.
constexpr std::int64_t ample_pieces = 4;

struct CacheLevel {
  std::int64_t bytes;
  double miss_cycles;  ///< For each line, beyond what overlaps with arithmetic.
};

/// The least that common cores have, so that no choice depends on the machine.
constexpr std::array<CacheLevel, 3> caches{{{.bytes = 32 << 10, .miss_cycles = 1.5},
                                            {.bytes = 512 << 10, .miss_cycles = 2.5},
                                            {.bytes = 16 << 20, .miss_cycles = 8}}};

}  // namespace

std::int64_t padded(std::int64_t bytes) {
  return (divide_up(bytes, cache_line_bytes) | 1) * cache_line_bytes;
}

double cache_cycles(std::int64_t bytes, std::int64_t working_set) {
  double each = 0;
  for (const CacheLevel& level : caches) each += working_set > level.bytes ? level.miss_cycles : 0;
  return each * static_cast<double>(bytes) / cache_line_bytes;
}

int useful_threads(double cycles, int threads) {
  return static_cast<int>(std::clamp<double>(
      machine::cpu::seconds_of_cycles(cycles) / machine::cpu::least_thread_seconds, 1, threads));
}

ThreadSplit::ThreadSplit(std::int64_t count, double cycles_each, int threads, Kind kind) : count_(count) {
  if (threads == 1) return;
  threads = useful_threads(static_cast<double>(count) * cycles_each, threads);
  const bool balanced = count % threads == 0 || count >= ample_pieces * threads;
  if (kind == whole || balanced || useful_threads(cycles_each, threads) <= count) {
    across_ = static_cast<int>(std::min<std::int64_t>(threads, count));
  } else {
    within_ = useful_threads(cycles_each, threads);
  }
}

}  // namespace tilefly::cpu_fft
