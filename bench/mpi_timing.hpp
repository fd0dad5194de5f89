// What the benchmarks on MPI share: random arrays, and two implementations timed in alternating rounds.
#pragma once

#include <tilefly/tilefly_mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <functional>
#include <memory>
#include <random>
#include <vector>

namespace tilefly::mpi_timing {

using Plan = std::unique_ptr<tilefly_mpi_plan, decltype(&tilefly_mpi_plan_destroy)>;
using Memory = std::unique_ptr<void, decltype(&tilefly_free)>;

inline void check(tilefly_status status) {
  if (status == TILEFLY_OK) return;
  std::fprintf(stderr, "%s\n", tilefly_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

template <class Planner, class... Arguments>
Plan plan_with(Planner planner, const Arguments&... arguments) {
  tilefly_mpi_plan* plan = nullptr;
  check(planner(&plan, arguments...));
  return {plan, tilefly_mpi_plan_destroy};
}

/// `count` doubles from (-1, 1), which differ with the seed.
inline Memory random_doubles(std::int64_t count, std::int32_t memory, int seed) {
  std::minstd_rand random(static_cast<unsigned>(seed) + 1);
  std::vector<double> values(static_cast<std::size_t>(count));
  std::ranges::generate(values, [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); });
  void* data = nullptr;
  check(tilefly_malloc(&data, values.size() * sizeof(double), memory, nullptr));
  const tilefly_array from = tilefly_vector(values.data(), TILEFLY_F64, count);
  const tilefly_array to = tilefly_vector(data, TILEFLY_F64, count);
  check(tilefly_copy(&from, &to, nullptr));
  return {data, tilefly_free};
}

/// The median milliseconds of each, where a round takes as long as its slowest rank. A first round is not
/// counted.
inline std::array<double, 2> race(int rounds, const std::array<std::function<void()>, 2>& works) {
  std::array<std::vector<double>, 2> times;
  for (int round = 0; round <= rounds; ++round) {
    for (std::size_t work = 0; work < works.size(); ++work) {
      MPI_Barrier(MPI_COMM_WORLD);
      const double start = MPI_Wtime();
      works[work]();
      double seconds = MPI_Wtime() - start;
      MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      if (round > 0) times[work].push_back(1e3 * seconds);
    }
  }
  for (std::vector<double>& list : times) std::ranges::sort(list);
  return {times[0][times[0].size() / 2], times[1][times[1].size() / 2]};
}

}  // namespace tilefly::mpi_timing
