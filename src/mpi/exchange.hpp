// The steps round a collective: packing, staging through pinned memory, waiting and unpacking.
#pragma once

#include <vector>

#include "mpi/schedule.hpp"

namespace tilefly::mpi {

/// Is sent in row-major order, so its sender and its receiver list the dimensions alike.
struct Piece {
  int peer = 0;
  View view{};
};

/// Collectives that start together, and the local steps that follow them.
struct Exchange {
  std::vector<AllToAll> all_to_alls{};
  std::vector<Broadcast> broadcasts{};
  std::vector<Transfer> uploads{};
  std::vector<Transform> copies{};

  void append(const Exchange& other);
};

/// Adds the steps that make `sent` ready to go, and returns the rest. Each list has a peer's pieces together,
/// in the order of that peer's own list. Pieces that are already packed are not copied.
Exchange prepare_all_to_all(ScheduleBuilder& builder, int rank, const std::vector<Piece>& sent,
                            const std::vector<Piece>& received);

/// The same for one more broadcast, in calls of at most `most_bytes`.
void prepare_broadcast(ScheduleBuilder& builder, Broadcast whole, std::int64_t most_bytes,
                       Exchange& exchange);

/// Keeps one exchange in flight while the steps for the next are done.
class ExchangePipeline {
 public:
  /// Starts `next`, which may be empty, and completes the one before it.
  void advance(ScheduleBuilder& builder, Exchange next);

 private:
  Exchange in_flight_;
  std::vector<int> requests_;
};

}  // namespace tilefly::mpi
