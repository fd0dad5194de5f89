#include "solvers/host/problem_tiler.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/checked.hpp"
#include "solvers/host/estimate.hpp"

namespace tilefly::staging {
namespace {

/// Shorter runs waste the host's cache lines and prefetches.
constexpr std::int64_t least_fast_run_bytes = 2048;

/// With a shorter side, a product's kernels fall well short of their peak.
constexpr std::int64_t least_fast_side = 512;

/// A product's kernels work in tiles of this side.
constexpr std::int64_t side_multiple = 128;

/// In a block of a product. The factors' parts then take less than half of what the output's do.
constexpr std::int64_t side_to_depth = 8;

/// A chunk of this many times its halo sends little twice. One that is as many times shorter than the halo
/// saves hardly any room.
constexpr std::int64_t halo_ratio = 8;

}  // namespace

void ProblemTiler::add_axis(Along along, std::int64_t length,
                            std::initializer_list<std::optional<Footprint>> footprints) {
  along_.push_back(along);
  TiledAxis& axis = tiling_.axes.emplace_back(TiledAxis{.length = length});
  for (std::size_t index = 0; index < tiling_.arrays.size(); ++index) {
    TiledArray& array = tiling_.arrays[index];
    if (const std::optional<Footprint>& footprint =
            array.footprints.emplace_back(std::data(footprints)[index]))
      axis.interior = footprint->interior(axis.interior, array.whole.dimensions[footprint->axis].length);
  }
}

void ProblemTiler::add_loop(std::size_t index) {
  const Footprint loop{.axis = index};
  add_axis(Along::loop, tiling_.arrays.back().whole.dimensions[index].length, {loop, loop, loop});
}

void ProblemTiler::add_axes(const FftProblem& problem) {
  FftProblem rest = problem;
  for (std::size_t index = 0; index < problem.loops.size(); ++index) {
    if (!has_separate_parts(rest, index)) continue;
    add_loop(index);
    rest.loops[index].length = 1;
  }
}

void ProblemTiler::add_axes(const GemmProblem& problem) {
  for (std::size_t index = 0; index < problem.batch.size(); ++index) add_loop(index);
  const Footprint rows{.axis = problem.batch.size()};
  const Footprint columns{.axis = rows.axis + 1};
  // The longer side streams past the smaller factor, which stays. Of equal sides, that with longer runs does.
  const bool rows_stream = std::pair(problem.m, std::abs(problem.c.row_stride)) >
                           std::pair(problem.n, std::abs(problem.c.column_stride));
  if (!rows_stream) add_axis(Along::rows, problem.m, {rows, std::nullopt, rows});
  add_axis(Along::columns, problem.n, {std::nullopt, columns, columns});
  if (rows_stream) add_axis(Along::rows, problem.m, {rows, std::nullopt, rows});
  // Partial sums wait in the output, so it must have their precision.
  if (problem.k > 1 && !is_half(problem.output_type))
    add_axis(Along::depth, problem.k, {columns, rows, std::nullopt});
}

void ProblemTiler::add_axes(const ConvolutionProblem& problem) {
  // A fixed filter is on the device already.
  tiling_.arrays[filter_array].is_copied = !problem.fixed_filter;
  const auto add_loops = [&](bool of_filter_bank) {
    for (std::size_t index = 0; index < problem.loops.size(); ++index) {
      if ((problem.loops[index].signal_stride == 0) == of_filter_bank) add_loop(index);
    }
  };
  add_loops(false);
  if (!problem.circular) {
    const FilterAxis& slowest = problem.axes.front();
    const Footprint out{.axis = problem.loops.size()};
    const Footprint in{
        .axis = out.axis, .begin = slowest.offset - slowest.taps + 1, .end = slowest.offset + 1};
    add_axis(Along::signal, slowest.length, {in, std::nullopt, out});
  }
  // Innermost, so that a part of the signal stays while it meets all the filters.
  add_loops(true);
}

void ProblemTiler::add_axes(const StftProblem& problem) {
  for (std::size_t index = 0; index < problem.loops.size(); ++index) add_loop(index);
  const std::int64_t width = problem.window.length();
  // A single frame has no use for its hop, which may then be of any size.
  const std::int64_t hop = problem.frames == 1 ? width : problem.hop;
  const Footprint out{.axis = problem.loops.size()};
  if (problem.inverse) {
    const Footprint frames{.axis = out.axis,
                           .begin = problem.padding + hop - width,
                           .end = problem.padding + hop,
                           .period = hop};
    add_axis(Along::signal, problem.samples, {frames, out});
  } else {
    Footprint samples{
        .axis = out.axis, .step = hop, .begin = -problem.padding, .end = width - problem.padding};
    if (problem.reflects) {
      // The first and the last tile also need the samples that their frames mirror.
      const std::int64_t first_mirrored = problem.samples - 1 - reach_past_end(problem);
      samples.begin = std::min(samples.begin, first_mirrored - (problem.frames - 1) * hop);
      samples.end = std::max(samples.end, problem.padding + 1);
    }
    add_axis(Along::signal, problem.frames, {samples, out});
  }
}

/// Only the first array, which is the signal, may have a halo or a period.
Footprint ProblemTiler::first_footprint(std::size_t axis) const {
  return tiling_.arrays.front().footprints[axis].value_or(Footprint{});
}

/// About how many outputs' worth of input two neighbouring tiles share.
std::int64_t ProblemTiler::halo_of(std::size_t axis) const {
  const Footprint footprint = first_footprint(axis);
  return std::max<std::int64_t>((footprint.end - footprint.begin) / footprint.step - 1, 0);
}

void ProblemTiler::halve(std::size_t axis) {
  std::int64_t& chunk = tiling_.axes[axis].chunk;
  // Tiles are equal problems only if they start a multiple of the period apart.
  chunk = round_up(divide_up(chunk, 2), first_footprint(axis).period);
  if (along_[axis] != Along::loop && along_[axis] != Along::signal && chunk > 2 * side_multiple)
    chunk = round_up(chunk, side_multiple);
}

void ProblemTiler::halve_for_speed(std::size_t axis) {
  std::int64_t least = along_[axis] == Along::loop ? 1 : least_fast_side;
  if (along_[axis] == Along::signal)
    least = std::max(first_footprint(axis).period, halo_ratio * halo_of(axis));
  std::vector<std::size_t> streamed;
  for (std::size_t array = 0; array < tiling_.arrays.size(); ++array) {
    const std::int64_t stride = std::abs(tiling_.arrays[array].stride_along(axis));
    if (stride == 0) continue;
    streamed.push_back(array);
    least = std::max(least, divide_up(least_fast_run_bytes, stride));
  }
  for (; tiling_.axes[axis].chunk >= 2 * least; halve(axis)) {
    std::size_t bytes = 0;
    for (const std::size_t array : streamed) bytes += tiling_.part_bytes(array);
    if (bytes <= preferred_tile_bytes) break;
  }
}

ProblemTiler::ProblemTiler(Problem problem) : whole_(std::move(problem)) {
  for (const Layout& layout : layouts_of(whole_))
    tiling_.arrays.push_back({.argument = first_input_of(whole_) + tiling_.arrays.size(), .whole = layout});
  tiling_.first_output = tiling_.arrays.size() - 1;
  std::visit(
      [this](const auto& kind) {
        if constexpr (requires { this->add_axes(kind); }) this->add_axes(kind);
      },
      whole_);
  std::optional<std::size_t> longest_side;
  for (std::size_t axis = 0; axis < along_.size(); ++axis) {
    // Cutting the depth makes the kernels read the output too, so it must be far longer.
    const std::int64_t margin = along_[axis] == Along::depth ? 2 : 1;
    if (along_[axis] == Along::loop || along_[axis] == Along::signal) {
      halve_for_speed(axis);
    } else if (!longest_side || tiling_.axes[axis].length >= margin * tiling_.axes[*longest_side].length) {
      longest_side = axis;
    }
  }
  // Cutting a second side would send one factor more than once.
  if (longest_side) halve_for_speed(*longest_side);
}

bool ProblemTiler::shrink() {
  std::vector<TiledAxis>& axes = tiling_.axes;
  // Loops first, since that repeats nothing.
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (along_[axis] != Along::loop || axes[axis].chunk == 1) continue;
    halve(axis);
    return true;
  }
  // A product's thin panels are fast only while the other factor stays. Once it cannot, the factors are sent
  // least often if the output's block is large and square, and the depth is thin.
  const bool starts_blocks = std::holds_alternative<GemmProblem>(whole_) && !std::exchange(has_blocks_, true);
  std::size_t largest = 0;
  std::int64_t largest_size = 0;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    std::int64_t& chunk = axes[axis].chunk;
    if (starts_blocks && along_[axis] != Along::loop) chunk = axes[axis].length;
    const std::int64_t size = along_[axis] == Along::depth && chunk > 1 ? chunk * side_to_depth : chunk;
    if (size <= largest_size) continue;
    largest = axis;
    largest_size = size;
  }
  if (axes.empty() ||
      axes[largest].chunk <= std::max(first_footprint(largest).period, halo_of(largest) / halo_ratio))
    return false;
  halve(largest);
  return true;
}

