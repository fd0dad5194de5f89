// The split product's second kernel for GPUs without Hopper's instructions. Every warp both loads and
// multiplies.
#pragma once

#include "kernels/gemm/ampere.cuh"
#include "kernels/gemm/split_tiles.cuh"

namespace tilefly::kernels {

/// Two neighbouring warps share their rows and each take half the columns, which saves a third of the reads
/// of shared memory. At the end they trade, so that each has its own rows whole.
class WarpSums {
 public:
  TILEFLY_DEVICE_INLINE WarpSums() : warp_(thread_index() / warp_threads) {}

  TILEFLY_DEVICE_INLINE void add_stage(const char* a, const char* b) {
    const Lines rows[2] = {Lines(a, warp_), Lines(a, warp_ ^ 1)};
    TILEFLY_UNROLL
    for (int first = 0; first < half_sums; first += fragment_sums) {
      const Lines columns(b, (warp_ % 2 * half_sums + first) / fragment_sums);
      TILEFLY_UNROLL
      for (int row = 0; row < 2; ++row) {
        float leading[fragment_sums]{};
        TILEFLY_UNROLL
        for (int product = 0; product < products; ++product) {
          add_fragment_product(leading, rows[row].high[product], columns.high[product]);
          add_fragment_product(correction_[row] + first, rows[row].high[product], columns.low[product]);
          add_fragment_product(correction_[row] + first, rows[row].low[product], columns.high[product]);
        }
        TILEFLY_UNROLL
        for (int index = 0; index < fragment_sums; ++index) total_[row][first + index] += leading[index];
      }
    }
  }

  /// The scaled sums, in the order that finish_tile takes. The whole block calls it, with `shared` free.
  TILEFLY_DEVICE_INLINE void trade(float* shared, Accumulator& sums) const {
    const auto sum_at = [&](int row, int index) {
      return total_[row][index] + correction_[row][index] * (1 / split_low_scale);
    };
    TILEFLY_UNROLL
    for (int index = 0; index < half_sums; ++index) {
      shared[index * mma_threads + (thread_index() ^ warp_threads)] = sum_at(1, index);
    }
    sync_block();
    TILEFLY_UNROLL
    for (int sum = 0; sum < 2 * half_sums; ++sum) {
      const int index = accumulator_index(sum) % half_sums;
      const bool is_own = accumulator_index(sum) / half_sums == warp_ % 2;
      sums[sum] = is_own ? sum_at(0, index) : shared[index * mma_threads + thread_index()];
    }
  }

 private:
  static constexpr int half_sums = thread_columns;
  static constexpr int products = mma_stage_bytes / product_bytes;

  /// Run `number` of a panel's lines, through the depth of a stage.
  struct Lines {
    TILEFLY_DEVICE_INLINE Lines(const char* panel, int number) {
      TILEFLY_UNROLL
      for (int product = 0; product < products; ++product) {
        const char* const start =
            panel + product * product_bytes + number * fragment_lines * slice_line_bytes;
        high[product] = load_fragment(start, slice_bytes);
        low[product] = load_fragment(start + slice_half_bytes, slice_bytes);
      }
    }

    Fragment high[products]{};
    Fragment low[products]{};
  };

  int warp_;
  float total_[2][half_sums]{};
  float correction_[2][half_sums]{};
};

TILEFLY_DEVICE_INLINE void start_stage(char* to, const char* from) {
  constexpr int piece_bytes = 16;
  TILEFLY_UNROLL
  for (int round = 0; round < mma_stage_bytes; round += mma_threads * piece_bytes) {
    const int offset = round + thread_index() * piece_bytes;
    start_copy<piece_bytes>(to + offset, from + offset);
  }
}

TILEFLY_DEVICE_INLINE void multiply_panels_by_warps(TilePanels panels, int steps, Accumulator& sums) {
  const auto stage = [](int number) { return shared_memory() + number % split_stages * 2 * mma_stage_bytes; };
  const int count = steps * (step_bytes / mma_stage_bytes);
  WarpSums own;
  // Each turn starts to load one stage, and adds the one that was started split_stages - 1 turns before.
  TILEFLY_KEEP_LOOP
  for (int next = 0; next < count + split_stages - 1; ++next) {
    wait_for_copies<split_stages - 2>();
    sync_block();
    if (next < count) {
      start_stage(stage(next), panels.a + Int64{next} * mma_stage_bytes);
      start_stage(stage(next) + mma_stage_bytes, panels.b + Int64{next} * mma_stage_bytes);
    }
    commit_copies();
    if (next >= split_stages - 1) own.add_stage(stage(next + 1), stage(next + 1) + mma_stage_bytes);
  }
  sync_block();
  own.trade(reinterpret_cast<float*>(shared_memory()), sums);
}

template <class Value>
TILEFLY_DEVICE_INLINE void multiply_packed_by_warps(const SplitArguments& arguments) {
  // A plain tile borrows the ring's far end, which a trade does not reach.
  char* const plain_memory = shared_memory() + mma_shared_bytes - split_computing_groups * split_plain_bytes;
  compute_tiles<Value>(arguments, needs_packing<Value>(arguments), thread_index() / group_threads,
                       plain_memory, [&](Tile tile, Accumulator& sums) {
                         multiply_panels_by_warps(panels_of(arguments, tile), arguments.steps, sums);
                       });
}

}  // namespace tilefly::kernels
