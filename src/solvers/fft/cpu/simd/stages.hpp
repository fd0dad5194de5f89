// The stages of Stockham's algorithm that StageKernels describes.
#pragma once

#include "solvers/fft/cpu/simd/interleaved.hpp"
#include "solvers/fft/cpu/simd/steps.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {

template <class Real>
inline constexpr int values_of = lanes_of<Real> / 2;

/// Whether fewer than a vector's values are left. Saying that one is all spares the baseline dead code.
template <class Real>
TILEFLY_INLINE bool is_partial(std::int64_t values) {
  return values_of<Real> > 1 && values < values_of<Real>;
}

/// `left` values remain in each leg.
template <class Real, int Radix>
TILEFLY_INLINE void load_legs(Values<Real> (&values)[Radix], const std::byte* from, const Stage& stage,
                              std::int64_t left) {
  if (is_partial<Real>(left) && !stage.padded_in) {
    const FirstReals<Real> part(values_of<Real> == 2 ? 2 : 2 * left);
    TILEFLY_UNROLL
    for (int leg = 0; leg < Radix; ++leg, advance(from, stage.in_leg)) values[leg] = part.load(from);
  } else {
    TILEFLY_UNROLL
    for (int leg = 0; leg < Radix; ++leg, advance(from, stage.in_leg)) values[leg] = load<Values<Real>>(from);
  }
}

TILEFLY_INLINE void prefetch_legs(const std::byte* first, std::int64_t leg_bytes, int legs, Ends ends) {
  if (ends.ahead == 0) [[likely]]
    return;
  for (int leg = 0; leg < legs; ++leg) prefetch(first + leg * leg_bytes + ends.ahead);
}

template <class Real, int Radix>
TILEFLY_INLINE void finish(Values<Real> (&values)[Radix], Ends ends) {
  if (!ends.changes_output) return;
  const auto after = Factors<Real>::of(ends.scale, ends.conjugate_out);
  TILEFLY_UNROLL
  for (int leg = 0; leg < Radix; ++leg) values[leg] = scaled(values[leg], after);
}

/// `left` reals remain in the row, if any.
template <class Real>
TILEFLY_INLINE void store_within(std::byte* to, Values<Real> values, std::int64_t left) {
  if (left >= lanes_of<Real>) {
    store(to, values);
  } else if (left > 0) {
    FirstReals<Real>(left).store(to, values);
  }
}

template <class Real>
TILEFLY_INLINE void store_adjacent_within(std::byte* to, Complex<Vector<Real>> value, std::int64_t left) {
  const auto [lower, upper] = interleave<Real>(value);
  store_within<Real>(to, {lower}, left);
  store_within<Real>(to + TILEFLY_SIMD_BYTES, {upper}, left - lanes_of<Real>);
}

template <class Real>
TILEFLY_INLINE Values<Real> load_within(const std::byte* from, std::int64_t left) {
  if (left >= lanes_of<Real>) return load<Values<Real>>(from);
  return left > 0 ? FirstReals<Real>(left).load(from) : Values<Real>{};
}

template <class Real, int Radix>
void opening_stage(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  constexpr int count = values_of<Real>;
  constexpr int squares = (Radix + count - 1) / count;
  const Stage stage = arguments;
  for (std::int64_t left = stage.rows; left > 0; left -= count, in += TILEFLY_SIMD_BYTES) {
    Values<Real> values[Radix];
    load_legs(values, in, stage, left);
    prefetch_legs(in, stage.in_leg, Radix, ends);
    if (ends.conjugate_in) {
      TILEFLY_UNROLL
      for (int leg = 0; leg < Radix; ++leg) values[leg] = conjugate(values[leg]);
    }
    kernels::butterfly(values);
    finish(values, ends);
    Values<Real> rows[squares * count];
    TILEFLY_UNROLL
    for (int leg = 0; leg < squares * count; ++leg) rows[leg] = leg < Radix ? values[leg] : Values<Real>{};
    TILEFLY_UNROLL
    for (int square = 0; square < squares; ++square) transpose_values<Real>(rows + square * count);
    TILEFLY_UNROLL
    for (int row = 0; row < count; ++row, advance(out, stage.out_pitch)) {
      if (row == left) return;
      TILEFLY_UNROLL
      for (int square = 0; square < squares; ++square) {
        const int reals = 2 * (Radix - square * count);
        if (reals >= lanes_of<Real> || stage.padded_out) {
          store(out + square * TILEFLY_SIMD_BYTES, rows[square * count + row]);
        } else {
          FirstReals<Real>(reals).store(out + square * TILEFLY_SIMD_BYTES, rows[square * count + row]);
        }
      }
    }
  }
}

