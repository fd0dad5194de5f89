// The split product as a Format of the pipeline; split_layout.cuh has the idea. Most of it is the guard: sums
// that plain arithmetic would get noticeably better are computed again in plain arithmetic.
#pragma once

#include "kernels/gemm/hopper.cuh"
#include "kernels/gemm/pipeline.cuh"
#include "kernels/gemm/plain_tile.cuh"
#include "kernels/gemm/split_layout.cuh"
#include "kernels/gemm/warp_sum.cuh"

namespace tilefly::kernels {

static_assert(plain_threads == warpgroup_threads,
              "a warpgroup computes its part of a tile plainly on its own");
static_assert(plain_shape(sizeof(Complex<float>)).shared_bytes <= SplitLayout::scratch_bytes,
              "complex and real tiles use the same shared memory");

inline constexpr int thread_columns = panel_lines / column_run;

/// The records of a thread's rows, and its share of those of the tile's columns.
class TileRecords {
 public:
  TILEFLY_DEVICE_INLINE TileRecords(const LineRecord* rows, const LineRecord* columns, int thread)
      : rows_(reinterpret_cast<const Records<2>*>(rows)[first_row_line(thread) / 2]),
        columns_(reinterpret_cast<const Records<column_run>*>(columns)[thread % warp_threads]) {}

  /// Whether any line that the warp works on has one of `flags`.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool warp_has(int flags) const {
    const auto& [first, second, third, fourth] = columns_.records;
    return lanes_where(((rows_.records[0] | rows_.records[1] | first | second | third | fourth) & flags) !=
                       0) != 0;
  }

  /// Calls visit(sum's index, row's record, column's record) for all the thread's sums, with the whole warp.
  template <class Visit>
  TILEFLY_DEVICE_INLINE void for_each_sum(int thread, Visit visit) const {
    TILEFLY_UNROLL
    for (int column = 0; column < thread_columns; ++column) {
      const LineRecord record =
          shuffle(columns_.records[column % column_run], column_line(thread, column) / column_run);
      visit(2 * column, rows_.records[0], record);
      visit(2 * column + 1, rows_.records[1], record);
    }
  }

 private:
  template <int Count>
  struct alignas(Count * sizeof(LineRecord)) Records {
    LineRecord records[Count];
  };

  Records<2> rows_;
  Records<column_run> columns_;
};

/// Tiny entries lose up to about 2^-21 a term. That is a few roundings of a scaled sum of this much a term.
inline constexpr float least_trusted_term = 4;

/// Whether plain arithmetic might do noticeably better on this scaled sum, which makes it suspect.
TILEFLY_DEVICE_INLINE bool is_suspect(float sum, LineRecord row, LineRecord column, float least_trusted) {
  const int either = row | column;
  const int both = row & column;
  const bool lost_integers = (both & line_is_wide_integers) != 0 ||
                             ((both & line_is_integers) != 0 && (either & line_is_huge_integers) != 0);
  const bool lost_tiny = (either & line_has_tiny_entry) != 0 && fabsf(sum) < least_trusted;
  return (either & line_is_not_finite) != 0 ||
         ((both & line_is_nonzero) != 0 && (lost_integers || lost_tiny));
}

/// False only if none of the warp's sums is suspect, which is nearly always, and far quicker to tell.
TILEFLY_DEVICE_INLINE bool warp_may_have_suspects(const Accumulator& sums, const TileRecords& records,
                                                  float least_trusted) {
  if (records.warp_has(line_is_not_finite | line_is_wide_integers)) return true;
  if (!records.warp_has(line_has_tiny_entry)) return false;
  float least = least_trusted;
  TILEFLY_UNROLL
  for (const float sum : sums) least = fminf(least, fabsf(sum));
  return lanes_where(least < least_trusted) != 0;
}

TILEFLY_DEVICE_INLINE void unscale(Accumulator& sums, const TileRecords& records, int thread) {
  const auto exponent = [](LineRecord row, LineRecord column) {
    return (row >> line_exponent_shift) + (column >> line_exponent_shift);
  };
  if (records.warp_has(line_has_far_exponent)) {
    records.for_each_sum(thread, [&](int sum, LineRecord row, LineRecord column) {
      sums[sum] = ldexpf(sums[sum], exponent(row, column));
    });
  } else {
    records.for_each_sum(thread, [&](int sum, LineRecord row, LineRecord column) {
      sums[sum] *= power_of_two(exponent(row, column));
    });
  }
}

