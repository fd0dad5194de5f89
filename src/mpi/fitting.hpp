// What planning knows of the ranks, and how they reach one decision: each computes its own times and memory
// use, and all go by the maximum over the ranks.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <vector>

#include "mpi/schedule.hpp"

namespace tilefly::mpi {

/// Tests shrink these, to reach with small arrays what otherwise takes large ones.
struct Limits {
  /// MPI 3 counts in int. This is the largest power of two that fits.
  std::int64_t most_call_bytes = std::int64_t{1} << 30;
  std::int64_t chunk_bytes = 0;  ///< Of a chunk or a panel. 0 leaves it to the planner.
};

/// The part of a rank's scratch memory that a schedule's buffers may take. The rest is for the schedule
/// itself and the local plans. If those turn out to need more, planning starts over with a smaller part.
inline constexpr double usual_buffers_part = 0.8;
inline constexpr double least_buffers_part = 0.2;

/// What only a rank itself knows.
struct LocalRank {
  int rank = 0;
  Transport transport = Transport::host;
  std::array<View, caller_buffers> arrays{};  // NOLINT(*-enum-default-initialization): it has a default
  bool in_place = false;
  std::size_t most_workspace_bytes = SIZE_MAX;
  double buffers_part = usual_buffers_part;
};

using Metrics = std::vector<double>;

/// The maximum of each metric over the ranks.
using MaxOverRanks = std::function<Metrics(const std::function<Metrics(const LocalRank&)>&)>;

/// A rank may always take this much. Cutting small arrays finer would only make more messages.
inline constexpr std::int64_t least_allowance_bytes = 1 << 20;

/// The scratch memory that a rank may take.
constexpr std::int64_t allowance_for(std::int64_t share_bytes) {
  return std::max(2 * share_bytes, least_allowance_bytes);
}

/// Buffers of these sizes fit if this is at most 1.
inline double memory_load(double workspace_bytes, double pinned_bytes, std::int64_t allowance,
                          const LocalRank& local_rank) {
  return std::max((workspace_bytes + pinned_bytes) / static_cast<double>(allowance),
                  workspace_bytes / static_cast<double>(local_rank.most_workspace_bytes)) /
         local_rank.buffers_part;
}

inline double memory_load(const Schedule& schedule, std::int64_t allowance, const LocalRank& local_rank) {
  return memory_load(static_cast<double>(schedule.workspace_bytes),
                     static_cast<double>(schedule.pinned_bytes), allowance, local_rank);
}

}  // namespace tilefly::mpi
