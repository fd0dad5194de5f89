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
struct PassAxis {
  std::int64_t length = 1;  ///< Of the complex transform between its load and its store.
  kernels::Core core = kernels::Core::complex;
  kernels::Access source{};  ///< With its step, and the stride of the whole axis.
  kernels::Access sink{};
  std::int64_t in_extent = 1;  ///< Elements that a line holds before the transform.
  std::int64_t out_extent = 1;
};

struct PassLoop {
  std::int64_t length = 1;
  std::int64_t in_stride = 0;
  std::int64_t out_stride = 0;
  std::int64_t position = 0;  ///< If it is another factor of a long axis, its weight in that axis's index.
  kernels::SegmentStride segment_stride{};
  /// If not 0, the loop is an item's slice of one of this length, which the last item overhangs.
  std::int64_t sliced_length = 0;
};

using PassLoops = std::vector<PassLoop>;

/// How a pass meets an array that it takes in segments.
struct Segments {
  kernels::ArrayLimits box{};
  /// Of the elements in its tiles, the share that cost a trip to memory: the rest are padding, or in two
  /// tiles.
  double fresh_share = 1;
};

struct PassTask {
  DType precision = DType::f32;
  std::vector<PassAxis> axes{};  ///< In the order in which they are transformed.
  PassLoops loops{};
  std::optional<PassAxis> chirped{};  ///< The whole axis, in the middle pass of a chirp that spans three.
  Window window{};                    ///< For a source that is windowed, or frames that are added.
  std::int64_t added_hop =
      0;  ///< If not 0, the first loop is over such frames. A tile has them all, and stages them out.
  Segments source{};
  Segments sink{};
  Storage source_storage = Storage::native;  ///< For the estimate. A fused function does the converting.
  Storage sink_storage = Storage::native;

  /// If the two axes are the factors of one, this is that axis.
  std::optional<PassAxis> factored{};

  /// It transforms forward along each of the tile's axes, multiplies, and inverts them in reverse order. One
  /// entry of `axes` does all three for the last.
  bool fuses_inverse = false;

  /// How many axes a tile has, besides its loops.
  [[nodiscard]] std::size_t rank() const { return fuses_inverse ? axes.size() / 2 + 1 : axes.size(); }
  [[nodiscard]] std::size_t axis_of(std::size_t transform) const {
    return transform < rank() ? transform : axes.size() - 1 - transform;
  }
  [[nodiscard]] const PassAxis& last_transform_of(std::size_t axis) const {
    return axes[fuses_inverse ? axes.size() - 1 - axis : axis];
  }
};

/// A transform divided into passes. They are repeated for each item, which is one step of the outer loops.
struct PassSplit {
  std::string name;
  std::vector<PassTask> passes{};
  PassLoops items{};              ///< The fastest is last.
  std::int64_t middle_bytes = 0;  ///< Workspace for one item between passes; 0 if it waits in the output.
  std::int64_t slice_width = 0;   ///< If not 0, the fastest items are slices of which the last is partial.
};

inline bool is_joined_convolution(const PassSplit& split) {
  return split.passes.size() == 3 && split.passes[1].fuses_inverse;
}

/// Where an item waits between passes.
enum class Intermediate : std::uint8_t { output, workspace };

/// The pitch, in complex values, for a row of `length` between passes. A long one is padded to whole sectors.
std::int64_t row_pitch(std::int64_t length);

/// Replaces the output's strides by compact ones in the same order. Returns how many elements they span.
std::int64_t make_dense(Axes& dimensions, bool pads_rows = true);

/// The size of a complex value, and of the element that a load or a store step moves.
std::int64_t value_bytes(DType precision);
std::int64_t element_bytes(DType precision, const kernels::Access& end);

PassLoops loops_of(const Axes& axes);
std::int64_t step_count(const PassLoops& loops);

/// The axis with both ends set up for a prime method.
PassAxis with_prime_method(PassAxis axis, kernels::PrimeMethod method);

/// The same transform with its flow graph run backwards.
PassAxis reversed(PassAxis axis);
PassTask reversed(PassTask task);

/// `problem.axes[axis]` as a pass transforms it whole. The operands' boxes leave gaps in its lines, and so
/// spare the other axes the lines that would cross those.
PassAxis pass_axis(const FftProblem& problem, std::size_t axis);

/// The problem's axes in the order in which they can be transformed, fastest first where there is a choice.
std::vector<std::size_t> axis_order(const FftProblem& problem);

/// Whether blocks that each read all of the `transformed` axes before they write them can work in place.
bool is_safe_in_place(const FftProblem& problem, const std::vector<std::size_t>& transformed);

/// The whole problem as one pass, if it has few enough axes and its layouts allow.
std::optional<PassTask> whole_task(const FftProblem& problem);

/// The ways to do the problem in one pass: `whole_task`, and a length with a large prime as two factors.
std::vector<PassSplit> one_pass_splits(const FftProblem& problem);

/// Two passes that share the axes of a multi-dimensional problem.
std::vector<PassSplit> axis_splits(const FftProblem& problem, Intermediate middle);

/// Like axis_splits, but the passes also share the two factors of the second fastest axis. A tile of rows
/// then takes several, which leaves the other pass shorter columns, and so wider tiles.
std::vector<PassSplit> balanced_splits(const FftProblem& problem, Intermediate middle);

/// Two or three passes over the factors of one long axis, or over the padded length of its chirp.
std::vector<PassSplit> long_splits(const FftProblem& problem, Intermediate middle);

/// For a launch a pass: long_splits of one axis, or balanced_splits of several.
std::vector<PassSplit> launch_splits(const FftProblem& problem, Intermediate middle);

/// launch_splits that wait in the output if they can, with the whole batch as their one item.
std::vector<PassSplit> separate_splits(const FftProblem& problem);

/// All the splits that one launch may join, also with a loop that runs inside the axes cut into items.
/// Empty if blocks would overwrite another item's input.
std::vector<PassSplit> joined_splits(const FftProblem& problem, Intermediate middle,
                                     kernels::Join join = kernels::Join::through_l2);

/// The problem's loops, parted by whether they run outside all the transformed axes of the output.
struct PartedLoops {
  Axes items;
  Axes inner;
};

PartedLoops part_loops(const FftProblem& problem);

}  // namespace tilefly::pass
