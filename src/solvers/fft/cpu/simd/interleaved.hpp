// Vectors of complex values as they lie in memory, each real part beside its imaginary part. They hold half
// as many values as a pair of packed vectors, so a short line still fills them, and loads need no shuffle.
// They are a kind of kernels::Complex, and so share its butterflies.
#pragma once

#if defined(__AVX__)
#include <immintrin.h>
#endif

#include "kernels/fft/butterfly.cuh"
#include "solvers/fft/cpu/simd/vectors.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {

/// Complex<Interleaved<Real, Count>> holds Count values.
template <class Real, int Count = lanes_of<Real> / 2>
struct Interleaved {
  using Parts [[gnu::vector_size(2 * Count * sizeof(Real))]] = Real;
};

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD

template <class Real, int Count>
struct tilefly::kernels::Complex<tilefly::cpu_fft::TILEFLY_SIMD::Interleaved<Real, Count>> {
  typename cpu_fft::TILEFLY_SIMD::Interleaved<Real, Count>::Parts parts;
};

template <class Real, int Count>
struct tilefly::kernels::LaneOf<tilefly::cpu_fft::TILEFLY_SIMD::Interleaved<Real, Count>> {
  using Type = Real;
};

namespace tilefly::cpu_fft::TILEFLY_SIMD {

/// By default, a whole vector of them.
template <class Real, int Count = lanes_of<Real> / 2>
using Values = Complex<Interleaved<Real, Count>>;

struct SwapParts {
  static consteval int source(int lane, int /*lanes*/) { return lane ^ 1; }
};

/// The real (0) or imaginary (1) part of each value, twice.
template <int Part>
struct RepeatPart {
  static consteval int source(int lane, int /*lanes*/) { return lane / 2 * 2 + Part; }
};

/// The real parts of left, and the imaginary parts of right.
struct BlendParts {
  static consteval int source(int lane, int lanes) { return lane % 2 * lanes + lane; }
};

struct ReverseValues {
  static consteval int source(int lane, int lanes) { return (lanes - 1 - lane) ^ 1; }
};

template <class Pattern, class Real, int Count>
TILEFLY_INLINE Values<Real, Count> shuffled(Values<Real, Count> values) {
  return {shuffle<Pattern>(values.parts, values.parts)};
}

/// Multiplies the real parts by one factor, and the imaginary parts by another.
template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> scaled(Values<Real, Count> values, Factors<Real> factors) {
  const decltype(values.parts) zeros{};
  return {values.parts * shuffle<BlendParts>(factors.re - zeros, factors.im - zeros)};
}

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> scaled(Values<Real, Count> values, Real factor) {
  return {values.parts * factor};
}

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> operator+(Values<Real, Count> left, Values<Real, Count> right) {
  return {left.parts + right.parts};
}

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> operator-(Values<Real, Count> left, Values<Real, Count> right) {
  return {left.parts - right.parts};
}

// Signs change by exact products, which cost nothing once they are fused into the next sum.

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> conjugate(Values<Real, Count> values) {
  return scaled(values, Factors<Real>{1, -1});
}

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> times_i(Values<Real, Count> values) {
  return scaled(shuffled<SwapParts>(values), Factors<Real>{-1, 1});
}

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> times_minus_i(Values<Real, Count> values) {
  return conjugate(shuffled<SwapParts>(values));
}

/// A product whose factors are prepared: `re` has each real part twice, and `im` has -im and im.
template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> twiddled(Values<Real, Count> values, Values<Real, Count> re,
                                            Values<Real, Count> im) {
  return {values.parts * re.parts + shuffled<SwapParts>(values).parts * im.parts};
}

template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> operator*(Values<Real, Count> left, Values<Real, Count> right) {
  return twiddled(left, shuffled<RepeatPart<0>>(right),
                  scaled(shuffled<RepeatPart<1>>(right), Factors<Real>{-1, 1}));
}

/// As kernels::rotated.
template <class Real, int Count>
TILEFLY_INLINE Values<Real, Count> rotated(Values<Real, Count> values, int index, int order,
                                           Complex<Real> root) {
  if (index == 0) return values;
  if (4 * index == order) return times_minus_i(values);
  return scaled(values, root.re) + scaled(shuffled<SwapParts>(values), Factors<Real>{-root.im, root.im});
}

/// The first reals of a vector, at least one. Loads and stores touch no others, and a load leaves them 0.
template <class Real>
class FirstReals {
 public:
  TILEFLY_INLINE explicit FirstReals(std::int64_t count)
      : count_(count < lanes_of<Real> ? static_cast<int>(count) : lanes_of<Real>) {}

#if TILEFLY_SIMD_BYTES == 64
  TILEFLY_INLINE Values<Real> load(const std::byte* from) const {
    if constexpr (sizeof(Real) == sizeof(float)) {
      return {_mm512_maskz_loadu_ps(mask(), from)};
    } else {
      return {_mm512_maskz_loadu_pd(mask(), from)};
    }
  }

