// Passes of butterflies over a bundle, and the two kernels that turn a single line into bundles.
#pragma once

#include "kernels/fft/butterfly.cuh"
#include "solvers/fft/cpu/simd/vectors.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {

enum class PassKind : std::uint8_t { from_packed, from_adjacent, to_packed, to_adjacent };

/// The loads, twiddles and stores of a pass, whatever its butterfly.
template <class Real, PassKind Kind>
struct PassAccess {
  using Value = Complex<Vector<Real>>;

  Factors<Real> factors;
  std::int64_t ahead;

  TILEFLY_INLINE Value read(const std::byte* from) const {
    if constexpr (Kind == PassKind::from_adjacent) {
      prefetch(from + ahead);
      const Value value = load_adjacent<Real>(from);
      return {value.re, value.im * factors.im};
    } else {
      return load_complex<Vector<Real>>(from);
    }
  }

  TILEFLY_INLINE void write(std::byte* to, Value value, const std::byte* twiddles, int index) const {
    if constexpr (Kind == PassKind::to_adjacent) {
      prefetch(to + ahead);
      store_adjacent<Real>(to, factors(value));
    } else if (Kind == PassKind::to_packed || index == 0) {
      store_complex(to, value);
    } else {
      store_complex(to, value * load_complex<Real>(twiddles + (index - 1) * bytes_of<Complex<Real>>));
    }
  }

  static constexpr std::int64_t twiddle_bytes =
      Kind == PassKind::from_packed || Kind == PassKind::from_adjacent ? bytes_of<Complex<Real>> : 0;
};

template <class Real, PassKind Kind, int Radix>
void unrolled_pass(const PassArguments& arguments) {
  PassArguments pass = arguments;
  const PassAccess<Real, Kind> access{Factors<Real>::of(pass.scale, pass.conjugate), pass.ahead};
  for (; pass.count > 0; --pass.count) {
    Complex<Vector<Real>> values[Radix];
    const std::byte* from = pass.in;
    TILEFLY_UNROLL
    for (int index = 0; index < Radix; ++index) {
      values[index] = access.read(from);
      advance(from, pass.in_leg);
    }
    kernels::butterfly(values);
    std::byte* to = pass.out;
    TILEFLY_UNROLL
    for (int index = 0; index < Radix; ++index) {
      access.write(to, values[index], pass.twiddles, index);
      advance(to, pass.out_leg);
    }
    pass.in += pass.in_step;
    pass.out += pass.out_step;
    pass.twiddles += (Radix - 1) * access.twiddle_bytes;
  }
}

/// Any odd radix, with the sums of kernels::prime_butterfly left as loops.
template <class Real, PassKind Kind>
void looped_pass(const PassArguments& arguments) {
  using Value = Complex<Vector<Real>>;
  PassArguments pass = arguments;
  const PassAccess<Real, Kind> access{Factors<Real>::of(pass.scale, pass.conjugate), pass.ahead};
  const int half = pass.radix / 2;
  Value sums[largest_looped_radix / 2 + 1];
  Value differences[largest_looped_radix / 2 + 1];
  for (; pass.count > 0; --pass.count) {
    const Value first = access.read(pass.in);
    Value total = first;
    for (int j = 1; j <= half; ++j) {
      const Value left = access.read(pass.in + j * pass.in_leg);
      const Value right = access.read(pass.in + (pass.radix - j) * pass.in_leg);
      sums[j] = left + right;
      differences[j] = left - right;
      total = total + sums[j];
    }
    access.write(pass.out, total, pass.twiddles, 0);
    for (int k = 1; k <= half; ++k) {
      Value even = first;
      Value odd{};
      for (int j = 1, power = k; j <= half; ++j, power += power + k < pass.radix ? k : k - pass.radix) {
        const Complex<Real> root = load_complex<Real>(pass.roots + power * bytes_of<Complex<Real>>);
        even = even + scaled(sums[j], root.re);
        odd = odd + scaled(differences[j], root.im);
      }
      access.write(pass.out + k * pass.out_leg, even + times_i(odd), pass.twiddles, k);
      const int mirror = pass.radix - k;
      access.write(pass.out + mirror * pass.out_leg, even - times_i(odd), pass.twiddles, mirror);
    }
    pass.in += pass.in_step;
    pass.out += pass.out_step;
    pass.twiddles += (pass.radix - 1) * access.twiddle_bytes;
  }
}

