// The host's version of kernels/gemm/hopper.cuh. Copies land at once, which is the worst timing for a kernel
// that reuses a stage too early.
#pragma once

#include "kernels/common/barriers.cuh"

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

inline void arrive_at(Barrier* barrier, Site site = Site::here()) { count_at(barrier, 1, 0, site); }

inline void arrive_after_copies(Barrier* barrier, Site site = Site::here()) {
  commit_copies();
  wait_for_copies<0>();
  arrive_at(barrier, site);
}

inline void arrive_in_block(int rank, Barrier* barrier, Site site = Site::here()) {
  arrive_at(in_cluster_block(barrier, rank, site), site);
}

inline void copy_in_bulk(char* to, const char* from, int bytes, Barrier* barrier, Site site = Site::here()) {
  deliver(cluster_rank(), to, from, bytes, barrier, site);
}

inline void multicast_in_bulk(char* to, const char* from, int bytes, Barrier* barrier,
                              Site site = Site::here()) {
  for (int rank = 0; rank < 2; ++rank) deliver(rank, to, from, bytes, barrier, site);
}

}  // namespace tilefly::kernels
