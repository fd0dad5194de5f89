// The split product's first kernel: it reads a and b in any layout, and writes their panels and records.
#pragma once

#include "kernels/gemm/hopper.cuh"
#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/split_layout.cuh"
#include "kernels/gemm/stream_k.cuh"
#include "kernels/gemm/update.cuh"

namespace tilefly::kernels {

/// Of part of a line, and all 0 for an empty one.
struct alignas(16) LineStatistics {
  unsigned largest;           ///< The bits of the largest finite magnitude.
  unsigned negated_smallest;  ///< Minus the bits of the least magnitude that is not 0.
  unsigned counts;  ///< In the low half, of values that are not 0. In the high half, of fractions. Both may
                    ///< stop at 2.
};

inline constexpr unsigned one_fraction = 1 << 16;

TILEFLY_DEVICE_INLINE unsigned larger(unsigned left, unsigned right) { return left > right ? left : right; }

using Slice = float[slice_depth];

TILEFLY_DEVICE_INLINE void add_slice(const Slice& values, LineStatistics& statistics) {
  TILEFLY_UNROLL
  for (const float value : values) {
    const unsigned magnitude = same_bits<unsigned>(value) & float_magnitude_mask;
    statistics.largest = larger(statistics.largest, magnitude);
    statistics.negated_smallest = larger(statistics.negated_smallest, 0 - magnitude);
  }
  if (statistics.counts == one_fraction + 2) return;
  unsigned nonzeros = statistics.counts % one_fraction;
  bool has_fraction = statistics.counts >= one_fraction;
  TILEFLY_UNROLL
  for (const float value : values) {
    has_fraction |= rintf(value) != value;
    nonzeros += value != 0 ? 1 : 0;
  }
  statistics.counts = (has_fraction ? one_fraction : 0) + (nonzeros < 2 ? nonzeros : 2);
}

template <int Count>
TILEFLY_DEVICE_INLINE unsigned largest_finite(const Slice (&slices)[Count]) {
  float largest = 0;
  TILEFLY_UNROLL
  for (int index = 0; index < Count * slice_depth; ++index) {
    const float magnitude = fabsf(slices[index / slice_depth][index % slice_depth]);
    if (magnitude < same_bits<float>(float_infinity_bits)) largest = fmaxf(largest, magnitude);
  }
  return same_bits<unsigned>(largest);
}

/// A block's shared memory.
struct PackSharedMemory {
  LineStatistics own[pack_lines];
  LineStatistics by_block[pack_most_cluster_blocks][pack_lines];
  Barrier received;
};

static_assert(sizeof(PackSharedMemory) <= pack_shared_bytes, "the launch must ask for all of it");

/// Which blocks pack a line together. Clusters need Hopper's instructions.
enum class Packers : bool { one_block, cluster };

template <Packers Kind>
TILEFLY_DEVICE_INLINE int packer_rank() {
  return Kind == Packers::cluster ? cluster_rank() : 0;
}

template <Packers Kind>
TILEFLY_DEVICE_INLINE void start_reduction(PackSharedMemory& shared, int blocks) {
  if (thread_index() < pack_lines) shared.own[thread_index()] = {};
  const bool keeps_barrier = Kind == Packers::cluster && thread_index() == 0;
  if (keeps_barrier) initialize_barrier(&shared.received, 1);
  sync_block();
  if (keeps_barrier) arrive_expecting(&shared.received, (blocks - 1) * static_cast<int>(sizeof shared.own));
  if (Kind == Packers::cluster && blocks > 1) announce_barriers();
}

/// Reduces the statistics of all the cluster's threads that work on `line`.
template <Packers Kind>
TILEFLY_DEVICE_INLINE LineStatistics reduce_statistics(PackSharedMemory& shared, int blocks, int line,
                                                       LineStatistics own) {
  atomic_max(&shared.own[line].largest, own.largest);
  atomic_max(&shared.own[line].negated_smallest, own.negated_smallest);
  atomic_add(&shared.own[line].counts, own.counts);
  sync_block();
  if (Kind == Packers::one_block || blocks == 1) return shared.own[line];
  wait_cluster();
  if (const int receiver = thread_index() / pack_lines; receiver < blocks && receiver != cluster_rank()) {
    const int sent = thread_index() % pack_lines;
    const LineStatistics statistics = shared.own[sent];
    const unsigned words[4]{statistics.largest, statistics.negated_smallest, statistics.counts, 0};
    send_to_block(receiver, &shared.by_block[cluster_rank()][sent], words, &shared.received);
  }
  wait_for_phase(&shared.received, 0);
  LineStatistics whole{};
  for (int block = 0; block < blocks; ++block) {
    const LineStatistics part = block == cluster_rank() ? shared.own[line] : shared.by_block[block][line];
    whole = {larger(whole.largest, part.largest), larger(whole.negated_smallest, part.negated_smallest),
             whole.counts + part.counts};
  }
  return whole;
}

/// Multiplies by 2^-exponent, in two steps because that may be more than a float holds.
struct LineScale {
  float first;
  float second;
};

TILEFLY_DEVICE_INLINE LineScale scale_for(int exponent) {
  return {power_of_two(-exponent / 2), power_of_two(exponent / 2 - exponent)};
}

TILEFLY_DEVICE_INLINE LineRecord record_of(LineStatistics statistics) {
  if (statistics.largest == 0) return statistics.counts == 0 ? 0 : line_is_nonzero;
  const auto largest = same_bits<float>(statistics.largest);
  const int lift = largest < 0x1p-126F ? float_fraction_bits : 0;  // Makes a subnormal value normal.
  const int biased = same_bits<int>(largest * power_of_two(lift)) >> float_fraction_bits;
  const int exponent = biased - float_bias - lift - split_top_exponent;
  const LineScale scale = scale_for(exponent);

  int flags = line_is_nonzero;
  if (same_bits<float>(0 - statistics.negated_smallest) * scale.first * scale.second < 0x1p-13F) {
    flags |= line_has_tiny_entry;
  }
  if (statistics.counts < one_fraction) {
    flags |= line_is_integers | (largest > 0x1p11F ? line_is_wide_integers : 0) |
             (largest > 0x1p22F ? line_is_huge_integers : 0);
  }
  if (statistics.counts % one_fraction == 1) flags |= line_is_one_hot;
  if (exponent < -float_bias / 2 || exponent > float_bias / 2) flags |= line_has_far_exponent;
  return exponent * (1 << line_exponent_shift) + flags;
}

TILEFLY_DEVICE_INLINE void store_slice(const Slice& values, LineScale scale, char* place) {
  struct alignas(slice_line_bytes) Halves {
    unsigned pairs[slice_depth / 2];
  };
  Halves high;
  Halves low;
  TILEFLY_UNROLL
  for (int pair = 0; pair < slice_depth / 2; ++pair) {
    const float even = values[2 * pair] * scale.first * scale.second;
    const float odd = values[2 * pair + 1] * scale.first * scale.second;
    high.pairs[pair] = to_halves(even, odd);
    float even_high = 0;
    float odd_high = 0;
    from_halves(high.pairs[pair], even_high, odd_high);
    low.pairs[pair] = to_halves((even - even_high) * split_low_scale, (odd - odd_high) * split_low_scale);
  }
  *reinterpret_cast<Halves*>(place) = high;
  *reinterpret_cast<Halves*>(place + SplitPanel::plane_bytes) = low;
}

/// A real line, or one part of a complex line, that reads as zeros past its end.
struct SourceLine {
  const float* data;
  Int64 byte_stride;
  int length;
};

TILEFLY_DEVICE_INLINE void load_slice(const SourceLine& line, int slice, Slice& values) {
  struct alignas(16) Wide {
    float values[slice_depth];
  };
  const int first = slice * slice_depth;
  const int left = line.length - first;
  if (left >= slice_depth && line.byte_stride == sizeof(float) &&
      reinterpret_cast<Uint64>(line.data) % alignof(Wide) == 0) {
    const Wide wide = *reinterpret_cast<const Wide*>(line.data + first);
    TILEFLY_UNROLL
    for (int index = 0; index < slice_depth; ++index) values[index] = wide.values[index];
    return;
  }
  const char* at = reinterpret_cast<const char*>(line.data) + (left > 0 ? first : 0) * line.byte_stride;
  TILEFLY_UNROLL
  for (int index = 0; index < slice_depth; ++index, at += line.byte_stride) {
    values[index] = index < left ? load_and_prefetch_line(reinterpret_cast<const float*>(at)) : 0;
  }
}

/// A thread's line among its block's, and its first slice.
struct PackPlace {
  int line;
  int slice;
};

/// A warp takes all the lines if they are interleaved. Otherwise it takes 128 bytes from each of 8, which
/// will be neighbours in the panel.
TILEFLY_DEVICE_INLINE PackPlace place_of_thread(bool along_depth) {
  const int thread = fresh_thread_index(pack_threads);
  if (!along_depth) return {thread % pack_lines, thread / pack_lines};
  static_assert(pack_lines == 16, "two warps share the lines, the even and the odd ones");
  const int warp = thread / warp_threads;
  return {thread % 8 * 2 + warp % 2, warp / 2 * 4 + thread % warp_threads / 8};
}

/// Each cluster has pack_lines lines, and they go through all of a's panels, and then b's.
template <Packers Kind>
TILEFLY_DEVICE_INLINE unsigned pack_cluster() {
  return Kind == Packers::cluster ? cluster_index() : block_index();
}

/// Packs a thread's share of `source`, and stores the line's record. A line that is too long for the
/// cluster's registers takes several rounds, and all but the last are read twice.
template <int Held, Packers Kind>
TILEFLY_DEVICE_INLINE void pack_line(const SplitArguments& arguments, const SourceLine& source, bool negate,
                                     bool along_depth) {
  auto& shared = *reinterpret_cast<PackSharedMemory*>(shared_memory());
  start_reduction<Kind>(shared, arguments.pack_cluster_blocks);

  constexpr int slice_step = pack_threads / pack_lines;
  constexpr int block_slices = slice_step * Held;
  const int slices = arguments.steps * (step_depth / slice_depth);
  const int round_slices = arguments.pack_cluster_blocks * block_slices;
  Slice held[Held];
  const auto load_round = [&](int first) {
    TILEFLY_UNROLL
    for (int index = 0; index < Held; ++index) {
      load_slice(source, first + index * slice_step, held[index]);
    }
  };

  LineStatistics statistics{};
  int first = packer_rank<Kind>() * block_slices + place_of_thread(along_depth).slice;
  for (;; first += round_slices) {
    load_round(first);
    const unsigned largest_before = statistics.largest;
    TILEFLY_UNROLL
    for (const Slice& values : held) add_slice(values, statistics);
    if (statistics.largest >= float_infinity_bits)
      statistics.largest = larger(largest_before, largest_finite(held));
    if (first + round_slices >= slices) break;
  }

  // Found afresh, since the values need the registers until here.
  const PackPlace place = place_of_thread(along_depth);
  const LineRecord record =
      record_of(reduce_statistics<Kind>(shared, arguments.pack_cluster_blocks, place.line, statistics));
  const Int64 line = Int64{pack_cluster<Kind>()} * pack_lines + place.line;
  if (place.slice == 0 && packer_rank<Kind>() == 0) arguments.records[line] = record;
  char* const packed = arguments.a.panels + line / panel_lines * arguments.steps * SplitPanel::step_bytes +
                       position_in_panel(static_cast<int>(line % panel_lines)) * slice_line_bytes;
  LineScale scale = scale_for(record >> line_exponent_shift);
  if (negate) scale.first = -scale.first;
  while (true) {
    TILEFLY_UNROLL
    for (int index = 0; index < Held; ++index) {
      const int slice = first + index * slice_step;
      if (slice < slices) store_slice(held[index], scale, packed + Int64{slice} * SplitPanel::slice_bytes);
    }
    first -= round_slices;
    if (first < 0) return;
    load_round(first);
  }
}

template <class Value, int Held, Packers Kind>
TILEFLY_DEVICE_INLINE void pack_operands(const SplitArguments& arguments) {
  overlap_launches();
  if (is_zero(value_of<Value>(arguments.product.alpha))) return;
  if (block_index() == 0) {
    if (thread_index() == 0) *arguments.any_handed_over = 0;
    clear_counters(arguments.tail, pack_threads);
  }
  constexpr int parts = parts_of<Value>;
  constexpr unsigned clusters_per_panel = panel_lines / pack_lines;

  const unsigned cluster = pack_cluster<Kind>();
  const unsigned number = cluster / clusters_per_panel;
  const bool is_a = number < arguments.a_panels;
  const unsigned panel_count = is_a ? arguments.a.panel_count : arguments.b.panel_count;
  const unsigned panel = number - (is_a ? 0 : arguments.a_panels);
  const unsigned member = panel < panel_count ? 0 : panel / panel_count;
  const Product product = split_member<Value>(arguments, member);
  const Operand operand = is_a ? product.a : product.b;

  const bool along_depth = parts == 1 && runs_along_depth(operand);
  const int line_in_panel =
      static_cast<int>(cluster % clusters_per_panel) * pack_lines + place_of_thread(along_depth).line;
  const Int64 line = (Int64{panel - member * panel_count} * panel_lines + line_in_panel) / parts;
  const int part = line_in_panel % parts;
  const bool is_padding = line >= operand.lines;
  const Int64 start = (is_padding ? 0 : line) * operand.line_stride * parts + part;
  const SourceLine source{static_cast<const float*>(operand.data) + start,
                          operand.depth_stride * Int64{sizeof(Value)},
                          is_padding ? 0 : static_cast<int>(product.depth)};

  pack_line<Held, Kind>(arguments, source, operand.conjugate && part == 1, along_depth);
}

/// A multiprocessor's blocks together hold this many slices a thread, which is half of its registers.
inline constexpr int pack_resident_slices = 16;

#define TILEFLY_PACK(name, Value, held, kind)                                         \
  TILEFLY_KERNEL(name, SplitArguments, pack_threads, pack_resident_slices / (held)) { \
    pack_operands<Value, held, kind>(arguments);                                      \
  }

}  // namespace tilefly::kernels
