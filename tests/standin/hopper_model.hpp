// The host's version of kernels/gemm/hopper.cuh. Copies land at once, which is the worst timing for a kernel
// that reuses a stage too early.
#pragma once

#include "standin/primitives_model.hpp"

namespace tilefly::kernels {

template <int Count>
void shrink_registers() {}

template <int Count>
void grow_registers() {}

inline void release_successor() {}

inline unsigned cluster_index() { return block_index() / standin::position().cluster_blocks; }

template <int Threads>
bool any_of_threads(int /*number*/, bool predicate, Site site = Site::here()) {
  return standin::meet(Threads, predicate ? 1 : 0, site).sum != 0;
}

template <int Threads>
void sync_threads(int number, Site site = Site::here()) {
  any_of_threads<Threads>(number, false, site);
}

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

inline void arrive_at(Barrier* barrier, Site site = Site::here()) { count_at(barrier, 1, 0, site); }

inline void arrive_after_copies(Barrier* barrier, Site site = Site::here()) {
  commit_copies();
  wait_for_copies<0>();
  arrive_at(barrier, site);
}

inline void arrive_in_block(int rank, Barrier* barrier, Site site = Site::here()) {
  arrive_at(in_cluster_block(barrier, rank, site), site);
}

inline void arrive_expecting(Barrier* barrier, int bytes, Site site = Site::here()) {
  count_at(barrier, 1, -bytes, site);
}

inline void wait_for_phase(Barrier* barrier, int parity, Site site = Site::here()) {
  const auto* const state = reinterpret_cast<const BarrierState*>(barrier);
  standin::yield_until([=] { return state->parity != parity; }, standin::Scope::cluster, site);
}

inline void deliver(int rank, void* to, const void* from, int bytes, Barrier* barrier, Site site) {
  if ((reinterpret_cast<Uint64>(to) | static_cast<Uint64>(bytes)) % 16 != 0)
    standin::report("a misaligned copy", site);
  __builtin_memcpy(in_cluster_block(static_cast<char*>(to), rank, site), from, bytes);
  count_at(in_cluster_block(barrier, rank, site), 0, bytes, site);
}

inline void send_to_block(int rank, void* place, const unsigned (&words)[4], Barrier* barrier,
                          Site site = Site::here()) {
  deliver(rank, place, words, sizeof words, barrier, site);
}

inline void copy_in_bulk(char* to, const char* from, int bytes, Barrier* barrier, Site site = Site::here()) {
  deliver(cluster_rank(), to, from, bytes, barrier, site);
}

inline void multicast_in_bulk(char* to, const char* from, int bytes, Barrier* barrier,
                              Site site = Site::here()) {
  for (int rank = 0; rank < 2; ++rank) deliver(rank, to, from, bytes, barrier, site);
}

}  // namespace tilefly::kernels