void ProblemTiler::resize(Problem& problem, std::size_t axis, Range range) const {
  const Footprint footprint = first_footprint(axis);
  auto* const product = std::get_if<GemmProblem>(&problem);
  if (along_[axis] == Along::loop) {
    std::visit(
        [&](auto& kind) {
          if constexpr (requires { kind.loops; }) kind.loops[footprint.axis].length = range.length();
        },
        problem);
    if (product != nullptr) product->batch[footprint.axis].length = range.length();
  } else if (product != nullptr) {
    (along_[axis] == Along::depth  ? product->k
     : along_[axis] == Along::rows ? product->m
                                   : product->n) = range.length();
  } else if (auto* const convolution = std::get_if<ConvolutionProblem>(&problem)) {
    FilterAxis& slowest = convolution->axes.front();
    const Range read = footprint.of(range, slowest.signal_length);
    slowest.length = range.length();
    slowest.signal_length = read.length();
    slowest.offset += range.begin - read.begin;
  } else {
    auto& short_time = std::get<StftProblem>(problem);
    const Range samples = short_time.inverse ? range : footprint.of(range, short_time.samples);
    const Range frames = short_time.inverse ? footprint.of(range, short_time.frames) : range;
    short_time.samples = samples.length();
    short_time.frames = frames.length();
    short_time.padding += samples.begin - frames.begin * short_time.hop;
  }
}

Problem ProblemTiler::problem_of(const Tile& tile) const {
  Problem problem = whole_;
  for (std::size_t axis = 0; axis < along_.size(); ++axis) resize(problem, axis, tile.ranges[axis]);
  std::vector<Layout> layouts = layouts_of(problem);
  for (Layout& layout : layouts) layout = packed(layout);
  if (auto* transform = std::get_if<FftProblem>(&problem)) transform->in_place = false;
  return with_layouts(std::move(problem), layouts);
}

bool ProblemTiler::continues_sum(const Tile& tile) const {
  return !along_.empty() && along_.back() == Along::depth && tile.ranges.back().begin > 0;
}

}  // namespace tilefly::staging
