// The random input of a call. Every value follows from its place alone, so a reference can read any part of
// a huge array that exists only on the GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "cli/harness/values.hpp"
#include "problem/text_call.hpp"

namespace tilefly::harness {

/// Random numbers repeat after this many reals, so one uploaded block can fill any array. It is a prime, to
/// line up with no shape, and long enough that the spectrum of one huge transform is still flat.
inline constexpr std::int64_t random_period = 16'777'259;

/// The real at each index of an array's parts.
using GivenReals = std::function<double(std::int64_t index)>;

/// An endless run of reals, uniform in (-1, 1) or in (0, 1), times the type's random_peak.
struct RandomReals {
  DType type = DType::f32;
  bool positive = false;
  std::int64_t start = 0;  ///< Where in the period it begins.
  GivenReals given{};      ///< If not empty, these take the place of random ones.

  /// Exactly as `fill` stores it.
  [[nodiscard]] double operator[](std::int64_t index) const;
  /// The same for the indices `first`, `first + step` and so on, but quicker.
  void gather(std::int64_t first, std::int64_t step, std::span<double> to) const;
  void fill(std::byte* to, std::int64_t count) const;
};

/// Which data a reference computes on.
struct Draw {
  int number = 0;
  std::array<GivenReals, most_problem_arrays> given{};  ///< The parts of each array that is not random.
};

/// One array of a call as memory holds it, filled from the start of its extent, gaps and all.
class RandomArray {
 public:
  /// `operand` counts as in Call::inputs, and one more is a product's c. Each `draw` is fresh data, but for a
  /// fixed filter, which plans keep.
  RandomArray(const Call& call, std::size_t operand, int draw);
  RandomArray(const Call& call, std::size_t operand, const Draw& draw)
      : RandomArray(call, operand, draw.number) {
    reals_.given = draw.given[operand];
  }

  [[nodiscard]] const tilefly_array& view() const { return view_; }
  [[nodiscard]] const Extent& extent() const { return extent_; }
  [[nodiscard]] const RandomReals& reals() const { return reals_; }

  /// The element at `offset` from `data`, conjugated if the view says so.
  [[nodiscard]] Value read(std::int64_t offset) const;

 private:
  tilefly_array view_;
  Extent extent_;
  RandomReals reals_;
};

inline bool is_fourier(const Call& call) {
  return call.is<TransformParameters>() && !call.as<TransformParameters>().kinds;
}

/// The axis that a real transform halves, by the rule in tilefly.h; -1 for any other call.
int halved_axis(const Call& call);

/// An input of a convolution with the output's rank, and with its lengths along the axes that broadcast.
tilefly_array broadcast_input(const Call& call, std::size_t operand);

/// Of each frame of a short-time transform, with its zeros.
inline std::int64_t transform_length(const Call& call) {
  const auto& transform = call.as<ShortTimeParameters>();
  return transform.length != 0 ? transform.length : std::ssize(transform.window);
}

/// The factor that the text gives a transform or a copy.
inline std::optional<double> given_scale(const Call& call) {
  return call.is<CopyParameters>() ? call.as<CopyParameters>().scale : call.as<TransformParameters>().scale;
}

/// Makes a half spectrum Hermitian, by clearing the only parts that constrain each other: indices 0 and n/2
/// of the halved axis. This is the data of a call with `scratch_input`.
void make_hermitian(const Call& call, void* input, std::int32_t memory);

/// Writes alpha (operand 0) or beta (operand 3) in its dtype, which takes at most 16 bytes.
void store_scalar(const Call& call, std::size_t operand, std::byte* to);

}  // namespace tilefly::harness
