// The split product as a Format of the pipeline; split_layout.cuh has the idea. Most of it is the guard: sums
// that plain arithmetic would get noticeably better are computed again, one by one or by the next kernel.
#pragma once

#include "kernels/gemm/hopper.cuh"
#include "kernels/gemm/packed_words.cuh"
#include "kernels/gemm/pipeline.cuh"
#include "kernels/gemm/split_layout.cuh"
#include "kernels/gemm/update.cuh"
#include "kernels/gemm/warp_sum.cuh"

namespace tilefly::kernels {

// By position_in_panel, a thread has the sums of 2 neighbouring lines of a with a quarter of b's lines, which
// come in runs of 4. Here, sum number 2 column + row belongs to the thread's `row` and its `column`.
inline constexpr int column_run = 4;

/// The first of a thread's two lines of a, from its warpgroup's first.
TILEFLY_DEVICE_INLINE int first_row_line(int thread) {
  return static_cast<int>(static_cast<unsigned>(thread) / column_run * 2);
}

/// Which run of b's lines holds a thread's column. The lane of that number has the run's records.
TILEFLY_DEVICE_INLINE int lane_of_column(int thread, int column) {
  return column / column_run * column_run + (thread & (column_run - 1));
}

TILEFLY_DEVICE_INLINE int column_line(int thread, int column) {
  return lane_of_column(thread, column) * column_run + column % column_run;
}

/// Where the tensor cores' accumulator has that sum.
TILEFLY_DEVICE_INLINE constexpr int accumulator_index(int sum) {
  const int column = sum / 2;
  return column / column_run * 8 + column % 2 * 4 + sum % 2 * 2 + column / 2 % 2;
}

inline constexpr int thread_columns = panel_lines / column_run;

TILEFLY_DEVICE_INLINE void take_sums(const Accumulator& accumulated, Accumulator& sums) {
  TILEFLY_UNROLL
  for (int sum = 0; sum < 2 * thread_columns; ++sum) sums[sum] = accumulated[accumulator_index(sum)];
}

/// The records of a thread's rows, and its share of those of the tile's columns.
class TileRecords {
 public:
  TileRecords() = default;
  TILEFLY_DEVICE_INLINE TileRecords(const LineRecord* rows, const LineRecord* columns, int thread)
      : rows_(reinterpret_cast<const Records<2>*>(rows)[first_row_line(thread) / 2]),
        columns_(reinterpret_cast<const Records<column_run>*>(columns)[thread % warp_threads]) {}

  /// Whether any line that the warp works on has one of `flags`.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool warp_has(int flags) const {
    const auto& [first, second, third, fourth] = columns_.records;
    return lanes_where(((rows_.records[0] | rows_.records[1] | first | second | third | fourth) & flags) !=
                       0) != 0;
  }

  /// With `function` of each record in its place.
  template <class Function>
  [[nodiscard]] TILEFLY_DEVICE_INLINE TileRecords mapped(Function function) const {
    TileRecords other = *this;
    TILEFLY_UNROLL
    for (LineRecord& record : other.rows_.records) record = function(record);
    TILEFLY_UNROLL
    for (LineRecord& record : other.columns_.records) record = function(record);
    return other;
  }

