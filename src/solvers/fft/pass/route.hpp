// How a transform divides into passes. Nothing here depends on the GPU or on the size of a tile.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/fft/shape.cuh"
#include "problem/fft_problem.hpp"
#include "problem/stft_problem.hpp"

namespace tilefly::pass {

/// An axis that a pass transforms, or one factor of a long axis.
struct SweptAxis {
  std::int64_t length = 1;  ///< Of the sweep's complex transform.
  kernels::Core core = kernels::Core::complex;
  kernels::Access source{};  ///< With its step, and the stride of the whole axis.
  kernels::Access sink{};
  std::int64_t in_extent = 1;  ///< Elements in a line before the sweep.
  std::int64_t out_extent = 1;
};

struct Loop {
  std::int64_t length = 1;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
  std::int64_t position = 0;  ///< Not 0 for the other factors of a long axis.
  kernels::SegmentStride mark{};
};

using Loops = std::vector<Loop>;

/// How a pass meets an array that it takes in segments.
struct Segments {
  kernels::ArrayLimits box{};
  /// Of the elements in its tiles, the share that cost a trip to memory: the rest are padding, or in two
  /// tiles.
  double fresh_share = 1;
};

struct PassTask {
  DType precision = DType::f32;
  std::vector<SweptAxis> axes{};  ///< In the order of their sweeps.
  Loops loops{};
  std::int64_t chirp_length = 0;  ///< The n of a Bluestein transform that spans several passes.
  Window window{};                ///< For a source that is windowed, or frames that are added.
  std::int64_t added_hop =
      0;  ///< If not 0, the first loop is over such frames. A tile has them all, and stages them out.
  Segments source{};
  Segments sink{};

  /// The sweeps take the tile's axes in turn, convolve along the last, and take the others again in reverse.
  bool turns_back = false;

  /// How many axes a tile has, besides its loops.
  [[nodiscard]] std::size_t rank() const { return turns_back ? axes.size() / 2 + 1 : axes.size(); }
  [[nodiscard]] std::size_t axis_of(std::size_t sweep) const {
    return sweep < rank() ? sweep : axes.size() - 1 - sweep;
  }
  [[nodiscard]] const SweptAxis& last_sweep_of(std::size_t axis) const {
    return axes[turns_back ? axes.size() - 1 - axis : axis];
  }
};

/// Passes over one item, to be repeated for every item.
struct PassSplit {
  std::string name;
  std::vector<PassTask> passes{};
  Loops items{};                  ///< The fastest is last.
  std::int64_t middle_bytes = 0;  ///< Workspace for one item between passes; 0 if it waits in the output.
};

inline bool is_joined_convolution(const PassSplit& route) {
  return route.passes.size() == 3 && route.passes[1].turns_back;
}

/// Where an item waits between passes.
enum class Middle : std::uint8_t { output, workspace };

/// The pitch, in complex values, for a row of `length` between passes. A long one is padded to whole sectors.
std::int64_t row_pitch(std::int64_t length);

/// The size of a complex value, and of what one end of a sweep finds in memory.
std::int64_t value_bytes(DType precision);
std::int64_t element_bytes(DType precision, const kernels::Access& end);

Loops loops_of(const Axes& axes);
std::int64_t step_count(const Loops& loops);

/// The same sweep with its flow graph run backwards.
SweptAxis reversed(SweptAxis axis);
PassTask reversed(PassTask task);

/// `problem.axes[axis]` as one sweep.
SweptAxis swept_axis(const FftProblem& problem, std::size_t axis);

/// The problem's axes in the order in which they can be transformed, fastest first where there is a choice.
std::vector<std::size_t> sweep_order(const FftProblem& problem);

/// Whether blocks that each read all of the `swept` axes before they write them can work in place.
bool is_safe_in_place(const FftProblem& problem, const std::vector<std::size_t>& swept);

/// The whole problem as one pass, if it has few enough axes and its layouts allow.
std::optional<PassTask> whole_task(const FftProblem& problem);

/// Two passes that share the axes of a multi-dimensional problem.
std::vector<PassSplit> axis_routes(const FftProblem& problem, Middle middle);

/// Two or three passes over the factors of one long axis, or over the padded length of its chirp.
std::vector<PassSplit> long_routes(const FftProblem& problem, Middle middle);

/// The long routes for a launch a pass: the whole batch is their one item.
std::vector<PassSplit> separate_routes(const FftProblem& problem);

/// The axis routes or long routes that one launch may join. Empty if blocks would overwrite another item's
/// input.
std::vector<PassSplit> joined_routes(const FftProblem& problem, Middle middle);

/// The problem's loops, parted by whether they run outside all the transformed axes of the output.
struct PartedLoops {
  Axes items;
  Axes inner;
};

PartedLoops part_loops(const FftProblem& problem);

}  // namespace tilefly::pass