template <class Real, int Radix>
void contiguous_transform(const Lines& in, const Lines& out) {
  constexpr int lanes = lanes_of<Real>;
  const auto before = Factors<Real>::of(1, in.conjugate);
  const auto after = Factors<Real>::of(out.scale, out.conjugate);
  const std::byte* const from = in.data;
  std::byte* const to = out.data;
  const std::int64_t from_step = in.lane_step;
  const std::int64_t to_step = out.lane_step;
  Complex<Vector<Real>> values[Radix];
  Vector<Real> square[lanes];
  TILEFLY_UNROLL
  for (int first = 0; first < Radix; first += lanes / 2) {
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      square[lane] = load<Vector<Real>>(from + lane * from_step + first * bytes_of<Complex<Real>>);
    }
    transpose<Real>(square);
    TILEFLY_UNROLL
    for (int row = 0; row < lanes; row += 2)
      values[first + row / 2] = {square[row], square[row + 1] * before.im};
  }
  kernels::butterfly(values);
  TILEFLY_UNROLL
  for (int first = 0; first < Radix; first += lanes / 2) {
    TILEFLY_UNROLL
    for (int row = 0; row < lanes; row += 2) {
      const auto [re, im] = after(values[first + row / 2]);
      square[row] = re;
      square[row + 1] = im;
    }
    transpose<Real>(square);
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      store(to + lane * to_step + first * bytes_of<Complex<Real>>, square[lane]);
    }
  }
}

/// Stores a square whose lanes are columns as consecutive packed values whose lanes are rows.
template <class Real>
TILEFLY_INLINE void store_transposed(std::byte* to, const Complex<Vector<Real>>* rows) {
  constexpr int lanes = lanes_of<Real>;
  TILEFLY_UNROLL
  for (int part = 0; part < 2; ++part) {
    Vector<Real> square[lanes];
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      square[lane] = part == 0 ? rows[line_in_lane<Real>(lane)].re : rows[line_in_lane<Real>(lane)].im;
    }
    transpose<Real>(square);
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      store(to + (2 * line_in_lane<Real>(lane) + part) * bytes_of<Vector<Real>>, square[lane]);
    }
  }
}

template <class Real, int Radix>
void split(const SplitArguments& arguments) {
  using Value = Complex<Vector<Real>>;
  constexpr int lanes = lanes_of<Real>;
  SplitArguments pass = arguments;
  const PassAccess<Real, PassKind::from_adjacent> access{Factors<Real>::of(1, pass.conjugate), pass.ahead};
  for (std::int64_t next = 0; next < pass.columns; next += lanes) {
    const std::int64_t column = next + lanes <= pass.columns ? next : pass.columns - lanes;
    Value values[Radix];
    const std::byte* from = pass.in + column * bytes_of<Complex<Real>>;
    TILEFLY_UNROLL
    for (int row = 0; row < Radix; ++row) {
      values[row] = access.read(from);
      advance(from, pass.columns * bytes_of<Complex<Real>>);
    }
    kernels::butterfly(values);
    TILEFLY_UNROLL
    for (int row = 1; row < Radix; ++row) {
      values[row] = values[row] * load_complex<Vector<Real>>(pass.twiddles + (row - 1) * bytes_of<Value>);
    }
    TILEFLY_UNROLL
    for (int bundle = 0; bundle < Radix / lanes; ++bundle) {
      store_transposed<Real>(pass.out + bundle * pass.out_pitch + column * bytes_of<Value>,
                             values + bundle * lanes);
    }
    pass.twiddles += (Radix - 1) * bytes_of<Value>;
  }
}

template <class Real>
void twiddle_transpose(const TwiddleTransposeArguments& arguments) {
  using Value = Complex<Vector<Real>>;
  constexpr int lanes = lanes_of<Real>;
  TwiddleTransposeArguments pass = arguments;
  for (std::int64_t first = 0; first < pass.rows; first += lanes, pass.out += pass.out_pitch) {
    Value values[lanes];
    TILEFLY_UNROLL
    for (int line = 0; line < lanes; ++line) {
      const std::int64_t row = first + line < pass.rows ? first + line : pass.rows - 1;
      values[line] = load_complex<Vector<Real>>(pass.in + row * bytes_of<Value>) *
                     load_complex<Vector<Real>>(pass.lane_twiddles + row * bytes_of<Value>) *
                     load_complex<Real>(pass.bundle_twiddles + row * bytes_of<Complex<Real>>);
    }
    store_transposed<Real>(pass.out, values);
  }
}

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
