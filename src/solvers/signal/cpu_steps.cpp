// The steps of kernels/signal on the CPU. This is compiled once for each instruction set.
// The compiler vectorises the plain loops.
#include "solvers/signal/cpu_steps.hpp"

#include "cpu/vectors.hpp"
#include "kernels/signal/rows.cuh"

// An index's load and store may meet, but never another index's.
#ifdef __clang__
#define TILEFLY_INDEPENDENT
#else
#define TILEFLY_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace tilefly::signal::TILEFLY_SIMD {
namespace {

using namespace cpu::TILEFLY_SIMD;
using namespace kernels::signal;
using kernels::Int64;
using kernels::take_index;
using kernels::outliers::Key;

struct PieceWalk {
  Int64 first;
  Int64 limit;

  template <class Load, class Store>
  void each(Int64 begin, Int64 end, Load load, Store store) const {
    end = least(end, limit);
    TILEFLY_INDEPENDENT
    for (Int64 index = most(begin, first); index < end; ++index) store(index, load(index));
  }

  template <class Load, class Terms, class Store>
  void sums(Int64 begin, Int64 end, Load load, Terms terms, Store store) const {
    // So many partial sums stay in L1.
    constexpr Int64 at_once = 512;
    decltype(load(first)) values[at_once];
    for (Int64 start = most(begin, first); start < least(end, limit); start += at_once) {
      const Int64 stop = least(end, start + at_once);
      const auto held = [&](Int64 index) -> auto& { return values[index - start]; };
      const auto keep = [&](Int64 index, auto value) { put(held(index), value); };
      each(start, stop, load, keep);
      terms([&](Int64 until, auto term) {
        each(start, least(stop, until), [&](Int64 index) { return held(index) + term(index); }, keep);
      });
      each(start, stop, held, store);
    }
  }

  /// The CPU screens whole segments afterwards.
  template <class Real, class Load, class Store>
  void screened(const kernels::outliers::Screen& /*screen*/, Int64 begin, Int64 end, Load load,
                Store store) const {
    each(begin, end, load, store);
  }

