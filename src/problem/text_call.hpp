// Problem text, read as the arguments of a call to the public API.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilefly {

/// Far above the longest line that to_text writes for a call.
inline constexpr std::size_t max_problem_text_bytes = 4096;

/// A plan keeps its window, and a one-call form reads it anew each time.
inline constexpr std::int64_t max_window_length = std::int64_t{1} << 24;

enum class Operation : std::uint8_t { fourier, real_to_real, product, copy, convolution, short_time };

/// Views have no data. Their `memory` is TILEFLY_MEMORY_DETECT where the text leaves it open.
struct Call {
  using Kinds = std::array<std::int32_t, TILEFLY_MAX_RANK>;

  Operation operation = Operation::fourier;
  /// As tilefly_run takes them: one array, {alpha, a, b, beta}, or {signal, filter}.
  std::vector<tilefly_array> inputs{};
  tilefly_array output{};

  bool inverse = false;  ///< Of a convolution: it is a correlation.
  std::uint32_t axes = 0;
  Kinds kinds{};
  std::int32_t norm = TILEFLY_NORM_BACKWARD;

  /// A convolution's filter has TILEFLY_FIXED unless the text says otherwise, and so needs data to be
  /// planned.
  std::int32_t mode = TILEFLY_MODE_FULL;

  // As tilefly_stft takes them. The text's window is a periodic Hann window unless it names another.
  std::vector<double> window{};
  std::int64_t hop = 0;
  std::int64_t length = 0;
  std::int64_t padding = 0;
  std::int32_t spectrum = TILEFLY_SPECTRUM_COMPLEX;

  // The public API cannot ask for these two, but plans have steps that do.
  std::optional<double> scale{};  ///< Multiplies the unscaled result, in place of the norm's factor.
  bool scratch_input = false;     ///< FftProblem::hermitian_scratch_input.

  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  bool positive_data = false;

  tilefly_options options{};  ///< Without the solver, whose name needs an owner.
  std::string solver{};

  [[nodiscard]] bool in_place() const { return (output.flags & TILEFLY_IN_PLACE) != 0; }
  [[nodiscard]] bool transforms(int axis) const { return (axes & TILEFLY_AXIS(axis)) != 0; }

  /// Valid while the call is neither changed nor moved.
  [[nodiscard]] tilefly_options all_options() const;

  /// Moves the arrays, but not the scalars, to host or device memory.
  void set_memory(std::int32_t memory);
};

/// Throws invalid, with the word at fault and what would be right there.
Call parse_call(std::string_view text);

}  // namespace tilefly
