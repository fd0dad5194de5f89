// The host's version of kernels/gemm/hopper.cuh. Copies land at once and products happen only when they are
// waited for, which is the worst timing for a kernel that reuses a stage or reads a sum too early.
#pragma once

#include <deque>
#include <map>
#include <utility>
#include <vector>

#include "kernels/gemm/elements.cuh"
#include "standin/primitives_model.hpp"
#include "standin/tensor_core_model.hpp"

namespace tilefly::kernels {

inline int count_bits(Uint64 bits) { return __builtin_popcountll(bits); }
inline int lowest_bit(Uint64 bits) { return __builtin_ctzll(bits); }

inline unsigned to_halves(float first, float second) {
  Float16 low{};
  Float16 high{};
  narrow(first, low);
  narrow(second, high);
  return low.bits | unsigned{high.bits} << 16;
}

inline void from_halves(unsigned halves, float& first, float& second) {
  first = widen(Float16{static_cast<unsigned short>(halves)});
  second = widen(Float16{static_cast<unsigned short>(halves >> 16)});
}

template <int Count>
void shrink_registers() {}

template <int Count>
void grow_registers() {}

inline bool any_in_warpgroup(int warpgroup, bool predicate, Site site = Site::here()) {
  if (warpgroup != thread_index() / warpgroup_threads)
    standin::report("a barrier of another warpgroup", site);
  return standin::meet(warpgroup_threads, predicate ? 1 : 0, site).sum != 0;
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

template <int DepthPitch>
class SharedMatrix {
 public:
  explicit SharedMatrix(const char* start) : start_(start) {}
  SharedMatrix operator+(int bytes) const { return SharedMatrix(start_ + bytes); }
  [[nodiscard]] standin::HalfMatrix halves() const { return {start_, DepthPitch}; }

 private:
  const char* start_;
};

struct StartedProduct {
  float* sums;
  standin::HalfMatrix a;
  standin::HalfMatrix b;
  Accumulate mode;
};

struct ProductQueue {
  bool has_begun = false;
  std::vector<StartedProduct> open;
  std::deque<std::vector<StartedProduct>> committed;
};

inline ProductQueue& product_queue() {
  static std::map<std::pair<unsigned, int>, ProductQueue> queues;
  return queues[{block_index(), thread_index()}];
}

inline void fence_registers(Accumulator& /*sums*/) {}
inline void wgmma_fence() { product_queue().has_begun = true; }

template <int PitchA, int PitchB>
void wgmma(Accumulator& sums, SharedMatrix<PitchA> a, SharedMatrix<PitchB> b, Accumulate mode,
           Site site = Site::here()) {
  ProductQueue& queue = product_queue();
  if (!queue.has_begun) standin::report("a product without wgmma_fence", site);
  queue.open.push_back({sums, a.halves(), b.halves(), mode});
}

inline void wgmma_commit() {
  ProductQueue& queue = product_queue();
  queue.committed.push_back(std::exchange(queue.open, {}));
}

template <int Pending>
void wgmma_wait(Site site = Site::here()) {
  ProductQueue& queue = product_queue();
  for (; queue.committed.size() > Pending; queue.committed.pop_front()) {
    for (const StartedProduct& product : queue.committed.front()) {
      if (product.mode == Accumulate::no) __builtin_memset(product.sums, 0, sizeof(Accumulator));
      standin::add_tensor_product(product.sums, sizeof(Accumulator) / sizeof(float), product.a, product.b,
                                  thread_index() % warpgroup_threads);
    }
  }
  queue.has_begun = Pending > 0;
  sync_warp(site);
}

}  // namespace tilefly::kernels
