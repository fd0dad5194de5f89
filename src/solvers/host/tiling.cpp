#include "solvers/host/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "base/checked.hpp"
#include "planner/plan.hpp"

namespace tilefly::staging {
namespace {

/// What a tile moves, up and down together. It gives every mover a piece, and takes about a millisecond,
/// which is all that the first upload and the last download then add.
constexpr std::size_t quick_tile_bytes = std::size_t{64} << 20;

/// Shorter runs waste the host's cache lines and prefetches.
constexpr std::int64_t least_quick_run_bytes = 2048;

/// With a shorter side, a product's kernels fall well short of their peak.
constexpr std::int64_t least_quick_side = 512;

/// A product's kernels work in tiles of this side.
constexpr std::int64_t side_multiple = 128;

/// In a block of a product. The factors' parts then take less than half of what the output's do.
constexpr std::int64_t side_to_depth = 8;

}  // namespace

std::int64_t Tiling::Cut::least_quick_chunk() const {
  std::int64_t least = along == Along::loop ? 1 : least_quick_side;
  for (const std::int64_t step : steps) {
    if (step != 0) least = std::max(least, divide_up(least_quick_run_bytes, std::abs(step)));
  }
  return least;
}

void Tiling::Cut::halve() {
  chunk = divide_up(chunk, std::int64_t{2});
  if (along != Along::loop && chunk > 2 * side_multiple) chunk = round_up(chunk, side_multiple);
}

void Tiling::add_cuts(const FftProblem& problem) {
  FftProblem rest = problem;
  for (std::size_t index = 0; index < problem.loops.size(); ++index) {
    if (!has_separate_parts(rest, index)) continue;
    const Axis& loop = problem.loops[index];
    cuts_.push_back({.loop = index,
                     .length = loop.length,
                     .steps = {in_bytes(loop.in_stride, input_type(problem)),
                               in_bytes(loop.out_stride, output_type(problem))}});
    rest.loops[index].length = 1;
  }
}

void Tiling::add_cuts(const GemmProblem& problem) {
  const auto steps = [&](std::int64_t a, std::int64_t b, std::int64_t c) {
    return std::array{in_bytes(a, problem.input_type), in_bytes(b, problem.input_type),
                      in_bytes(c, problem.output_type)};
  };
  for (std::size_t index = 0; index < problem.batch.size(); ++index) {
    const BatchAxis& axis = problem.batch[index];
    cuts_.push_back(
        {.loop = index, .length = axis.length, .steps = steps(axis.a_stride, axis.b_stride, axis.c_stride)});
  }
  const Cut rows{.along = Along::rows,
                 .length = problem.m,
                 .steps = steps(problem.a.row_stride, 0, problem.c.row_stride)};
  const Cut columns{.along = Along::columns,
                    .length = problem.n,
                    .steps = steps(0, problem.b.column_stride, problem.c.column_stride)};
  // The longer side streams past the smaller factor, which stays. Of equal sides, that with longer runs does.
  const bool rows_stream =
      std::pair(rows.length, std::abs(rows.steps[2])) > std::pair(columns.length, std::abs(columns.steps[2]));
  cuts_.push_back(rows_stream ? columns : rows);
  cuts_.push_back(rows_stream ? rows : columns);
  // Partial sums wait in the output, so it must have their precision.
  if (problem.k > 1 && !is_half(problem.output_type)) {
    cuts_.push_back({.along = Along::depth,
                     .length = problem.k,
                     .steps = steps(problem.a.column_stride, problem.b.row_stride, 0)});
  }
}

std::size_t Tiling::streamed_bytes(const Cut& cut) const {
  const std::vector<std::size_t> parts = part_bytes();
  std::size_t streamed = 0;
  for (std::size_t array = 0; array < parts.size(); ++array)
    streamed += cut.steps[array] != 0 ? parts[array] : 0;
  return streamed;
}

Tiling::Tiling(Problem problem) : whole_(std::move(problem)) {
  if (const auto* product = std::get_if<GemmProblem>(&whole_)) {
    add_cuts(*product);
  } else {
    add_cuts(std::get<FftProblem>(whole_));
  }
  const auto cut_for_speed = [&](Cut& cut) {
    while (cut.chunk >= 2 * cut.least_quick_chunk() && streamed_bytes(cut) > quick_tile_bytes) cut.halve();
  };
  Cut* longest_side = nullptr;
  for (Cut& cut : cuts_) {
    if (cut.along == Along::loop) {
      cut_for_speed(cut);
    } else if (longest_side == nullptr ||
               cut.length >= (cut.along == Along::depth ? 2 : 1) * longest_side->length) {
      longest_side =
          &cut;  // Cutting the depth makes the kernels read the output too, so it must be far longer.
    }
  }
  // Cutting a second side would send one factor more than once.
  if (longest_side != nullptr) cut_for_speed(*longest_side);
}

bool Tiling::shrink() {
  // Loops first, since that repeats nothing.
  for (Cut& cut : cuts_) {
    if (cut.along != Along::loop || cut.chunk == 1) continue;
    cut.halve();
    return true;
  }
  // Thin panels are quick only while the other factor stays. Once it cannot, the factors cross least often if
  // the output's block is large and square, and the depth is thin.
  if (!std::exchange(has_blocks_, true)) {
    for (Cut& cut : cuts_) cut.chunk = cut.along == Along::loop ? 1 : cut.length;
  }
  const auto cut = std::ranges::max_element(cuts_, {}, [](const Cut& side) {
    return side.along == Along::depth && side.chunk > 1 ? side.chunk * side_to_depth : side.chunk;
  });
  if (cut == cuts_.end() || cut->chunk == 1) return false;
  cut->halve();
  return true;
}

std::int64_t Tiling::tile_count() const {
  std::int64_t count = 1;
  for (const Cut& cut : cuts_) count = checked_multiply(count, cut.count());
  return count;
}

std::size_t Tiling::shape_count() const {
  return std::size_t{1} << std::ranges::count_if(cuts_, &Cut::is_ragged);
}

// A shape has a bit for each ragged cut, the innermost lowest, which is set at that cut's end.
Problem Tiling::shape(std::size_t index) const {
  Problem shape = whole_;
  auto* const product = std::get_if<GemmProblem>(&shape);
  for (const Cut& cut : cuts_ | std::views::reverse) {
    const bool is_at_end = cut.is_ragged() && std::exchange(index, index / 2) % 2 != 0;
    const std::int64_t length = is_at_end ? cut.length % cut.chunk : cut.chunk;
    if (product == nullptr) {
      std::get<FftProblem>(shape).loops[cut.loop].length = length;
    } else if (cut.along == Along::loop) {
      product->batch[cut.loop].length = length;
    } else if (cut.along == Along::depth) {
      product->k = length;
    } else {
      (cut.along == Along::rows ? product->m : product->n) = length;
    }
  }
  return shape;
}

Tiling::Tile Tiling::tile(std::int64_t index) const {
  Tile tile;
  std::size_t bit = 1;
  for (const Cut& cut : cuts_ | std::views::reverse) {
    const std::int64_t place = std::exchange(index, index / cut.count()) % cut.count();
    for (std::size_t array = 0; array < most_arrays; ++array)
      tile.offsets[array] += place * cut.chunk * cut.steps[array];
    if (cut.along == Along::depth) tile.continues_sum = place > 0;
    if (!cut.is_ragged()) continue;
    if (place == cut.count() - 1) tile.shape |= bit;
    bit *= 2;
  }
  return tile;
}

std::int64_t Tiling::period_of(std::size_t array) const {
  std::int64_t period = 1;
  for (const Cut& cut : cuts_ | std::views::reverse) {
    if (cut.count() > 1 && cut.steps[array] != 0) break;
    period *= cut.count();
  }
  return period;
}

std::vector<std::size_t> Tiling::part_bytes() const {
  std::vector<std::size_t> parts;
  for (const Layout& layout : layouts_of(shape(0))) {
    parts.push_back(round_up(extent_of(packed(layout)).bytes(), workspace_alignment));
  }
  return parts;
}

}  // namespace tilefly::staging