  TILEFLY_INLINE void store(std::byte* to, Values<Real> values) const {
    if constexpr (sizeof(Real) == sizeof(float)) {
      _mm512_mask_storeu_ps(to, mask(), values.parts);
    } else {
      _mm512_mask_storeu_pd(to, mask(), values.parts);
    }
  }

 private:
  using Mask = kernels::Conditional<sizeof(Real) == sizeof(float), __mmask16, __mmask8>;

  [[nodiscard]] TILEFLY_INLINE Mask mask() const { return static_cast<Mask>((1U << count_) - 1); }
#elif TILEFLY_SIMD_BYTES == 32
  TILEFLY_INLINE Values<Real> load(const std::byte* from) const {
    if constexpr (sizeof(Real) == sizeof(float)) {
      return {_mm256_maskload_ps(reinterpret_cast<const float*>(from), mask())};
    } else {
      return {_mm256_maskload_pd(reinterpret_cast<const double*>(from), mask())};
    }
  }

  /// In pieces, since a masked store takes over ten cycles on AMD's cores. There is never a whole vector.
  TILEFLY_INLINE void store(std::byte* to, Values<Real> values) const {
    const auto bytes = count_ * sizeof(Real);
    const auto whole = __builtin_bit_cast(__m256, values.parts);
    __m128 rest = _mm256_castps256_ps128(whole);
    if ((bytes & 16) != 0) {
      cpu::TILEFLY_SIMD::store(to, rest);
      rest = _mm256_extractf128_ps(whole, 1);
    }
    if ((bytes & 8) != 0) {
      cpu::TILEFLY_SIMD::store(to + (bytes & 16), _mm_castps_pd(rest)[0]);
      rest = _mm_movehl_ps(rest, rest);
    }
    if ((bytes & 4) != 0) cpu::TILEFLY_SIMD::store(to + (bytes & 24), rest[0]);
  }

 private:
  [[nodiscard]] TILEFLY_INLINE __m256i mask() const {
    const auto words = static_cast<int>(count_ * sizeof(Real) / sizeof(float));
    return _mm256_cmpgt_epi32(_mm256_set1_epi32(words), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  }
#else
  TILEFLY_INLINE Values<Real> load(const std::byte* from) const {
    Values<Real> values{};
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes_of<Real>; ++lane) {
      if (lane == 0 || lane < count_)
        values.parts[lane] = cpu::TILEFLY_SIMD::load<Real>(from + lane * bytes_of<Real>);
    }
    return values;
  }

  TILEFLY_INLINE void store(std::byte* to, Values<Real> values) const {
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes_of<Real>; ++lane) {
      if (lane == 0 || lane < count_)
        cpu::TILEFLY_SIMD::store<Real>(to + lane * bytes_of<Real>, values.parts[lane]);
    }
  }

 private:
#endif

  int count_;
};

/// Transposes a square of complex values.
template <class Real>
TILEFLY_INLINE void transpose_values(Values<Real>* rows) {
  // A value is moved as one double or two. For two, the odd rows are dead code.
  constexpr int words = sizeof(Complex<Real>) / sizeof(double);
  DoubleVector square[lanes_of<double>];
  TILEFLY_UNROLL
  for (int row = 0; row < lanes_of<double>; ++row)
    square[row] = __builtin_bit_cast(DoubleVector, rows[row / words].parts);
  transpose_squares<words, block_of<double>>(square);
  transpose_squares<block_of<double>, lanes_of<double>>(square);
  TILEFLY_UNROLL
  for (int row = 0; row < lanes_of<double>; row += words)
    rows[row / words].parts = __builtin_bit_cast(Vector<Real>, square[row]);
}

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
