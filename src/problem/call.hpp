// The arguments of one operation, as a public function takes them or as problem text spells them.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <bitset>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/dtype.hpp"
#include "base/inline_vector.hpp"
#include "problem/operand.hpp"

namespace tilefly {

inline std::span<const std::int64_t> shape_of(const tilefly_array& array) {
  return {array.shape, static_cast<std::size_t>(array.rank)};
}
inline DType type_of(const tilefly_array& array) { return static_cast<DType>(array.dtype); }
inline bool has_flag(const tilefly_array& array, std::uint32_t flag) { return (array.flags & flag) != 0; }

/// Of a Fourier or a real-to-real transform.
struct TransformParameters {
  using Kinds = std::array<std::int32_t, TILEFLY_MAX_RANK>;
  using Lengths = std::array<std::int64_t, TILEFLY_MAX_RANK>;

  bool inverse = false;
  std::uint32_t axes = 0;
  std::optional<Kinds> kinds{};  ///< By axis. They make it a real-to-real transform.
  std::int32_t norm = TILEFLY_NORM_BACKWARD;
  std::optional<Lengths> lengths{};  ///< By axis, as tilefly_fft_sized takes them.

  // The public API cannot ask for these, but plans have steps that do.
  std::optional<double> scale{};  ///< Multiplies the unscaled result, in place of the norm's factor.
  bool scratch_input = false;     ///< FftProblem::hermitian_scratch_input.
  /// Makes it a round trip, whose output has the type and the shape of its input.
  std::shared_ptr<const FusedFunction> middle{};

  bool operator==(const TransformParameters&) const = default;
};

struct CopyParameters {
  std::optional<double> scale{};  ///< Only from problem text.

  bool operator==(const CopyParameters&) const = default;
};

/// What problem text wants stored in the inputs alpha and beta. A plan takes any values.
struct ProductParameters {
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;

  bool operator==(const ProductParameters&) const = default;
};

struct ConvolutionParameters {
  bool correlates = false;
  std::uint32_t axes = 0;
  std::int32_t mode = TILEFLY_MODE_FULL;

  bool operator==(const ConvolutionParameters&) const = default;
};

/// A plan keeps its window, and a one-call form reads it anew each time.
inline constexpr std::int64_t max_window_length = std::int64_t{1} << 24;

/// As tilefly_stft takes them.
struct ShortTimeParameters {
  bool inverse = false;
  std::vector<double> window{};
  std::int64_t hop = 0;
  std::int64_t length = 0;
  std::int64_t padding = 0;
  std::int32_t spectrum = TILEFLY_SPECTRUM_COMPLEX;

  bool operator==(const ShortTimeParameters&) const = default;
};

using Parameters = std::variant<TransformParameters, CopyParameters, ProductParameters, ConvolutionParameters,
                                ShortTimeParameters>;

/// A call's arrays are numbered as in Run::arrays: its inputs, and then its output.
struct Call {
  /// As tilefly_run takes them: one array, {alpha, a, b, beta}, or {signal, filter}.
  InlineVector<tilefly_array, most_problem_arrays - 1> inputs{};
  tilefly_array output{};
  Parameters parameters{};
  std::bitset<most_problem_arrays> omitted{};  ///< The arrays for which the caller passed NULL.

  /// Never from a public function (see call_forms.hpp): none, or one for each array. A valid box has a range
  /// for every axis. The array's view has the full shape, the arithmetic's dtype, and the strides of the box.
  std::vector<Operand> operands{};

  // The keys that all problem text has. A public function's options are passed beside its call.
  tilefly_options options{};  ///< Without the solver, whose name needs an owner.
  std::string solver{};
  bool positive_data = false;

  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(parameters);
  }

  /// The parameters if they are of this kind, and otherwise its defaults.
  template <class Kind>
  [[nodiscard]] const Kind& as() const {
    static const Kind defaults{};
    return is<Kind>() ? std::get<Kind>(parameters) : defaults;
  }

  [[nodiscard]] std::size_t array_count() const { return inputs.size() + 1; }
  [[nodiscard]] const tilefly_array& array(std::size_t index) const {
    return index < inputs.size() ? inputs[index] : output;
  }

  /// The view with the lengths of its valid box, and the dtype of its storage.
  [[nodiscard]] tilefly_array stored_array(std::size_t index) const;
  [[nodiscard]] bool is_plain() const { return operands.empty() && !as<TransformParameters>().middle; }

  [[nodiscard]] bool in_place() const {
    if (!is<TransformParameters>()) return false;
    return output.data == nullptr ? (output.flags & TILEFLY_IN_PLACE) != 0 : output.data == inputs[0].data;
  }

  /// Whether the axis is among the parameters' `axes`, which must name each by its number.
  [[nodiscard]] bool transforms(int axis) const;

  /// Valid while the call is neither changed nor moved.
  [[nodiscard]] tilefly_options all_options() const;

  /// Moves the arrays, but not the scalars, to host or device memory.
  void set_memory(std::int32_t memory);
};

/// The dense array at whose offsets a round trip's function is called. A real one's last transformed axis is
/// halved.
tilefly_array spectrum_of(const Call& round_trip);

}  // namespace tilefly
