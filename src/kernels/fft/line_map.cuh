// From a value's index in a transform's first or last stage to its index along the whole axis. In between lie
// Rader's permutation or Bluestein's chirp, and the line's position if it is one factor of the axis.
#pragma once

#include "kernels/fft/steps.cuh"

namespace tilefly::kernels {

template <class Real, Access End>
struct LineMap {
  using Integer = typename LineEnd<Real, End>::Integer;
  using Value = Complex<Real>;

  const Tile<Real>& tile;
  Integer position;

  /// False in the padding of Bluestein's convolution.
  [[nodiscard]] TILEFLY_DEVICE_INLINE bool exists(Index<int> index) const {
    constexpr auto last = static_cast<Integer>(chirp_span(End) - 1);
    return End.prime_method != PrimeMethod::chirp || in_convolution(index).at_most(last);
  }

  [[nodiscard]] TILEFLY_DEVICE_INLINE Index<Integer> on_axis(Index<int> index) const {
    if constexpr (End.prime_method == PrimeMethod::permutation) {
      const int permuted = *index.in(tile.template table<unsigned short>(End.permutation_table));
      return along_line({1, permuted - 1, static_cast<int>(End.prime_length) - 1});
    }
    return along_line(index);
  }

  /// The element that Rader's permutation leaves out.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Index<Integer> spare() const { return along_line({0, 0, 1}); }

  /// The value times its chirp, and times the twiddle between two factors of an axis.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Value weighted(Index<int> index, Value value) const {
    if constexpr (has_weights(End)) {
      const Value* const weights = tile.table(End.weights.table) + position * End.weights.position_pitch;
      return value * load_constant(in_convolution(index).in(weights, End.weights.index_pitch));
    }
    return value;
  }

 private:
  [[nodiscard]] TILEFLY_DEVICE_INLINE Index<Integer> along_line(Index<int> index) const {
    constexpr auto step = static_cast<Integer>(End.index_step);
    return {index.base * step, (step > 1 ? position : 0) + index.offset * step, index.span * step};
  }

  /// A chirp of the whole axis spans its passes.
  [[nodiscard]] TILEFLY_DEVICE_INLINE Index<Integer> in_convolution(Index<int> index) const {
    if constexpr (End.prime_length == End.length) return along_line(index);
    return {index.base, index.offset, index.span};
  }
};

}  // namespace tilefly::kernels