/// One sum in plain arithmetic, by a whole warp.
template <class Value>
TILEFLY_DEVICE_INLINE Value plain_sum(const Product& product, Int64 row, Int64 column, int lane) {
  constexpr int loads_in_flight = 16;  // The warp is alone with the memory's latency.
  const auto element = [&](const Operand& operand, Int64 line, Int64 depth) {
    const auto* const data = static_cast<const Value*>(operand.data);
    return depth < product.depth ? data[line * operand.line_stride + depth * operand.depth_stride] : Value{};
  };
  Value sum{};
  for (Int64 first = lane; first < product.depth; first += Int64{loads_in_flight} * warp_threads) {
    Value left[loads_in_flight];
    Value right[loads_in_flight];
    TILEFLY_UNROLL
    for (int load = 0; load < loads_in_flight; ++load) {
      left[load] = element(product.a, row, first + load * warp_threads);
      right[load] = element(product.b, column, first + load * warp_threads);
    }
    TILEFLY_UNROLL
    for (int load = 0; load < loads_in_flight; ++load) {
      add_product(sum, conjugate_if(product.a.conjugate, left[load]),
                  conjugate_if(product.b.conjugate, right[load]));
    }
  }
  return sum_over_lanes(sum);
}

/// The outputs that one thread of a warpgroup holds: one for each sum if real, one for every four if complex.
/// Sets of them are bit masks.
template <class Value, class Epilogue>
class ThreadOutputs {
  using Output = typename Epilogue::Output;

 public:
  static constexpr int parts = parts_of<Value>;
  static constexpr int sums_each = parts * parts;
  static constexpr int count = 2 * thread_columns / sums_each;
  static constexpr Uint64 all = ~Uint64{0} >> (64 - count);

  /// `corner` is the warpgroup's first output in a batch's `member`.
  TILEFLY_DEVICE_INLINE ThreadOutputs(const Product& product, unsigned member, Corner corner, int thread,
                                      const Epilogue& epilogue)
      : product_(product), member_(member), corner_(corner), thread_(thread), epilogue_(epilogue) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE Int64 row(int output) const {
    return corner_.row + (first_row_line(thread_) + output * sums_each % 2) / parts;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Int64 column(int output) const {
    return corner_.column + column_line(thread_, output * sums_each / 2) / parts;
  }

  /// Those that lie within c.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Uint64 inside() const {
    const auto is_inside = [&](int output) {
      return row(output) < product_.a.lines && column(output) < product_.b.lines;
    };
    if (is_inside(count - 1)) return all;
    Uint64 outputs = 0;
    TILEFLY_UNROLL
    for (int output = 0; output < count; ++output) outputs |= Uint64{is_inside(output)} << output;
    return outputs;
  }

  TILEFLY_DEVICE_INLINE void store(const Accumulator& sums, Uint64 outputs) const {
    Value values[count];
    TILEFLY_UNROLL
    for (int output = 0; output < count; ++output) {
      const int first = output * sums_each;
      if constexpr (parts == 2) {
        values[output] = {sums[first] - sums[first + 3], sums[first + 1] + sums[first + 2]};
      } else {
        values[output] = sums[first];
      }
    }
    const Int64 start = row(0) * product_.c_row_stride + column(0) * product_.c_column_stride;
    const auto wanted = [&](int output) { return (outputs >> output & 1) != 0; };
    const auto place = [&](int output) {
      return static_cast<Output*>(product_.c) +
             (start + output * sums_each % 2 * product_.c_row_stride +
              column_line(0, output * sums_each / 2) / parts * product_.c_column_stride);
    };
    apply_factors(values, factors_of<Value>(product_), wanted, place);
    apply_epilogue(
        values, wanted, [&](int output) { return OutputIndex{member_, row(output), column(output)}; },
        epilogue_);
    constexpr bool can_pair = sizeof(Output) == sizeof(Value);
    if (!can_pair || outputs != all || !has_aligned_pairs()) return store_results(values, wanted, place);
    if constexpr (can_pair) store_pairs(values, place);
  }

  /// The warp computes and stores the outputs that its threads name, one at a time.
  TILEFLY_DEVICE_INLINE void recompute(Uint64 left) const {
    const int lane = thread_ % warp_threads;
    for (unsigned lanes = lanes_where(left != 0); lanes != 0; lanes = lanes_where(left != 0)) {
      const int owner = lowest_bit(lanes);
      const int output = left != 0 ? lowest_bit(left) : 0;
      const OutputIndex at{member_, shuffle(row(output), owner), shuffle(column(output), owner)};
      const auto sum = plain_sum<Value>(product_, at.row, at.column, lane);
      if (lane == owner) {
        update_output(*output_at<Output>(product_, at.row, at.column), sum, factors_of<Value>(product_),
                      epilogue_, at);
        left &= left - 1;
      }
    }
  }

