// Copies between lines in any layout and packed bundles.
#pragma once

#include "solvers/fft/cpu/simd/vectors.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {

template <class Real>
TILEFLY_INLINE Factors<Real> factors_between(const Lines& in, const Lines& out) {
  return Factors<Real>::of(in.scale * out.scale, in.conjugate != out.conjugate);
}

/// Between lines whose real and imaginary parts are each one Part: scalars, or the vectors of a packed
/// bundle.
template <class Real, class Part>
void copy_alike(const Lines& in_lines, const Lines& out_lines, std::int64_t count) {
  const Lines in = in_lines;
  const Lines out = out_lines;
  const Factors<Real> factors = factors_between<Real>(in, out);
  for (std::int64_t index = 0; index < count; ++index) {
    if (in.parts == 2) {
      store_complex(out.data + index * out.step, factors(load_complex<Part>(in.data + index * in.step)));
    } else {
      store(out.data + index * out.step, load<Part>(in.data + index * in.step) * factors.re);
    }
  }
}

/// Moves values between a bundle in an array and a packed one. Gather tells the direction.
template <class Real, bool Gather>
class BundleCopy {
 public:
  TILEFLY_INLINE BundleCopy(const Lines& array, const Lines& packed, std::int64_t count)
      : array_(array), packed_(packed), count_(count), factors_(factors_between<Real>(array, packed)) {}

  TILEFLY_INLINE void run() const {
    const std::int64_t value_bytes = array_.parts * bytes_of<Real>;
    const bool adjacent = array_.lane_step == value_bytes && array_.lanes == lanes;
    if (adjacent && array_.parts == 2) {
      adjacent_complex();
    } else if (adjacent) {
      adjacent_real();
    } else if (array_.step == value_bytes && count_ * array_.parts >= lanes) {
      contiguous();
    } else {
      one_by_one();
    }
  }

 private:
  static constexpr int lanes = lanes_of<Real>;

  /// Lanes without a line of their own take the last one's.
  [[nodiscard]] TILEFLY_INLINE std::byte* start_of(int lane) const {
    const int line = line_in_lane<Real>(lane);
    return array_.data + (line < array_.lanes ? line : array_.lanes - 1) * array_.lane_step;
  }

  TILEFLY_INLINE void adjacent_complex() const {
    for (std::int64_t index = 0; index < count_; ++index) {
      std::byte* const in_array = array_.data + index * array_.step;
      std::byte* const in_packed = packed_.data + index * packed_.step;
      prefetch(in_array + array_.ahead);
      if constexpr (Gather) {
        store_complex(in_packed, factors_(load_adjacent<Real>(in_array)));
      } else {
        store_adjacent<Real>(in_array, factors_(load_complex<Vector<Real>>(in_packed)));
      }
    }
  }

  TILEFLY_INLINE void adjacent_real() const {
    for (std::int64_t index = 0; index < count_; ++index) {
      std::byte* const in_array = array_.data + index * array_.step;
      std::byte* const in_packed = packed_.data + index * packed_.step;
      prefetch(in_array + array_.ahead);
      const Vector<Real> value = load<Vector<Real>>(Gather ? in_array : in_packed) * factors_.re;
      store(Gather ? in_packed : in_array,
            shuffle<kernels::Conditional<Gather, ToLanes<Real>, FromLanes<Real>>>(value, value));
    }
  }

  /// By squares of reals, transposed in registers. The last square overlaps the one before it.
  TILEFLY_INLINE void contiguous() const {
    const bool complex = array_.parts == 2;
    const std::int64_t reals = count_ * array_.parts;
    const std::int64_t real_step = complex ? packed_.step / 2 : packed_.step;
    const Real factors[] = {factors_.re, complex ? factors_.im : factors_.re};
    std::byte* starts[lanes];
    TILEFLY_UNROLL
    for (int lane = 0; lane < lanes; ++lane) starts[lane] = start_of(lane);

    for (std::int64_t next = 0; next < reals; next += lanes) {
      const std::int64_t first = next + lanes <= reals ? next : reals - lanes;
      std::byte* in_packed = packed_.data + first * real_step;
      Vector<Real> square[lanes];
      TILEFLY_UNROLL
      for (int row = 0; row < lanes; ++row) {
        prefetch(starts[row] + first * bytes_of<Real> + array_.ahead);
        if constexpr (Gather) {
          square[row] = load<Vector<Real>>(starts[row] + first * bytes_of<Real>);
        } else {
          square[row] = load<Vector<Real>>(in_packed) * factors[row % 2];
          advance(in_packed, real_step);
        }
      }
      transpose<Real>(square);
      TILEFLY_UNROLL
      for (int row = 0; row < lanes; ++row) {
        if constexpr (Gather) {
          store(in_packed, square[row] * factors[row % 2]);
          advance(in_packed, real_step);
        } else if (line_in_lane<Real>(row) < array_.lanes) {
          store(starts[row] + first * bytes_of<Real>, square[row]);
        }
      }
    }
  }

  TILEFLY_INLINE void one_by_one() const {
    for (std::int64_t index = 0; index < count_; ++index) {
      for (int part = 0; part < array_.parts; ++part) {
        const std::int64_t offset = index * array_.step + part * bytes_of<Real>;
        std::byte* const in_packed = packed_.data + index * packed_.step + part * bytes_of<Vector<Real>>;
        Vector<Real> value{};
        if constexpr (Gather) {
          TILEFLY_UNROLL
          for (int lane = 0; lane < lanes; ++lane) value[lane] = load<Real>(start_of(lane) + offset);
          store(in_packed, value * (part == 0 ? factors_.re : factors_.im));
        } else {
          value = load<Vector<Real>>(in_packed) * (part == 0 ? factors_.re : factors_.im);
          TILEFLY_UNROLL
          for (int lane = 0; lane < lanes; ++lane) {
            if (line_in_lane<Real>(lane) < array_.lanes) store<Real>(start_of(lane) + offset, value[lane]);
          }
        }
      }
    }
  }

  Lines array_;
  Lines packed_;
  std::int64_t count_;
  Factors<Real> factors_;
};

template <class Real>
void copy_bundle(const Lines& in, const Lines& out, std::int64_t count) {
  if (!in.packed) {
    BundleCopy<Real, true>(in, out, count).run();
  } else if (!out.packed) {
    BundleCopy<Real, false>(out, in, count).run();
  } else {
    copy_alike<Real, Vector<Real>>(in, out, count);
  }
}

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
