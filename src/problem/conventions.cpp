#include "problem/conventions.hpp"

#include <tilefly/tilefly.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "problem/convolution_mode.hpp"

namespace tilefly {
namespace {

struct Convolution {
  Lengths signal;
  Lengths filter;
  std::int32_t mode;

  [[noreturn]] void refuse(const std::string& rule) const { refuse_convolution(signal, filter, rule); }
};

/// An input's length along one axis of the output. Their last axes line up.
std::int64_t length_along(Lengths input, std::size_t axis, std::size_t rank) {
  const std::size_t missing = rank - input.size();
  return axis < missing ? 1 : input[axis - missing];
}

std::uint32_t convolved_axes(std::uint32_t given, std::size_t rank) {
  const std::uint32_t axes = resolve_axes(given, rank);
  const auto count = static_cast<std::size_t>(std::popcount(axes));
  if (count == 0 || count > max_convolved_axes) {
    fail(Status::invalid, "axes is {:#x}, which names {} axes; a convolution takes 1 to {}", given, count,
         max_convolved_axes);
  }
  return axes;
}

FilterAxis convolved_axis(const Convolution& call, std::int64_t signal_length, std::int64_t taps) {
  if (signal_length == 0 || taps == 0) {
    call.refuse(format("the {} is empty, but needs at least one value along each convolved axis",
                       taps == 0 ? "filter" : "signal"));
  }
  // Only an array that is empty along another axis can claim such a length.
  if (static_cast<double>(std::max(signal_length, taps)) > max_array_bytes) {
    call.refuse("a convolved axis may be at most 2^56 long");
  }
  if (call.mode == TILEFLY_MODE_CIRCULAR && taps > signal_length) {
    call.refuse("in the mode circular the filter may not be longer than the signal");
  }
  return axis_in_mode(call.mode, signal_length, taps);
}

FilterAxis broadcast_axis(const Convolution& call, std::int64_t signals, std::int64_t filters) {
  if (signals != filters && signals != 1 && filters != 1) {
    call.refuse("along an axis that is not convolved, their lengths must be equal or 1");
  }
  return {.length = signals == 1 ? filters : signals};
}

/// As in fftconvolve, a length of 1 only broadcasts.
void check_cover(const Convolution& call, FilterAxes axes) {
  std::erase_if(axes, [](const FilterAxis& axis) { return std::min(axis.signal_length, axis.taps) == 1; });
  const auto signal_covers = [](const FilterAxis& axis) { return axis.signal_length >= axis.taps; };
  const auto filter_covers = [](const FilterAxis& axis) { return axis.signal_length <= axis.taps; };
  if (!std::ranges::all_of(axes, signal_covers) && !std::ranges::all_of(axes, filter_covers)) {
    call.refuse("in the mode valid one must cover the other along all convolved axes");
  }
}

}  // namespace

std::string shape_text(Lengths shape) {
  if (shape.empty()) return "a scalar";
  if (shape.size() == 1) return format("a vector of {}", shape.front());
  return join(shape, 'x');
}

std::uint32_t resolve_axes(std::uint32_t axes, std::size_t rank) {
  const std::uint32_t all = TILEFLY_AXIS(rank) - 1;
  if (axes == TILEFLY_ALL_AXES) return all;
  if ((axes & ~(all | TILEFLY_LAST_AXIS)) != 0) {
    fail(Status::invalid, "axes is {:#x}, which names an axis that arrays of rank {} do not have", axes,
         rank);
  }
  return (axes & all) | ((axes & TILEFLY_LAST_AXIS) != 0 ? TILEFLY_AXIS(rank) / 2 : 0);
}

void check_norm(std::int64_t norm) {
  if (norm < TILEFLY_NORM_BACKWARD || norm > TILEFLY_NORM_NONE) {
    fail(Status::invalid, "norm is {}; use a TILEFLY_NORM_* value", norm);
  }
}

RealNorm real_norm_of(std::int64_t norm) {
  const std::int64_t flag = norm & (TILEFLY_ORTHOGONALIZE | TILEFLY_NO_ORTHOGONALIZE);
  const std::int64_t bare = norm - flag;
  if (bare < TILEFLY_NORM_BACKWARD || bare > TILEFLY_NORM_NONE ||
      flag == (TILEFLY_ORTHOGONALIZE | TILEFLY_NO_ORTHOGONALIZE)) {
    fail(Status::invalid,
         "norm is {}; use a TILEFLY_NORM_* value, alone or with one of TILEFLY_ORTHOGONALIZE and "
         "TILEFLY_NO_ORTHOGONALIZE",
         norm);
  }
  return {.norm = static_cast<std::int32_t>(bare),
          .orthogonalize = flag == 0 ? bare == TILEFLY_NORM_ORTHO : flag == TILEFLY_ORTHOGONALIZE};
}

double scale_for(std::int64_t norm, bool is_inverse, double period) {
  if (norm == TILEFLY_NORM_ORTHO) return static_cast<double>(1 / std::sqrt(static_cast<long double>(period)));
  return norm == (is_inverse ? TILEFLY_NORM_BACKWARD : TILEFLY_NORM_FORWARD) ? 1 / period : 1;
}

RealKind real_kind_of(std::int64_t kind, std::size_t axis, std::int64_t length, bool is_inverse) {
  if (kind < TILEFLY_KIND_DCT1 || kind > TILEFLY_KIND_FROM_HALFCOMPLEX) {
    fail(Status::invalid, "kinds[{}] is {}; use a TILEFLY_KIND_* value", axis, kind);
  }
  if (kind == TILEFLY_KIND_DCT1 && length == 1) {
    fail(Status::invalid, "kinds[{}] is TILEFLY_KIND_DCT1 on an axis of length 1; a DCT-I needs at least 2",
         axis);
  }
  return is_inverse ? inverse_of(static_cast<RealKind>(kind)) : static_cast<RealKind>(kind);
}

void check_mode(std::int64_t mode) {
  if (mode < TILEFLY_MODE_FULL || mode > TILEFLY_MODE_CIRCULAR) {
    fail(Status::invalid, "mode is {}; use a TILEFLY_MODE_* value", mode);
  }
}

ConvolvedShape convolved_shape(Lengths signal, Lengths filter, std::uint32_t axes, std::int32_t mode) {
  const Convolution call{.signal = signal, .filter = filter, .mode = mode};
  const std::size_t rank = std::max(signal.size(), filter.size());
  ConvolvedShape shape{.convolved = convolved_axes(axes, rank)};
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const auto rule = (shape.convolved & TILEFLY_AXIS(axis)) != 0 ? convolved_axis : broadcast_axis;
    shape.axes.push_back(rule(call, length_along(signal, axis, rank), length_along(filter, axis, rank)));
  }
  if (mode == TILEFLY_MODE_VALID) check_cover(call, shape.axes);
  return shape;
}

void refuse_convolution(Lengths signal, Lengths filter, const std::string& rule) {
  fail(Status::invalid, "signal is {} and filter is {}; {}", shape_text(signal), shape_text(filter), rule);
}

}  // namespace tilefly
