// A ring of stages in shared memory that some warps fill and others empty, with two barriers for each stage.
#pragma once

#include "kernels/gemm/hopper.cuh"

namespace tilefly::kernels {

/// A position in the ring. Each thread keeps its own. The barriers start at `Offset`, a pair every `Pitch`
/// bytes.
template <int Stages, int Offset, int Pitch = 2 * sizeof(Barrier)>
class BarrierRing {
 public:
  TILEFLY_DEVICE_INLINE void initialize(int fillers, int emptiers) {
    for (int stage = 0; stage < Stages; ++stage, advance()) {
      initialize_barrier(full(), fillers);
      initialize_barrier(empty(), emptiers);
    }
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE int stage() const { return stage_; }
  [[nodiscard]] TILEFLY_DEVICE_INLINE Barrier* full() const {
    return reinterpret_cast<Barrier*>(shared_memory() + Offset + stage_ * Pitch);
  }
  [[nodiscard]] TILEFLY_DEVICE_INLINE Barrier* empty() const { return full() + 1; }

  /// What lies between the stage's barriers and the next one's.
  template <class Tag>
  [[nodiscard]] TILEFLY_DEVICE_INLINE Tag& tag() const {
    static_assert(2 * sizeof(Barrier) + sizeof(Tag) <= Pitch);
    return *reinterpret_cast<Tag*>(full() + 2);
  }

  TILEFLY_DEVICE_INLINE void wait_until_empty() const { wait_for_phase(empty(), parity_ ^ 1); }
  TILEFLY_DEVICE_INLINE void wait_until_full() const { wait_for_phase(full(), parity_); }

  /// A whole warp calls it when it is done with the stage, and counts as one in each of so many blocks.
  template <int ClusterBlocks = 1>
  TILEFLY_DEVICE_INLINE void release() const {
    const int lane = thread_index() % warp_threads;
    sync_warp();
    if constexpr (ClusterBlocks > 1) {
      if (lane < ClusterBlocks) arrive_in_block(lane, empty());
    } else {
      if (lane == 0) arrive_at(empty());
    }
  }

  TILEFLY_DEVICE_INLINE void advance() {
    if (++stage_ < Stages) return;
    stage_ = 0;
    parity_ ^= 1;
  }

 private:
  int stage_ = 0;
  int parity_ = 0;
};

}  // namespace tilefly::kernels
