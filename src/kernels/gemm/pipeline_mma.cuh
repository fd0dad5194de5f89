// The pipeline's main loop on mma.sync and cp.async, for any GPU from compute capability 8.0. Every warp both
// loads and multiplies.
#pragma once

#include "kernels/gemm/ampere.cuh"
#include "kernels/gemm/pipeline.cuh"

namespace tilefly::kernels {

/// One warp's accumulators. Two neighbouring warps share their rows and each take half the columns, which
/// saves a third of the reads of shared memory. At the end they exchange, so that each has its own rows
/// whole.
template <class Format>
class WarpSums {
  using A = typename Format::Layout::A;
  using B = typename Format::Layout::B;
  using Block = MmaSyncBlock<typename Format::Layout>;
  using Sum = decltype(Format::combine({}, {}));

 public:
  TILEFLY_DEVICE_INLINE WarpSums() : warp_(thread_index() / warp_threads) {}

  TILEFLY_DEVICE_INLINE void add_stage(const char* a, const char* b) {
    const Fragments<A> rows[2] = {Fragments<A>(a, warp_), Fragments<A>(a, warp_ ^ 1)};
    TILEFLY_UNROLL
    for (int first = 0; first < half_sums; first += fragment_sums) {
      const Fragments<B> columns(b, (warp_ % 2 * half_sums + first) / fragment_sums);
      TILEFLY_UNROLL
      for (int row = 0; row < 2; ++row) {
        Sum leading[fragment_sums]{};
        TILEFLY_UNROLL
        for (int mma = 0; mma < stage_mmas; ++mma) {
          if constexpr (Format::promotes) mma_sync(leading, rows[row].at[0][mma], columns.at[0][mma]);
          Format::for_each_term([&](int a_plane, int b_plane) {
            mma_sync(others_[row] + first, rows[row].at[a_plane][mma], columns.at[b_plane][mma]);
          });
        }
        TILEFLY_UNROLL
        for (int index = 0; index < fragment_sums; ++index) promoted_[row][first + index] += leading[index];
      }
    }
  }

  /// The whole block calls it, once the ring is free.
  TILEFLY_DEVICE_INLINE void exchange(typename Format::Accumulator& sums) const {
    static_assert(half_sums * Block::threads * sizeof(Sum) <= Block::shared_bytes);
    auto* const shared = reinterpret_cast<Sum*>(shared_memory());
    const auto sum_at = [&](int row, int index) {
      return Format::combine(promoted_[row][index], others_[row][index]);
    };
    TILEFLY_UNROLL
    for (int index = 0; index < half_sums; ++index) {
      shared[index * Block::threads + (thread_index() ^ warp_threads)] = sum_at(1, index);
    }
    sync_block();
    TILEFLY_UNROLL
    for (int sum = 0; sum < 2 * half_sums; ++sum) {
      const int index = sum % half_sums;
      sums[sum] =
          sum / half_sums == warp_ % 2 ? sum_at(0, index) : shared[index * Block::threads + thread_index()];
    }
  }

 private:
  static constexpr int half_sums = B::lines / 4;
  static constexpr int stage_mmas = A::step_mmas / Block::step_stages;

  /// Run `number` of a panel's lines, in every plane and through the depth of a stage.
  template <class Panel>
  struct Fragments {
    TILEFLY_DEVICE_INLINE Fragments(const char* panel, int number) {
      TILEFLY_UNROLL
      for (int mma = 0; mma < stage_mmas; ++mma) {
        const char* const start = panel + mma * Panel::mma_bytes + number * fragment_lines * slice_line_bytes;
        TILEFLY_UNROLL
        for (int plane = 0; plane < Panel::planes; ++plane) {
          at[plane][mma] = load_fragment(start + plane * Panel::plane_bytes, Panel::slice_bytes);
        }
      }
    }

    Fragment at[Panel::planes][stage_mmas]{};
  };

  int warp_;
  Sum promoted_[2][half_sums]{};
  Sum others_[2][half_sums]{};
};

template <class Format>
class MmaSync {
  using Layout = typename Format::Layout;
  using Sums = typename Format::Accumulator;

 public:
  using Block = MmaSyncBlock<Layout>;
  static constexpr bool stores_late = false;

  /// Calls consume(warpgroup, main loop, what takes its place past the last tile) in each thread.
  template <class Consume>
  TILEFLY_DEVICE_INLINE static void run(const typename Format::Arguments& arguments, unsigned /*layers*/,
                                        Consume consume) {
    consume(
        thread_index() / warpgroup_threads,
        [&](const Share& share, Sums& sums, auto /*store_last*/) {
          main_loop(panels_of<Layout>(arguments, tile_at(arguments, share.tile), share.first_step),
                    share.steps, sums);
        },
        [] {});
  }

 private:
  template <int Bytes>
  TILEFLY_DEVICE_INLINE static void start_loading(char* to, const char* from) {
    constexpr int piece_bytes = 16;
    TILEFLY_UNROLL
    for (int round = 0; round < Bytes; round += Block::threads * piece_bytes) {
      const int offset = round + thread_index() * piece_bytes;
      start_copy<piece_bytes>(to + offset, from + offset);
    }
  }

  TILEFLY_DEVICE_INLINE static void main_loop(TilePanels panels, int steps, Sums& sums) {
    constexpr int stages = Layout::stages;
    const auto stage = [](int number) {
      return shared_memory() + number % stages * (Block::a_bytes + Block::b_bytes);
    };
    const int count = steps * Block::step_stages;
    WarpSums<Format> own;
    // Each turn starts to load one stage, and adds the one that was started `stages - 1` turns before.
    TILEFLY_KEEP_LOOP
    for (int next = 0; next < count + stages - 1; ++next) {
      wait_for_copies<stages - 2>();
      sync_block();
      if (next < count) {
        start_loading<Block::a_bytes>(stage(next), panels.a + Int64{next} * Block::a_bytes);
        start_loading<Block::b_bytes>(stage(next) + Block::a_bytes, panels.b + Int64{next} * Block::b_bytes);
      }
      commit_copies();
      if (next >= stages - 1) own.add_stage(stage(next + 1), stage(next + 1) + Block::a_bytes);
    }
    sync_block();
    own.exchange(sums);
  }
};

}  // namespace tilefly::kernels
