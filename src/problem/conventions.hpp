// What the public interface's sets of axes, norms, kinds and modes mean, for calls and for a graph's nodes
// alike. Each function throws invalid for a value that has no meaning.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "problem/convolution_problem.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly {

using Lengths = std::span<const std::int64_t>;

/// More than any address space holds, and so far below 2^63 that no sum of sizes or offsets overflows.
inline constexpr double max_array_bytes = 0x1p56;

/// Such as "128x64", "a vector of 3" or "a scalar".
std::string shape_text(Lengths shape);

/// A set of axes with TILEFLY_LAST_AXIS and TILEFLY_ALL_AXES spelled out.
std::uint32_t resolve_axes(std::uint32_t axes, std::size_t rank);

void check_norm(std::int64_t norm);

/// The norm of a real-to-real transform, which may be joined with TILEFLY_ORTHOGONALIZE or its opposite.
struct RealNorm {
  std::int32_t norm;
  bool orthogonalize;
};
RealNorm real_norm_of(std::int64_t norm);

/// `period` is what the unscaled transform, there and back, multiplies by.
double scale_for(std::int64_t norm, bool is_inverse, double period);

/// A TILEFLY_KIND_* other than NONE, on an axis of this length.
RealKind real_kind_of(std::int64_t kind, std::size_t axis, std::int64_t length, bool is_inverse);

void check_mode(std::int64_t mode);

struct ConvolvedShape {
  std::uint32_t convolved = 0;  ///< Resolved.
  FilterAxes axes{};            ///< One for each of the result's, without strides.
};

/// The mode has been checked.
ConvolvedShape convolved_shape(Lengths signal, Lengths filter, std::uint32_t axes, std::int32_t mode);

[[noreturn]] void refuse_convolution(Lengths signal, Lengths filter, const std::string& rule);

}  // namespace tilefly