template <class Real, int Radix>
void twiddled_stage(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  const Stage stage = arguments;
  const std::int64_t out_leg = stage.width * bytes_of<Complex<Real>>;
  for (std::int64_t row = 0; row < stage.rows; ++row, in += stage.in_pitch, out += stage.out_pitch) {
    const std::byte* twiddles = stage.table;
    std::int64_t offset = 0;
    for (std::int64_t left = stage.width; left > 0; left -= values_of<Real>, offset += TILEFLY_SIMD_BYTES) {
      Values<Real> values[Radix];
      load_legs(values, in + offset, stage, left);
      TILEFLY_UNROLL
      for (int leg = 1; leg < Radix; ++leg, twiddles += 2 * TILEFLY_SIMD_BYTES) {
        values[leg] = twiddled(values[leg], load<Values<Real>>(twiddles),
                               load<Values<Real>>(twiddles + TILEFLY_SIMD_BYTES));
      }
      kernels::butterfly(values);
      finish(values, ends);
      std::byte* to = out + offset;
      prefetch_legs(to, out_leg, Radix, ends);
      if (is_partial<Real>(left)) {
        const FirstReals<Real> part(values_of<Real> == 2 ? 2 : 2 * left);
        TILEFLY_UNROLL
        for (int leg = 0; leg < Radix; ++leg, advance(to, out_leg)) part.store(to, values[leg]);
      } else {
        TILEFLY_UNROLL
        for (int leg = 0; leg < Radix; ++leg, advance(to, out_leg)) store(to, values[leg]);
      }
    }
  }
}

/// The sums of kernels::prime_butterfly for one column at a time, with an output in each lane.
template <class Real>
void summed_stage(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  using Packed = Complex<Vector<Real>>;
  const Stage stage = arguments;
  const std::int64_t half = stage.width / 2;
  const std::int64_t reals = stage.padded_out ? stage.out_pitch / bytes_of<Real> : 2 * stage.width;
  const auto before = Factors<Real>::of(1, ends.conjugate_in);
  const auto after = Factors<Real>::of(ends.scale, ends.conjugate_out);
  const auto read = [&](std::int64_t leg) {
    return scaled(load<Values<Real, 1>>(in + leg * stage.in_leg), before);
  };
  Values<Real, 1> sums[largest_looped_radix / 2];
  Values<Real, 1> differences[largest_looped_radix / 2];
  for (std::int64_t row = 0; row < stage.rows; ++row, in += bytes_of<Complex<Real>>, out += stage.out_pitch) {
    const Values<Real, 1> first = read(0);
    for (std::int64_t j = 0; j < half; ++j) {
      sums[j] = read(j + 1) + read(stage.width - 1 - j);
      differences[j] = read(j + 1) - read(stage.width - 1 - j);
    }
    const std::byte* roots = stage.table;
    for (std::int64_t done = 0; done < reals; done += 2 * lanes_of<Real>) {
      Packed even{first.parts[0] - Vector<Real>{}, first.parts[1] - Vector<Real>{}};
      Packed odd{};
      for (std::int64_t j = 0; j < half; ++j, roots += bytes_of<Packed>) {
        const Packed root = load_complex<Vector<Real>>(roots);
        even = even + Packed{root.re * sums[j].parts[0], root.re * sums[j].parts[1]};
        odd = odd + Packed{root.im * differences[j].parts[0], root.im * differences[j].parts[1]};
      }
      store_adjacent_within<Real>(out + done * bytes_of<Real>, after(even + times_i(odd)), reals - done);
    }
  }
}