  static float root(float value) { return __builtin_sqrtf(value); }
  static double root(double value) { return __builtin_sqrt(value); }
};

struct SwapParts {
  static consteval int source(int lane, int /*lanes*/) { return lane ^ 1; }
};

/// The even lanes of the left, and the odd lanes of the right.
struct Alternate {
  static consteval int source(int lane, int lanes) { return lane % 2 * lanes + lane; }
};

/// `Count` vectors of results from `index` on, which stay in registers. Complex values keep their parts side
/// by side, and have a sum for each part of the taps.
template <int Count, class Real, class Value>
void sum_vectors(const FilterArguments& arguments, const Operands<Value>& at, Int64 index) {
  constexpr int parts = sizeof(Value) > sizeof(Real) ? 2 : 1;
  Vector<Real> sums[Count][parts] = {};
  for_each_tap(arguments, at.filter, [&](Value tap, Int64 distance) {
    const auto* const from = reinterpret_cast<const std::byte*>(at.segment + (index - distance));
    TILEFLY_UNROLL
    for (int vector = 0; vector < Count; ++vector) {
      const auto values = load<Vector<Real>>(from + vector * TILEFLY_SIMD_BYTES);
      if constexpr (parts == 1) {
        sums[vector][0] += values * tap;
      } else {
        sums[vector][0] += values * tap.re;
        sums[vector][1] += values * tap.im;
      }
    }
  });
  TILEFLY_UNROLL
  for (int vector = 0; vector < Count; ++vector) {
    Vector<Real> result = sums[vector][0];
    if constexpr (parts == 2) {
      const Vector<Real> swapped = shuffle<SwapParts>(sums[vector][1], sums[vector][1]);
      result = shuffle<Alternate>(result - swapped, result + swapped);
    }
    store(reinterpret_cast<std::byte*>(at.out + index) + vector * TILEFLY_SIMD_BYTES, result);
  }
}

template <class Real, class Value>
void sum_taps(const FilterArguments& arguments, Int64 row, PieceWalk walk) {
  constexpr Int64 lanes = TILEFLY_SIMD_BYTES / sizeof(Value);
  // Eight sums cover the latency of two multipliers.
  constexpr int most_vectors = 8 * sizeof(Real) / sizeof(Value);
  const Operands<Value> at = operands_of_sums<Value>(arguments, row);
  // The last vectors overlap those before them.
  const auto cover = [&]<int Count>() {
    if (walk.limit - walk.first < Count * lanes) return false;
    for (Int64 index = walk.first; index < walk.limit; index += Count * lanes)
      sum_vectors<Count, Real>(arguments, at, least(index, walk.limit - Count * lanes));
    return true;
  };
  if (cover.template operator()<most_vectors>() || cover.template operator()<most_vectors / 2>() ||
      cover.template operator()<1>())
    return;
  for (Int64 index = walk.first; index < walk.limit; ++index) {
    Value sum{};
    for_each_tap(arguments, at.filter,
                 [&](Value tap, Int64 distance) { sum = sum + at.segment[index - distance].value * tap; });
    at.out[index].value = sum;
  }
}

/// Threads share the result, and seldom have anything to add to it.
template <class IsBetter>
void improve(Key& shared, Key key, IsBetter is_better) {
  for (Key known = __atomic_load_n(&shared, __ATOMIC_RELAXED); is_better(key, known);) {
    if (__atomic_compare_exchange_n(&shared, &known, key, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
  }
}

using Keys [[gnu::vector_size(TILEFLY_SIMD_BYTES)]] = Key;
constexpr int key_lanes = TILEFLY_SIMD_BYTES / sizeof(Key);

/// The keys of a vector of values, with zeros between those of doubles.
template <class Real>
Keys keys_at(const Real* values) {
  const auto words = load<Keys>(reinterpret_cast<const std::byte*>(values));
  // Only a one's leading word is not 0.
  const auto is_leading = __builtin_bit_cast(Keys, Vector<Real>{} + 1) != 0;
  return is_leading ? words + words : Keys{};
}

/// Of values that are not 0.
struct Tally {
  unsigned nonzero = 0;
  unsigned small = 0;
};

/// Of a vector from every `spacing` values, and of those after the last whole one.
template <class Real>
Tally tally_of(const Real* values, Int64 index, Int64 end, Int64 spacing, Key small) {
  Keys nonzero_counts{};
  Keys small_counts{};
  for (; index + lanes_of<Real> <= end; index += spacing) {
    const Keys keys = keys_at(values + index);
    nonzero_counts = keys != 0 ? nonzero_counts + 1 : nonzero_counts;
    small_counts = keys - 1 < small ? small_counts + 1 : small_counts;
  }
  Tally tally;
  for (int lane = 0; lane < key_lanes; ++lane) {
    tally.nonzero += nonzero_counts[lane];
    tally.small += small_counts[lane];
  }
  for (; index < end; ++index) tally.small += kernels::outliers::key_of(values[index]) - 1 < small ? 1 : 0;
  return tally;
}

/// A quick look, after which few buffers without outliers need a closer one.
template <class Real>
void measure(const MeasureArguments& arguments, Int64 /*row*/, PieceWalk walk) {
  using Bits = kernels::outliers::KeyLayout<Real>;
  constexpr Int64 lanes = lanes_of<Real>;
  constexpr Int64 block = 16384 / sizeof(Real);  // Its second reading is from L1.
  constexpr Key far = static_cast<Key>((kernels::outliers::swamping_gap + 1) * Bits::band_octaves - 1)
                      << Bits::exponent_shift;
  // Filters that are worth a transform span more samples than this, so a reading of every so many meets any
  // stretch that could be swamped. Random values lie far under their peak a few times in a hundred thousand.
  constexpr Int64 spacing = 64;
  constexpr unsigned several = 2;
  // With fewer values that are not 0, the block is short or sparse, and all of it is read.
  constexpr unsigned enough = 32;
  const auto* const values = static_cast<const Real*>(arguments.values);
  for (Int64 first = walk.first; first < walk.limit; first += block) {
    const Int64 end = least(first + block, walk.limit);
    Keys peaks[2] = {};
    Int64 index = first;
    for (; index + 2 * lanes <= end; index += 2 * lanes) {
      TILEFLY_UNROLL
      for (int half = 0; half < 2; ++half) {
        const Keys keys = keys_at(values + index + half * lanes);
        peaks[half] = keys > peaks[half] ? keys : peaks[half];
      }
    }
    const Keys both = peaks[0] > peaks[1] ? peaks[0] : peaks[1];
    Key peak = 0;
    for (int lane = 0; lane < key_lanes; ++lane) peak = most<Key>(peak, both[lane]);
    for (; index < end; ++index) peak = most(peak, kernels::outliers::key_of(values[index]));
    if (peak == 0) continue;

    const Key small = most(peak, far) - far;
    Tally tally = tally_of(values, first, end, spacing, small);
    const bool reads_all = tally.nonzero < enough;
    if (reads_all) tally = tally_of(values, first, end, lanes, small);
    improve(arguments.peaks->highest, peak, [](Key key, Key known) { return key > known; });
    improve(arguments.peaks->lowest, tally.small < (reads_all ? 1 : several) ? peak : 1,
            [](Key key, Key known) { return key < known; });
  }
}

template <class Arguments, void (*RowKernel)(const Arguments&, Int64, PieceWalk)>
[[gnu::flatten]] void run_pieces(const void* bytes, std::int64_t begin, std::int64_t end) {
  const Arguments& arguments = *static_cast<const Arguments*>(bytes);
  for (Int64 number = begin; number < end; ++number) {
    Int64 row = number;
    const Int64 first =
        arguments.rows.pieces == 1 ? 0 : take_index(row, arguments.rows.pieces) * signal_piece;
    RowKernel(arguments, row, {first, least(first + signal_piece, arguments.rows.length)});
  }
}

#define TILEFLY_STEP(name, Real, Arguments, ...) {#name, run_pieces<Arguments, __VA_ARGS__>},
constexpr SignalStep all_steps[] = {
    TILEFLY_SIGNAL_STEPS(TILEFLY_STEP){"measure_f32", run_pieces<MeasureArguments, measure<float>>},
    {"measure_f64", run_pieces<MeasureArguments, measure<double>>},
    {nullptr, nullptr}};

}  // namespace

constinit const SignalStep* const signal_steps = all_steps;

}  // namespace tilefly::signal::TILEFLY_SIMD
