// Matrices that users bring, and that strain a product's range or precision.
#pragma once

#include <cmath>
#include <numbers>

#include "gemm/trial.hpp"

namespace tilefly::test {

inline Entries identity() {
  return [](std::int64_t row, std::int64_t column) { return row == column ? 1 : 0; };
}

inline Entries transposed(const Entries& entries) {
  return [=](std::int64_t row, std::int64_t column) { return entries(column, row); };
}

/// `value` at one place, and `others` elsewhere.
inline Entries with_entry(const Entries& others, std::int64_t at_row, std::int64_t at_column, Number value) {
  return [=](std::int64_t row, std::int64_t column) {
    return row == at_row && column == at_column ? value : others(row, column);
  };
}

/// The first `columns` columns of `entries`, and then zeros.
inline Entries padded(const Entries& entries, std::int64_t columns) {
  return [=](std::int64_t row, std::int64_t column) { return column < columns ? entries(row, column) : 0; };
}

inline Entries times(const Entries& entries, double factor) {
  return [=](std::int64_t row, std::int64_t column) { return entries(row, column) * factor; };
}

/// Each column has a single 1 among its `rows`. If it is square, and 11 does not divide that, it permutes.
inline Entries one_hot(std::int64_t rows) {
  return [=](std::int64_t row, std::int64_t column) { return row == (11 * column + 3) % rows ? 1 : 0; };
}

/// As `uniform`, whose values have only 32 bits, but with all those of a double.
inline Entries full_precision(std::uint64_t seed) { return times(uniform(seed), std::numbers::pi / 4); }

inline Entries positive(std::uint64_t seed) {
  return [draw = uniform(seed)](std::int64_t row, std::int64_t column) {
    return (draw(row, column) + Number(1, 1)) / 2.0;
  };
}

inline Entries gaussian(std::uint64_t seed) {
  return [draw = positive(seed)](std::int64_t row, std::int64_t column) {
    const Number pair = draw(row, column);
    return std::polar(std::sqrt(-2 * std::log(pair.real())), 2 * std::numbers::pi * pair.imag());
  };
}

/// Whole numbers from -`largest` to `largest`.
inline Entries integers(std::uint64_t seed, double largest) {
  return [=, draw = uniform(seed)](std::int64_t row, std::int64_t column) {
    const Number value = draw(row, column) * largest;
    return Number(std::round(value.real()), std::round(value.imag()));
  };
}

/// Magnitudes spread evenly over the powers of two from -`octaves` to `octaves`.
inline Entries spread(std::uint64_t seed, double octaves) {
  return [=, draw = uniform(seed), power = uniform(~seed)](std::int64_t row, std::int64_t column) {
    return draw(row, column) * std::exp2(octaves * power(row, column).real());
  };
}

/// Softmax weights before their rows are normalised: a few near the top, and most far below.
inline Entries softmax(std::uint64_t seed) {
  return [draw = gaussian(seed)](std::int64_t row, std::int64_t column) {
    return std::exp(6 * draw(row, column).real() - 20);
  };
}

/// exp(-d^2), which falls through the subnormal numbers to 0.
inline Entries bell() {
  return [](std::int64_t row, std::int64_t column) {
    return std::exp(-std::pow(static_cast<double>(row - column) / 4, 2));
  };
}

/// Its zeros are rounding errors near 1e-16.
inline Entries dft(std::int64_t length) {
  return [=](std::int64_t row, std::int64_t column) {
    return std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(row * column % length) /
                               static_cast<double>(length));
  };
}

/// Frames of 16-bit sound scaled to (-1, 1): loud, faint and silent ones in turn.
inline Entries sound_frames(std::uint64_t seed) {
  return [loud = integers(seed, 32767), faint = integers(seed, 3)](std::int64_t row, std::int64_t column) {
    return row % 3 == 2 ? 0 : (row % 3 == 0 ? loud : faint)(row, column) / 32768.0;
  };
}

}  // namespace tilefly::test