/// What the value in the middle of an even line adds to real sums: it is real, and has no partner. It takes
/// its roots from `roots`.
template <class Real>
TILEFLY_INLINE Vector<Real> middle_term(const Stage& stage, const std::byte* in, std::int64_t step,
                                        const std::byte*& roots) {
  if (stage.width % 2 == 1) return Vector<Real>{};
  const auto signs = load<Vector<Real>>(roots);
  roots += bytes_of<Complex<Vector<Real>>>;
  return signs * load<Real>(in + stage.width / 2 * step);
}

/// The sums of summed_stage for one line of reals, whose sums and differences are real.
template <class Real>
void summed_to_complex(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  using Packed = Complex<Vector<Real>>;
  const Stage stage = arguments;
  const auto after = Factors<Real>::of(ends.scale, ends.conjugate_out);
  const std::int64_t reals = 2 * (stage.width / 2 + 1);
  Packed results[most_summed_reals / 2 / lanes_of<Real> + 1];
  const std::byte* roots = stage.table;
  for (std::int64_t index = 0; 2 * index * lanes_of<Real> < reals; ++index) {
    Packed sum{load<Real>(in) - Vector<Real>{}, {}};
    for (std::int64_t j = 1; 2 * j < stage.width; ++j, roots += bytes_of<Packed>) {
      const Packed root = load_complex<Vector<Real>>(roots);
      const Real left = load<Real>(in + j * bytes_of<Real>);
      const Real right = load<Real>(in + (stage.width - j) * bytes_of<Real>);
      sum = sum + Packed{root.re * (left + right), root.im * (left - right)};
    }
    sum.re += middle_term<Real>(stage, in, bytes_of<Real>, roots);
    results[index] = sum;
  }
  for (std::int64_t index = 0; 2 * index * lanes_of<Real> < reals; ++index)
    store_adjacent_within<Real>(out + index * bytes_of<Packed>, after(results[index]),
                                reals - 2 * index * lanes_of<Real>);
}

/// And for one half spectrum, with each value standing for its conjugate too.
template <class Real>
void summed_to_reals(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  using Packed = Complex<Vector<Real>>;
  const Stage stage = arguments;
  const auto twice = Factors<Real>::of(2, ends.conjugate_in);
  Vector<Real> results[most_summed_reals / lanes_of<Real> + 1];
  const std::byte* roots = stage.table;
  for (std::int64_t index = 0; index * lanes_of<Real> < stage.width; ++index) {
    Packed sum{};
    for (std::int64_t j = 1; 2 * j < stage.width; ++j, roots += bytes_of<Packed>) {
      const Packed root = load_complex<Vector<Real>>(roots);
      const Complex<Real> value = load_complex<Real>(in + j * bytes_of<Complex<Real>>);
      sum = sum + Packed{root.re * value.re, root.im * value.im};
    }
    const Vector<Real> unpaired =
        load<Real>(in) + middle_term<Real>(stage, in, bytes_of<Complex<Real>>, roots);
    results[index] = (unpaired + sum.re * twice.re - sum.im * twice.im) * static_cast<Real>(ends.scale);
  }
  for (std::int64_t index = 0; index * lanes_of<Real> < stage.width; ++index) {
    store_within<Real>(out + index * TILEFLY_SIMD_BYTES,
                       {shuffle<FromLanes<Real>>(results[index], results[index])},
                       stage.width - index * lanes_of<Real>);
  }
}

