// The host's version of kernels/common/barriers.cuh. Stores land at once, which is the worst timing for a
// kernel that sends them too early.
#pragma once

#include "standin/primitives_model.hpp"

namespace tilefly::kernels {

struct BarrierState {
  int bytes_due;
  short arrivals_due;
  unsigned char arrivals;
  unsigned char parity;
};

static_assert(sizeof(BarrierState) == sizeof(Barrier), "the state lives in the barrier itself");

inline void count_at(Barrier* barrier, int arrivals, int bytes, Site site) {
  auto& state = *reinterpret_cast<BarrierState*>(require_aligned(barrier, site));
  state.bytes_due -= bytes;
  state.arrivals_due = static_cast<short>(state.arrivals_due - arrivals);
  if (state.arrivals_due < 0) standin::report("too many arrivals at a barrier, or it is not set up", site);
  if (state.arrivals_due > 0 || state.bytes_due != 0) return;
  state.arrivals_due = state.arrivals;
  state.parity ^= 1U;
}

inline void initialize_barrier(Barrier* barrier, int arrivals) {
  *reinterpret_cast<BarrierState*>(barrier) = {0, static_cast<short>(arrivals),
                                               static_cast<unsigned char>(arrivals), 0};
}

inline void announce_barriers(Site site = Site::here()) { arrive_cluster(site); }

inline void arrive_expecting(Barrier* barrier, int bytes, Site site = Site::here()) {
  count_at(barrier, 1, -bytes, site);
}

inline void wait_for_phase(Barrier* barrier, int parity, Site site = Site::here()) {
  const auto* const state = reinterpret_cast<const BarrierState*>(barrier);
  standin::yield_until([=] { return state->parity != parity; }, standin::Scope::cluster, site);
}

inline void deliver(int rank, void* to, const void* from, int bytes, Barrier* barrier, Site site,
                    unsigned unit = 16) {
  if ((reinterpret_cast<Uint64>(to) | static_cast<Uint64>(bytes)) % unit != 0)
    standin::report("a misaligned copy", site);
  __builtin_memcpy(in_cluster_block(static_cast<char*>(to), rank, site), from, bytes);
  count_at(in_cluster_block(barrier, rank, site), 0, bytes, site);
}

inline void fence_block() {}

template <class Value>
void send_to_block(int rank, void* place, const Value& value, Barrier* barrier, Site site = Site::here()) {
  deliver(rank, place, &value, sizeof value, barrier, site, sizeof value);
}

}  // namespace tilefly::kernels
