// A convolution over one to three axes, without addresses.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/dtype.hpp"
#include "problem/operand.hpp"

namespace tilefly {

inline constexpr std::size_t max_convolved_axes = 3;

/// One dimension of the three arrays. Strides count each array's own elements; an input's may be 0.
struct FilterAxis {
  std::int64_t length = 1;  ///< The output's.
  std::int64_t signal_stride = 0;
  std::int64_t filter_stride = 0;
  std::int64_t out_stride = 0;

  // Of a convolved axis only.
  std::int64_t signal_length = 1;
  std::int64_t taps = 1;
  /// Where the output starts within the full convolution, which it never passes the end of: 0 for the mode
  /// full, (taps - 1) / 2 for same, and the shorter length less 1 for valid.
  std::int64_t offset = 0;

  bool operator==(const FilterAxis&) const = default;
};

using FilterAxes = std::vector<FilterAxis>;

/// Along each axis, out[k] = sum over j of [conj] filter[j] * [conj] signal[k + offset - j], where the signal
/// is 0 beyond its ends. A correlation is this with the filter conjugated and its strides negated. No length
/// is 0, and the output shares no memory with the inputs.
///
/// A run's inputs are {signal, filter}, or {signal, what Plan::preparation made} if the filter is fixed.
struct ConvolutionProblem {
  DType signal_type = DType::f32;
  DType filter_type = DType::f32;  ///< Of the same precision. The output is complex if either is.

  FilterAxes axes{};
  FilterAxes loops{};

  /// The signal repeats instead. Then length = signal_length >= taps > offset along every axis.
  bool circular = false;
  bool conjugate_signal = false;
  bool conjugate_filter = false;
  bool fixed_filter = false;

  /// Those of the signal, the filter and the output. The axes already pad and crop, so none has a box, and
  /// the filter's is plain.
  std::array<Operand, 3> operands{};

  bool operator==(const ConvolutionProblem&) const = default;
};

/// Equal work made to look equal. An axis with one tap becomes a loop, unless it is the only one left, and
/// the loops are as canonical_loops leaves them. Both lists are sorted by falling |out_stride|. An array's
/// stride is 0 where its length is 1, and a real array is not conjugated.
ConvolutionProblem canonical(ConvolutionProblem problem);

DType output_type(const ConvolutionProblem& problem);

/// The product of the output's lengths.
std::int64_t element_count(const FilterAxes& axes);

/// How many different filters the batch has, and how many taps each.
std::int64_t filter_count(const ConvolutionProblem& problem);
std::int64_t tap_count(const ConvolutionProblem& problem);

}  // namespace tilefly