 private:
  template <class Place>
  TILEFLY_DEVICE_INLINE static void store_pairs(const Value (&values)[count], Place place) {
    TILEFLY_UNROLL
    for (int output = 0; output < count; output += 2 / parts) {
      if constexpr (parts == 2) {
        store_aligned(place(output), values[output]);
      } else {
        store_aligned(reinterpret_cast<Complex<float>*>(place(output)), {values[output], values[output + 1]});
      }
    }
  }

  /// Whether the two floats that a thread has of each column can be stored as one.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool has_aligned_pairs() const {
    return reinterpret_cast<Uint64>(product_.c) % (2 * sizeof(float)) == 0 &&
           (parts == 2 || (product_.c_row_stride == 1 && product_.c_column_stride % 2 == 0));
  }

  const Product& product_;
  unsigned member_;
  Corner corner_;
  int thread_;
  const Epilogue& epilogue_;
};

/// With more suspect outputs than this in one warp, a plain tile takes less time than one sum after another.
inline constexpr int most_recomputed = 32;

/// Stores a warpgroup's outputs, given their scaled sums. False if too many are suspect, and none was stored.
template <class Outputs>
TILEFLY_DEVICE_INLINE bool finish_tile(const Outputs& outputs, Int64 depth, Accumulator& sums,
                                       const TileRecords& records, const Consumer& consumer) {
  const Uint64 inside = outputs.inside();
  Uint64 suspects = 0;
  bool too_many = false;
  const float least_trusted = least_trusted_term * static_cast<float>(depth);
  if (warp_may_have_suspects(sums, records, least_trusted)) {
    records.for_each_sum(consumer.thread, [&](int sum, LineRecord row, LineRecord column) {
      suspects |= Uint64{is_suspect(sums[sum], row, column, least_trusted)} << (sum / Outputs::sums_each);
    });
    suspects &= inside;
    too_many = sum_over_lanes(count_bits(suspects)) > most_recomputed;
  }
  // The vote only shows the compiler that the branch is uniform.
  if (lanes_where(any_in_warpgroup(consumer.warpgroup, too_many)) != 0) return false;
  unscale(sums, records, consumer.thread);
  outputs.store(sums, inside & ~suspects);
  outputs.recompute(suspects);
  return true;
}

/// `Value` is float or Complex<float>.
template <class Value>
struct SplitFormat {
  using Layout = SplitLayout;
  using Arguments = SplitArguments;
  using Accumulator = kernels::Accumulator;

  static constexpr bool promotes = true;

  template <class Mma>
  TILEFLY_DEVICE_INLINE static void for_each_term(Mma mma) {
    mma(high_plane, low_plane);
    mma(low_plane, high_plane);
  }

  TILEFLY_DEVICE_INLINE static float combine(float promoted, float others) {
    return promoted + others * (1 / split_low_scale);
  }

  /// The vote only shows the compiler that the answer is uniform.
  TILEFLY_DEVICE_INLINE static bool is_packed(const Arguments& arguments) {
    return lanes_where(is_zero(value_of<Value>(arguments.product.alpha))) == 0;
  }

  template <class MainLoop, class Epilogue>
  TILEFLY_DEVICE_INLINE static void compute_tile(const Arguments& arguments, bool packed, Tile tile,
                                                 const Consumer& consumer, MainLoop main_loop,
                                                 const Epilogue& epilogue) {
    constexpr int parts = parts_of<Value>;
    const int own_lines = consumer.warpgroup * warpgroup_lines;
    const Corner corner{(Int64{tile.row} * panel_lines + own_lines) / parts,
                        Int64{tile.column} * panel_lines / parts};
    const auto member = [&] {
      return split_member<Value, typename Epilogue::Output>(arguments, tile.member);
    };
    if (packed) {
      const TileRecords records(
          arguments.a.records + panel_number(arguments.a, tile.member, tile.row) * panel_lines + own_lines,
          arguments.b.records + panel_number(arguments.b, tile.member, tile.column) * panel_lines,
          consumer.thread);
      Accumulator sums;
      main_loop(sums);
      const Product product = member();
      const ThreadOutputs<Value, Epilogue> outputs(product, tile.member, corner, consumer.thread, epilogue);
      if (finish_tile(outputs, product.depth, sums, records, consumer)) return;
    }
    multiply_plain_tile<Value>(
        member(), tile.member, corner, consumer.thread, consumer.scratch,
        [&] { any_in_warpgroup(consumer.warpgroup, false); }, epilogue);
  }
};

}  // namespace tilefly::kernels