template <class Real, bool ToComplex>
[[gnu::flatten]] void untangling_stage(const Stage& arguments, const std::byte* in, std::byte* out,
                                       Ends ends) {
  using One = Values<Real, 1>;
  const Stage stage = arguments;
  const std::int64_t half = stage.width;
  const Untangling<Real> untangling{
      .factors = stage.table,
      .half = half,
      .before = Factors<Real>::of(1, ends.conjugate_in),
      .after = Factors<Real>::of(ToComplex ? ends.scale / 2 : 1, ends.conjugate_out),
      .upcoming = ends.ahead == 0 ? nullptr : (ToComplex ? out : in) + ends.ahead};
  const auto for_rows = [&](const auto& work) {
    for (std::int64_t row = 0; row < stage.rows; ++row) {
      const std::int64_t mirror = stage.mirrors[row];
      work(in + row * stage.in_pitch, in + mirror * stage.in_pitch, out + row * stage.out_pitch,
           out + mirror * stage.out_pitch);
    }
  };
  const std::int64_t end = half * bytes_of<One>;
  const One factor = load<One>(stage.table);
  for_rows([&](const std::byte* left, const std::byte* right, std::byte* to_left, std::byte* to_right) {
    if constexpr (ToComplex) {
      const auto [first, last] = untangling.pair(load<One>(left), load<One>(right), factor);
      store(to_left, first);
      store(to_right + end, last);
    } else {
      // Only the Hermitian part of the first and last columns counts. What is ignored may be NaN.
      const auto hermitian = [&](const std::byte* own, const std::byte* other) {
        return left == right ? One{{load<Real>(own), 0}}
                             : scaled(load<One>(own) + conjugate(load<One>(other)), Real{0.5});
      };
      store(to_left,
            untangling.pair(hermitian(left, right), hermitian(right + end, left + end), factor).first);
    }
  });
  untangling.template range<AlongLine<Real>>(for_rows, 1, half / 2 + 1);
}

template <class Real>
void widening_stage(const Stage& stage, const std::byte* in, std::byte* out, Ends /*ends*/) {
  constexpr int lanes = lanes_of<Real>;
  const Vector<Real> zeros{};
  for (std::int64_t left = stage.rows * stage.width; left > 0; left -= lanes) {
    const Vector<Real> reals = load_within<Real>(in, left).parts;
    store(out, shuffle<Zip<1, lanes, 0>>(reals, zeros));
    store(out + TILEFLY_SIMD_BYTES, shuffle<Zip<1, lanes, 1>>(reals, zeros));
    in += TILEFLY_SIMD_BYTES;
    out += 2 * TILEFLY_SIMD_BYTES;
  }
}

template <class Real>
void narrowing_stage(const Stage& stage, const std::byte* in, std::byte* out, Ends ends) {
  constexpr int lanes = lanes_of<Real>;
  for (std::int64_t left = stage.rows * stage.width; left > 0; left -= lanes) {
    const Vector<Real> reals =
        shuffle<Unzip<lanes, 0>>(load_within<Real>(in, 2 * left).parts,
                                 load_within<Real>(in + TILEFLY_SIMD_BYTES, 2 * left - lanes).parts);
    store_within<Real>(out, {reals * static_cast<Real>(ends.scale)}, left);
    in += 2 * TILEFLY_SIMD_BYTES;
    out += TILEFLY_SIMD_BYTES;
  }
}

template <class Real>
void cropping_stage(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  const Stage stage = arguments;
  const auto after = Factors<Real>::of(ends.scale, ends.conjugate_out);
  const std::int64_t reals = stage.out_pitch / bytes_of<Real>;
  for (std::int64_t row = 0; row < stage.rows; ++row, in += stage.in_pitch, out += stage.out_pitch) {
    for (std::int64_t done = 0; done < reals; done += lanes_of<Real>) {
      const Values<Real> values = load_within<Real>(in + done * bytes_of<Real>, reals - done);
      store_within<Real>(out + done * bytes_of<Real>, scaled(values, after), reals - done);
    }
  }
}

/// A value and its conjugate at the mirrored index add up to twice the real part of the first one's term.
template <class Real>
void extending_stage(const Stage& arguments, const std::byte* in, std::byte* out, Ends ends) {
  const Stage stage = arguments;
  const auto before = Factors<Real>::of(2, ends.conjugate_in);
  const std::int64_t reals = stage.in_pitch / bytes_of<Real>;
  for (std::int64_t row = 0; row < stage.rows; ++row, in += stage.in_pitch, out += stage.out_pitch) {
    Values<Real> first = load_within<Real>(in, reals);
    first.parts[0] /= 2;
    // The imaginary part of the sum is ignored, and may be NaN.
    first.parts[1] = row == 0 ? 0 : first.parts[1] / 2;
    store(out, scaled(first, before));
    for (std::int64_t done = lanes_of<Real>; done < 2 * stage.width; done += lanes_of<Real>) {
      store(out + done * bytes_of<Real>,
            scaled(load_within<Real>(in + done * bytes_of<Real>, reals - done), before));
    }
  }
}

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
