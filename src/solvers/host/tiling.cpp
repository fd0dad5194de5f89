#include "solvers/host/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>

#include "base/checked.hpp"
#include "solvers/host/flow.hpp"

namespace tilefly::staging {
namespace {

/// Shorter runs waste the host's cache lines and prefetches.
constexpr std::int64_t least_quick_run_bytes = 2048;

/// With a shorter side, a product's kernels fall well short of their peak.
constexpr std::int64_t least_quick_side = 512;

/// A product's kernels work in tiles of this side.
constexpr std::int64_t side_multiple = 128;

/// In a block of a product. The factors' parts then take less than half of what the output's do.
constexpr std::int64_t side_to_depth = 8;

/// A chunk of this many times a slide's overlap sends little twice. One that is as many times shorter than
/// the overlap saves hardly any room.
constexpr std::int64_t overlap_ratio = 8;

}  // namespace

std::int64_t Tiling::Cut::count() const {
  const std::int64_t first_end = std::max(interior.begin, chunk);
  const std::int64_t last_begin = std::min(interior.end, length - 1);
  return first_end > last_begin ? 1 : (last_begin - first_end) / chunk + 2;
}

Range Tiling::Cut::part(std::int64_t place) const {
  const std::int64_t end = std::max(interior.begin, chunk) + place * chunk;
  return {.begin = place == 0 ? 0 : end - chunk, .end = place == count() - 1 ? length : end};
}

std::size_t Tiling::Cut::kind_count() const {
  if (along == Along::slide) return std::min<std::size_t>(count(), 3);
  return length % chunk != 0 ? 2 : 1;
}

std::size_t Tiling::Cut::kind_at(std::int64_t place) const {
  if (place == count() - 1) return kind_count() - 1;
  return along == Along::slide && place > 0 ? 1 : 0;
}

bool Tiling::Cut::is_least() const { return chunk <= std::max(period, overlap / overlap_ratio); }

std::int64_t Tiling::Cut::least_quick_chunk() const {
  std::int64_t least = along == Along::loop ? 1 : least_quick_side;
  if (along == Along::slide) least = std::max(period, overlap_ratio * overlap);
  for (const std::int64_t step : steps) {
    if (step != 0) least = std::max(least, divide_up(least_quick_run_bytes, std::abs(step)));
  }
  return least;
}

void Tiling::Cut::halve() {
  chunk = round_up(divide_up(chunk, std::int64_t{2}), period);
  if (along != Along::loop && along != Along::slide && chunk > 2 * side_multiple)
    chunk = round_up(chunk, side_multiple);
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

void Tiling::add_slide(std::size_t output) {
  if (!slide_) return;
  Cut& cut = cuts_.emplace_back(Cut{.along = Along::slide,
                                    .length = slide_->outputs,
                                    .steps = {slide_->in_step},
                                    .interior = slide_->interior(),
                                    .period = slide_->period,
                                    .overlap = slide_->overlap()});
  cut.steps[output] = slide_->out_step;
}

void Tiling::add_cuts(const ConvolutionProblem& problem) {
  // A bank's loops are innermost, so that a part of the signal stays while it meets all the filters.
  for (const bool of_bank : {false, true}) {
    if (of_bank) add_slide(most_arrays - 1);
    for (std::size_t index = 0; index < problem.loops.size(); ++index) {
      const FilterAxis& loop = problem.loops[index];
      if ((loop.signal_stride == 0) != of_bank) continue;
      cuts_.push_back({.loop = index,
                       .length = loop.length,
                       .steps = {in_bytes(loop.signal_stride, problem.signal_type),
                                 in_bytes(loop.filter_stride, problem.filter_type),
                                 in_bytes(loop.out_stride, output_type(problem))}});
    }
  }
}

void Tiling::add_cuts(const StftProblem& problem) {
  const std::vector<Layout> layouts = layouts_of(problem);
  for (std::size_t index = 0; index < problem.loops.size(); ++index) {
    const Axis& loop = problem.loops[index];
    cuts_.push_back({.loop = index,
                     .length = loop.length,
                     .steps = {in_bytes(loop.in_stride, layouts.front().type),
                               in_bytes(loop.out_stride, layouts.back().type)}});
  }
  add_slide(1);
}

std::size_t Tiling::streamed_bytes(const Cut& cut) const {
  const std::vector<std::size_t> parts = part_bytes();
  std::size_t streamed = 0;
  for (std::size_t array = 0; array < parts.size(); ++array)
    streamed += cut.steps[array] != 0 ? parts[array] : 0;
  return streamed;
}

Tiling::Tiling(Problem problem) : whole_(std::move(problem)), slide_(slide_of(whole_)) {
  std::visit([this](const auto& kind) { add_cuts(kind); }, whole_);
  const auto cut_for_speed = [&](Cut& cut) {
    while (cut.chunk >= 2 * cut.least_quick_chunk() && streamed_bytes(cut) > quick_tile_bytes) cut.halve();
  };
  Cut* longest_side = nullptr;
  for (Cut& cut : cuts_) {
    if (cut.along == Along::loop || cut.along == Along::slide) {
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
  if (!slide_ && !std::exchange(has_blocks_, true)) {
    for (Cut& cut : cuts_) cut.chunk = cut.along == Along::loop ? 1 : cut.length;
  }
  const auto cut = std::ranges::max_element(cuts_, {}, [](const Cut& side) {
    return side.along == Along::depth && side.chunk > 1 ? side.chunk * side_to_depth : side.chunk;
  });
  if (cut == cuts_.end() || cut->is_least()) return false;
  cut->halve();
  return true;
}

std::int64_t Tiling::tile_count() const {
  std::int64_t count = 1;
  for (const Cut& cut : cuts_) count = checked_multiply(count, cut.count());
  return count;
}

std::size_t Tiling::shape_count() const {
  std::size_t count = 1;
  for (const Cut& cut : cuts_) count *= cut.kind_count();
  return count;
}

void Tiling::resize(Problem& problem, const Cut& cut, Range part) const {
  const std::int64_t length = part.end - part.begin;
  auto* const product = std::get_if<GemmProblem>(&problem);
  if (cut.along == Along::slide) {
    problem = part_of(std::move(problem), slide_.value(), part);
  } else if (product == nullptr) {
    std::visit(
        [&](auto& kind) {
          if constexpr (requires { kind.loops; }) kind.loops[cut.loop].length = length;
        },
        problem);
  } else if (cut.along == Along::loop) {
    product->batch[cut.loop].length = length;
  } else if (cut.along == Along::depth) {
    product->k = length;
  } else {
    (cut.along == Along::rows ? product->m : product->n) = length;
  }
}

// A shape has a digit for each cut, the innermost lowest, which is the kind of its place.
Problem Tiling::shape(std::size_t index) const {
  Problem shape = whole_;
  for (const Cut& cut : cuts_ | std::views::reverse) {
    const std::size_t kind = std::exchange(index, index / cut.kind_count()) % cut.kind_count();
    const bool is_last = kind + 1 == cut.kind_count();
    resize(shape, cut, cut.part(is_last ? cut.count() - 1 : static_cast<std::int64_t>(kind)));
  }
  return shape;
}

Tiling::Tile Tiling::tile(std::int64_t index) const {
  Tile tile;
  std::size_t unit = 1;
  for (const Cut& cut : cuts_ | std::views::reverse) {
    const std::int64_t place = std::exchange(index, index / cut.count()) % cut.count();
    const Range part = cut.part(place);
    const Range read = cut.along == Along::slide ? slide_.value().inputs_for(part) : part;
    for (std::size_t array = 0; array < most_arrays; ++array)
      tile.offsets[array] += (array == 0 ? read : part).begin * cut.steps[array];
    if (cut.along == Along::depth) tile.continues_sum = place > 0;
    tile.shape += unit * cut.kind_at(place);
    unit *= cut.kind_count();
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
  // Without a slide, the first shape is the largest.
  for (std::size_t index = 0; index < (slide_ ? shape_count() : 1); ++index) {
    const std::vector<Layout> layouts = layouts_of(shape(index));
    parts.resize(layouts.size());
    for (std::size_t array = 0; array < parts.size(); ++array) {
      parts[array] =
          std::max(parts[array], round_up(extent_of(packed(layouts[array])).bytes(), workspace_alignment));
    }
  }
  if (has_fixed_filter(whole_)) parts[filter_array] = 0;
  return parts;
}

}  // namespace tilefly::staging