  /// Calls visit(sum's index, row's record, column's record) for all the thread's sums, with the whole warp.
  template <class Visit>
  TILEFLY_DEVICE_INLINE void for_each_sum(int thread, Visit visit) const {
    TILEFLY_UNROLL
    for (int column = 0; column < thread_columns; ++column) {
      const LineRecord record =
          shuffle(columns_.records[column % column_run], lane_of_column(thread, column));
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

TILEFLY_DEVICE_INLINE int exponent_of(LineRecord row, LineRecord column) {
  return (row >> line_exponent_shift) + (column >> line_exponent_shift);
}

/// Whether plain arithmetic might do noticeably better on this scaled sum, which makes it suspect. Inf and
/// NaN come out right by themselves, unless an Inf meets a tiny entry that has become 0.
TILEFLY_DEVICE_INLINE bool is_suspect(float sum, LineRecord row, LineRecord column, float least_trusted) {
  const int either = row | column;
  const int both = row & column;
  const int octave =
      static_cast<int>((same_bits<unsigned>(sum) & float_magnitude_mask) >> float_fraction_bits) - float_bias;
  const bool rounds_integers = (both & line_is_wide_integers) != 0 ||
                               ((both & line_is_integers) != 0 && (either & line_is_huge_integers) != 0);
  const bool lost_integers =
      rounds_integers && (sum == 0 || octave + exponent_of(row, column) <= float_fraction_bits);
  const bool lost_tiny = (either & line_has_tiny_entry) != 0 && !(fabsf(sum) >= least_trusted);
  return (both & line_is_nonzero) != 0 && ((either & line_is_one_hot) != 0 || lost_integers || lost_tiny);
}

/// False only if none of the warp's sums is suspect, which is nearly always, and far quicker to tell.
TILEFLY_DEVICE_INLINE bool warp_may_have_suspects(const Accumulator& sums, const TileRecords& records,
                                                  float least_trusted) {
  if (records.warp_has(line_is_one_hot | line_is_wide_integers)) return true;
  if (!records.warp_has(line_has_tiny_entry)) return false;
  bool are_trusted = true;
  TILEFLY_UNROLL
  for (const float sum : sums) are_trusted &= fabsf(sum) >= least_trusted;
  return lanes_where(!are_trusted) != 0;
}

/// With no far exponent, each line's scale is a normal number, and neither product rounds.
TILEFLY_DEVICE_INLINE void unscale_near(Accumulator& sums, const TileRecords& records, int thread) {
  const auto scale_of = [](LineRecord record) {
    return same_bits<LineRecord>(power_of_two(record >> line_exponent_shift));
  };
  records.mapped(scale_of).for_each_sum(thread, [&](int sum, LineRecord row, LineRecord column) {
    sums[sum] = sums[sum] * same_bits<float>(column) * same_bits<float>(row);
  });
}

TILEFLY_DEVICE_INLINE void unscale(Accumulator& sums, const TileRecords& records, int thread) {
  if (records.warp_has(line_has_far_exponent)) {
    records.for_each_sum(thread, [&](int sum, LineRecord row, LineRecord column) {
      sums[sum] = ldexpf(sums[sum], exponent_of(row, column));
    });
  } else {
    unscale_near(sums, records, thread);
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
  static constexpr bool writes_c = Epilogue::is_plain || Epilogue::maps_in_place;

  /// `corner` is the warpgroup's first output.
  TILEFLY_DEVICE_INLINE ThreadOutputs(const Product& product, Corner corner, int thread,
                                      const Epilogue& epilogue)
      : product_(product), corner_(corner), thread_(thread), epilogue_(epilogue) {}

  [[nodiscard]] TILEFLY_DEVICE_INLINE Int64 row(int output) const {
    return corner_.row + (first_row_line(thread_) + output * sums_each % 2) / parts;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Int64 column(int output) const {
    return corner_.column + column_line(thread_, output * sums_each / 2) / parts;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE bool may_be_stored_twice() const {
    return writes_c && is_zero(value_of<Value>(product_.beta));
  }

  /// Those that lie within c.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Uint64 inside() const {
    const auto left = [](Int64 lines) { return static_cast<int>(lines < panel_lines ? lines : panel_lines); };
    const int rows = left(product_.a.lines - row(0));
    const int columns = left(product_.b.lines - column(0));
    const auto is_inside = [&](int output) {
      return rows_past_first(output) < rows && columns_past_first(output) < columns;
    };
    if (is_inside(count - 1)) return all;
    Uint64 outputs = 0;
    TILEFLY_UNROLL
    for (int output = 0; output < count; ++output) outputs |= Uint64{is_inside(output)} << output;
    return outputs;
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Output* first_place() const {
    return output_at<Output>(product_, row(0), column(0));
  }

  /// Whether store_pairs can take them all.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool has_aligned_pairs() const {
    return writes_c && reinterpret_cast<Uint64>(product_.c) % (2 * sizeof(float)) == 0 &&
           (parts == 2 || (product_.c_row_stride == 1 && product_.c_column_stride % 2 == 0));
  }

  TILEFLY_DEVICE_INLINE void store(const Accumulator& sums, Uint64 outputs) const {
    const auto wanted = [&](int output) { return (outputs >> output & 1) != 0; };
    const auto place = places(product_, first_place());
    Value values[count];
    take_values(sums, values);
    apply_factors(values, factors_of<Value>(product_), wanted, place, epilogue_);
    if (outputs != all || !has_aligned_pairs()) return store_results(values, wanted, place, epilogue_);
    store_pairs(values, place, epilogue_);
  }

  /// The same for all of them, in aligned pairs and with no beta. Only `product`'s strides count.
  TILEFLY_DEVICE_INLINE static void store_all(const Accumulator& sums, Value alpha, const Product& product,
                                              Output* first, const Epilogue& epilogue) {
    Value values[count];
    take_values(sums, values);
    TILEFLY_UNROLL
    for (Value& value : values) value = times_factor(value, alpha);
    store_pairs(values, places(product, first), epilogue);
  }

  /// The warp computes and stores the outputs that its threads name, one at a time.
  TILEFLY_DEVICE_INLINE void recompute(Uint64 left) const {
    const int lane = thread_ % warp_threads;
    for (unsigned lanes = lanes_where(left != 0); lanes != 0; lanes = lanes_where(left != 0)) {
      const int owner = lowest_bit(lanes);
      const int output = left != 0 ? lowest_bit(left) : 0;
      const Corner at{shuffle(row(output), owner), shuffle(column(output), owner)};
      const auto sum = plain_sum<Value>(product_, at.row, at.column, lane);
      if (lane == owner) {
        update_output(output_at<Output>(product_, at.row, at.column), sum, factors_of<Value>(product_),
                      epilogue_);
        left &= left - 1;
      }
    }
  }

 private:
  TILEFLY_DEVICE_INLINE static int rows_past_first(int output) { return output * sums_each % 2; }
  TILEFLY_DEVICE_INLINE static int columns_past_first(int output) {
    return column_line(0, output * sums_each / 2) / parts;
  }

  TILEFLY_DEVICE_INLINE static auto places(const Product& product, Output* first) {
    return [&product, first](int output) {
      return first + (rows_past_first(output) * product.c_row_stride +
                      columns_past_first(output) * product.c_column_stride);
    };
  }

  TILEFLY_DEVICE_INLINE static void take_values(const Accumulator& sums, Value (&values)[count]) {
    TILEFLY_UNROLL
    for (int output = 0; output < count; ++output) {
      const int first = output * sums_each;
      if constexpr (parts == 2) {
        values[output] = {sums[first] - sums[first + 3], sums[first + 1] + sums[first + 2]};
      } else {
        values[output] = sums[first];
      }
    }
  }

  /// The two floats that a thread has of each column are stored as one.
  template <class Place>
  TILEFLY_DEVICE_INLINE static void store_pairs(Value (&values)[count], Place place,
                                                const Epilogue& epilogue) {
    if constexpr (Epilogue::maps_in_place) {
      const Value terms[2]{epilogue.term_of_row(place(0)), epilogue.term_of_row(place(1))};
      TILEFLY_UNROLL
      for (int output = 0; output < count; ++output)
        values[output] = epilogue.mapped(values[output], terms[rows_past_first(output)], place(output));
    }
    TILEFLY_UNROLL
    for (int output = 0; output < count; output += 2 / parts) {
      if constexpr (parts == 2) {
        store_aligned(place(output), values[output]);
      } else {
        store_aligned(reinterpret_cast<Complex<float>*>(place(output)), {values[output], values[output + 1]});
      }
    }
  }

  const Product& product_;
  Corner corner_;
  int thread_;
  const Epilogue& epilogue_;
};

/// With more suspect outputs than this in one warp, the next kernel takes less time for the whole tile.
inline constexpr int most_recomputed = 8;

enum class TileState { stored, ordinary, handed_over };

/// Stores a warpgroup's outputs, given their scaled sums. It stores none if too many are suspect, nor those
/// of a warp that has nothing out of the ordinary.
template <class Outputs>
TILEFLY_DEVICE_INLINE TileState finish_tile(const Outputs& outputs, bool has_beta, Int64 depth,
                                            Accumulator& sums, const TileRecords& records,
                                            const Consumer& consumer) {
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
  // The next kernel computes a whole tile. Where it may overwrite the other warpgroup's half, the two need
  // not agree, and one's stores overlap the other's products.
  too_many = outputs.may_be_stored_twice()
                 ? any_of_threads<warpgroup_threads>(2 + consumer.warpgroup, too_many)
                 : any_of_threads<consumer_threads>(1, too_many);
  // The vote only shows the compiler that the branch is uniform.
  if (lanes_where(too_many) != 0) return TileState::handed_over;
  const bool is_ordinary = (inside & ~suspects) == Outputs::all && outputs.has_aligned_pairs() && !has_beta;
  if (lanes_where(!is_ordinary) == 0 && !records.warp_has(line_has_far_exponent)) return TileState::ordinary;
  unscale(sums, records, consumer.thread);
  outputs.store(sums, inside & ~suspects);
  outputs.recompute(suspects);
  return TileState::stored;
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

  /// The low half of an Inf is NaN, so the high halves alone decide a sum that is not finite.
  TILEFLY_DEVICE_INLINE static float combine(float promoted, float others) {
    return fabsf(promoted) < same_bits<float>(float_infinity_bits) ? promoted + others * (1 / split_low_scale)
                                                                   : promoted;
  }

  TILEFLY_DEVICE_INLINE static unsigned layers(const Arguments& arguments) {
    return is_zero(value_of<Value>(arguments.product.alpha)) ? 0
                                                             : static_cast<unsigned>(arguments.batch.length);
  }

  /// A thread's outputs of an ordinary tile, whose scaled sums are still in the accumulator.
  struct Unstored {
    Value* first;  ///< Null if there are none.
    TileRecords records;
    Value alpha;
  };

  template <class Epilogue>
  TILEFLY_DEVICE_INLINE static void store(const Arguments& arguments, const Unstored& unstored,
                                          const Consumer& consumer, const Accumulator& accumulated,
                                          const Epilogue& epilogue) {
    if constexpr (ThreadOutputs<Value, Epilogue>::writes_c) {
      if (lanes_where(unstored.first != nullptr) == 0) return;
      Accumulator sums;
      take_sums(accumulated, sums);
      unscale_near(sums, unstored.records, consumer.thread);
      ThreadOutputs<Value, Epilogue>::store_all(sums, unstored.alpha, arguments.product, unstored.first,
                                                epilogue);
    }
  }

  template <class MainLoop, class Epilogue>
  TILEFLY_DEVICE_INLINE static Unstored compute_tile(const Arguments& arguments, TileIndex tile,
                                                     const Consumer& consumer, MainLoop main_loop,
                                                     Accumulator& accumulated, const Epilogue& epilogue) {
    constexpr int parts = parts_of<Value>;
    const int own_lines = consumer.warpgroup * warpgroup_lines;
    const TileRecords records(
        arguments.records + panel_number(arguments.a, tile.member, tile.row) * panel_lines + own_lines,
        arguments.records +
            (arguments.a_panels + panel_number(arguments.b, tile.member, tile.column)) * panel_lines,
        consumer.thread);
    if (!main_loop()) return {};
    Accumulator sums;
    take_sums(accumulated, sums);

    const Product product = split_member<Value>(arguments, tile.member);
    const Corner corner{(Int64{tile.row} * panel_lines + own_lines) / parts,
                        Int64{tile.column} * panel_lines / parts};
    const ThreadOutputs<Value, Epilogue> outputs(product, corner, consumer.thread, epilogue);
    const Factors<Value> factors = factors_of<Value>(product);
    const TileState state =
        finish_tile(outputs, !is_zero(factors.beta), product.depth, sums, records, consumer);
    const bool is_stored = state != TileState::handed_over;
    if (consumer.thread == 0) {
      // Each warpgroup has half of the tile's flag.
      unsigned* const flag = arguments.handed_over +
                             (tile.member * arguments.b.panel_count + tile.column) * arguments.a.panel_count +
                             tile.row;
      reinterpret_cast<unsigned short*>(flag)[consumer.warpgroup] = is_stored ? 0 : 1;
      if (!is_stored) atomic_or(arguments.any_handed_over, 1);
    }
    if (state == TileState::ordinary) return {outputs.first_place(), records, factors.alpha};
    // Otherwise the paths above would have to keep these in registers.
    TILEFLY_UNROLL
    for (float& sum : accumulated) sum = 0;
    return {};
  }
};

}  // namespace tilefly::kernels
