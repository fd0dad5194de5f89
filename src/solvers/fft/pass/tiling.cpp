#include "solvers/fft/pass/tiling.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "kernels/fft/stage_shape.cuh"
#include "solvers/fft/pass/pitches.hpp"

namespace tilefly::pass {
namespace {

using kernels::Access;
using kernels::AxisTransform;
using kernels::Core;
using kernels::Space;
using Numbers = std::vector<std::int64_t>;
using Order = std::vector<std::size_t>;

/// An input that repeats along a loop gains nothing from it.
std::int64_t nearness(std::int64_t in_stride, std::int64_t out_stride) {
  return in_stride == 0 ? std::abs(out_stride) : std::min(std::abs(in_stride), std::abs(out_stride));
}

template <class Key>
Order sorted_by(std::size_t count, Key key) {
  Order order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, key);
  return order;
}

template <int Capacity>
void append(kernels::Dimensions<Capacity>& dimensions, const kernels::Dimension& dimension) {
  dimensions.at[dimensions.count++] = dimension;
}

kernels::SegmentStride times(kernels::SegmentStride segment_stride, std::int64_t steps) {
  segment_stride.filter *= steps;
  segment_stride.start *= steps;
  segment_stride.inside = static_cast<int>(segment_stride.inside * steps);
  return segment_stride;
}

bool continues(const PassLoop& outer, const PassLoop& inner) {
  const kernels::SegmentStride next = times(inner.segment_stride, inner.length);
  return outer.sliced_length == 0 && inner.sliced_length == 0 &&
         outer.in_stride == inner.in_stride * inner.length &&
         outer.out_stride == inner.out_stride * inner.length &&
         outer.position == inner.position * inner.length && outer.segment_stride.filter == next.filter &&
         outer.segment_stride.start == next.start && outer.segment_stride.inside == next.inside &&
         outer.segment_stride.axis == next.axis;
}

bool has_sliced_loop(const PassTask& task) {
  return std::ranges::any_of(task.loops, [](const PassLoop& loop) { return loop.sliced_length != 0; });
}

/// Builds a pass's constants. A tile's dimensions are the transformed axes, then the tiled loops. Boundary b
/// is the tile before transform b, or after the last.
class PassBuilder {
 public:
  PassBuilder(const Tiling& tiling, std::int64_t padded_bytes)
      : tiling_(tiling), task_(*tiling.task), transforms_(task_.axes.size()), padded_bytes_(padded_bytes) {
    for (std::size_t axis = 0; axis < task_.rank(); ++axis) {
      const Access& source = task_.axes[axis].source;
      const Access& sink = task_.last_transform_of(axis).sink;
      tile_.push_back({.in = source.stride * source.index_step,
                       .out = sink.stride * sink.index_step,
                       .position = task_.factored ? 1 : 0,
                       .segment_stride = source.segment_stride});
    }
    divide_loops();
    order_ = sorted_by(tile_.size(),
                       [&](std::size_t index) { return nearness(tile_[index].in, tile_[index].out); });
  }

  TiledPass build() && {
    pass_.shape.transform_count = static_cast<int>(transforms_);
    for (std::size_t number = 0; number < transforms_; ++number) start_transform(number);
    for (std::size_t boundary = 0; boundary <= transforms_; ++boundary) connect(boundary);
    for (std::size_t number = 0; number < transforms_; ++number)
      lay_out_work_area(pass_.shape.transforms[number]);
    if (tiling_.source.is_ring) find_ring_runs();
    return pass_;
  }

 private:
  /// A step that knows the line's position finds its place along a long axis by itself.
  [[nodiscard]] kernels::Dimension addressed(kernels::Dimension dimension) const {
    if (dimension.position != 0 && task_.axes.front().source.index_step > 1) dimension.in = 0;
    if (dimension.position != 0 && task_.axes.back().sink.index_step > 1) dimension.out = 0;
    return dimension;
  }

  void find_ring_runs() {
    if (std::ranges::count(task_.loops, 0, &PassLoop::in_stride) > 0) return;  // Tiles share what they read.
    std::int64_t run = 1;
    kernels::TileDimensions runs;
    for (const std::size_t index : sorted_by(tile_.size(), [&](std::size_t at) { return tile_[at].in; })) {
      if (tile_[index].in == run) {
        run *= extent_at(0, index);
      } else {
        append(runs, {.extent = extent_at(0, index), .in = tile_[index].in * bytes_at(0)});
      }
    }
    if (run * bytes_at(0) < kernels::cache_line_bytes) return;
    pass_.shape.ring_run = run * bytes_at(0);
    pass_.shape.ring_runs = runs;
  }

  void divide_loops() {
    const std::int64_t in_bytes = tiling_.source.space == Space::shared ? 0 : bytes_at(0);
    for (std::size_t index = 0; index < task_.loops.size(); ++index) {
      const PassLoop& loop = task_.loops[index];
      const std::int64_t width = index < tiling_.widths.size() ? tiling_.widths[index] : 1;
      // The last loop is taken as ragged even if it is not, so that one kernel serves every batch size.
      const bool is_batch = index + 1 == task_.loops.size() && width < loop.length;
      const bool ragged = has_sliced_loop(task_) ? loop.sliced_length != 0
                                                 : width > 1 && (is_batch || loop.length % width != 0);
      if (ragged) pass_.ragged_length = std::max(loop.length, loop.sliced_length);
      if (width > 1)
        tile_.push_back(
            {width, loop.in_stride, loop.out_stride, loop.position, ragged ? 1 : 0, loop.segment_stride});
      if (width == loop.length) continue;
      append(pass_.shape.tiles, addressed({.extent = divide_up(loop.length, width),
                                           .in = width * loop.in_stride * in_bytes,
                                           .out = width * loop.out_stride * bytes_at(transforms_),
                                           .position = width * loop.position,
                                           .ragged = ragged ? width : 0,
                                           .segment_stride = times(loop.segment_stride, width)}));
    }
    pass_.tiles = total_extent(pass_.shape.tiles);
  }

  [[nodiscard]] std::int64_t bytes_at(std::size_t boundary) const {
    const Access& access = boundary < transforms_ ? task_.axes[boundary].source : task_.axes.back().sink;
    return element_bytes(task_.precision, access);
  }

  [[nodiscard]] std::int64_t extent_at(std::size_t boundary, std::size_t dimension) const {
    if (dimension >= task_.rank()) return tile_[dimension].extent;
    std::int64_t extent = task_.axes[dimension].in_extent;
    for (std::size_t transform = dimension; transform < boundary; ++transform) {
      if (task_.axis_of(transform) == dimension) extent = task_.axes[transform].out_extent;
    }
    return extent;
  }

  [[nodiscard]] std::int64_t elements_at(std::size_t boundary) const {
    std::int64_t count = 1;
    for (std::size_t dimension = 0; dimension < tile_.size(); ++dimension)
      count *= extent_at(boundary, dimension);
    return count;
  }

  /// At either end of the pass, which of an axis's two factors is the slower digit of its index.
  [[nodiscard]] std::optional<std::size_t> slow_factor_at(std::size_t boundary) const {
    if (!task_.factored || boundary == 1) return std::nullopt;
    return boundary == 0 ? 0 : 1;
  }

  /// As a copy sees it: the faster of two factors stands for their whole axis.
  [[nodiscard]] std::int64_t resting_extent(std::size_t boundary, std::size_t dimension) const {
    const std::optional<std::size_t> slow = slow_factor_at(boundary);
    if (!slow || dimension >= task_.rank()) return extent_at(boundary, dimension);
    if (dimension == *slow) return 1;
    return boundary == 0 ? task_.factored->in_extent : task_.factored->out_extent;
  }

  [[nodiscard]] Order lines_of(std::size_t transform) const {
    Order lines = order_;
    std::erase(lines, task_.axis_of(transform));
    return lines;
  }

  /// All of a transform but its pitches and strides.
  void start_transform(std::size_t number) {
    const Method& method = tiling_.methods[number];
    const PassAxis axis = with_prime_method(task_.axes[number], method.prime_method);
    AxisTransform& transform = pass_.shape.transforms[number];
    transform = {.core = method.core,
                 .given_filter = task_.fuses_inverse && convolves(axis.core),
                 .source = axis.source,
                 .sink = axis.sink};
    for (const int radix : method.radices) transform.digits[transform.digit_count++].radix = radix;
    if (method.core == Core::from_real) transform.sink.period = method.radices.front();
    transform.source.outermost = number == 0 && tiling_.source.outermost;
    transform.sink.outermost = number + 1 == transforms_ && tiling_.sink.outermost;
    for (int digit = 0; digit + 1 < transform.digit_count; ++digit) {
      const std::int64_t entries =
          kept_of(transform, digit) * radix_product(transform, digit + 1, transform.digit_count);
      transform.digits[digit].factored = entries * work_bytes() > kernels::most_twiddle_bytes;
    }
    for (const std::size_t dimension : lines_of(number)) {
      append(transform.lines, {.extent = extent_at(number, dimension),
                               .position = tile_[dimension].position,
                               .ragged = tile_[dimension].ragged,
                               .segment_stride = tile_[dimension].segment_stride});
    }
  }

  /// How many neighbouring lines lie nearer to each other than the elements of one line do.
  [[nodiscard]] int interleave_of(std::size_t transform, const Numbers& strides) const {
    std::int64_t lines = 1;
    for (const std::size_t dimension : lines_of(transform)) {
      if (std::abs(strides[dimension]) >= std::abs(strides[task_.axis_of(transform)])) break;
      lines *= extent_at(transform, dimension);
    }
    return static_cast<int>(lines);
  }

  /// Points one end of a transform at an array with these strides.
  void attach(std::size_t number, bool is_source, Space space, const Numbers& strides) {
    AxisTransform& transform = pass_.shape.transforms[number];
    Access& access = is_source ? transform.source : transform.sink;
    access.space = space;
    access.stride = strides[task_.axis_of(number)] / access.index_step;
    access.interleave = interleave_of(number, strides);
    if (space == Space::cluster) access.cluster_width = tiling_.cluster_width;
    int digit = 0;
    for (const std::size_t dimension : lines_of(number)) {
      kernels::Dimension& line = transform.lines.at[digit++];
      (is_source ? line.in : line.out) = line.position != 0 && access.index_step > 1 ? 0 : strides[dimension];
    }
  }

  void connect(std::size_t boundary) {
    const bool first = boundary == 0;
    const bool last = boundary == transforms_;
    Numbers strides;
    for (const kernels::Dimension& dimension : tile_) strides.push_back(first ? dimension.in : dimension.out);
    const PassEnd& end = first ? tiling_.source : tiling_.sink;
    if ((first || last) && !end.staged) {
      if (end.space == Space::shared) pass_.shared_bytes = elements_at(0) * bytes_at(0);
      attach(first ? 0 : transforms_ - 1, first, end.space, strides);
      return;
    }

    const Order order = sorted_by(tile_.size(), [&](std::size_t index) { return std::abs(strides[index]); });
    const Numbers pitches = lay_out_boundary(boundary, order);
    if (!first) attach(boundary - 1, false, Space::shared, pitches);
    if (!last) attach(boundary, true, Space::shared, pitches);
    if (!first && !last) return;
    kernels::Staging& staging = first ? pass_.shape.load : pass_.shape.store;
    staging.space = end.space;
    if (last && task_.added_hop != 0) {
      pass_.shape.overlap = {.count = static_cast<int>(tile_[1].extent),
                             .length = static_cast<int>(task_.window.length()),
                             .hop = static_cast<int>(task_.added_hop),
                             .frame_pitch = static_cast<int>(pitches[1]),
                             .index_pitch = static_cast<int>(pitches[0])};
    }
    for (const std::size_t index : order) {
      append(staging.elements, {.extent = resting_extent(boundary, index),
                                .in = first ? strides[index] : pitches[index],
                                .out = first ? pitches[index] : strides[index],
                                .ragged = tile_[index].ragged});
    }
  }

  /// The pitch of each of the tile's dimensions while it rests in shared memory, nested in `order`.
  Numbers lay_out_boundary(std::size_t boundary, const Order& order) {
    Numbers rank(order.size());
    SharedArray array{.extents = {}, .element_bytes = bytes_at(boundary)};
    for (const std::size_t index : order) {
      rank[index] = std::ssize(array.extents);
      array.extents.push_back(resting_extent(boundary, index));
    }
    if (padded_bytes_ > 0 && boundary > 0)
      array.accesses.push_back(spread_over_tile(boundary - 1, false, rank));
    if (padded_bytes_ > 0 && boundary < transforms_)
      array.accesses.push_back(spread_over_tile(boundary, true, rank));
    const Numbers nested = reserve(array);
    Numbers pitches;
    for (const std::int64_t place : rank) pitches.push_back(nested[static_cast<std::size_t>(place)]);
    if (const std::optional<std::size_t> slow = slow_factor_at(boundary))
      pitches[*slow] = pitches[1 - *slow] * task_.axes[1 - *slow].length;
    return pitches;
  }

  [[nodiscard]] Spread spread_over_tile(std::size_t number, bool is_source, const Numbers& rank) const {
    const AxisTransform& transform = pass_.shape.transforms[number];
    const kernels::StageShape stage = stage_shape(transform, is_source ? 0 : stage_count(transform) - 1);
    const Access& access = is_source ? transform.source : transform.sink;
    const std::int64_t skip = skip_of(access.step, is_source) * access.index_step;
    const std::int64_t own = rank[task_.axis_of(number)];
    const std::int64_t moved = access.index_step > 1 ? rank[1 - number] : own;
    Spread along;
    for (int digit = 0; digit < stage.others.count; ++digit) {
      const kernels::Dimension& other = stage.others.at[digit];
      along.push_back({static_cast<std::size_t>(moved), other.extent, other.position * skip});
    }
    Spread spread;
    for (const std::size_t dimension : lines_of(number)) {
      if (rank[dimension] > own) {
        spread.insert(spread.end(), along.begin(), along.end());
        along.clear();
      }
      spread.push_back({static_cast<std::size_t>(rank[dimension]), extent_at(number, dimension), 1});
    }
    spread.insert(spread.end(), along.begin(), along.end());
    return spread;
  }

  /// The work area's dimensions are the digits from last to first, and then the line.
  static Spread spread_over_work_area(const AxisTransform& transform, int number) {
    const kernels::StageShape stage = stage_shape(transform, number);
    const auto line = static_cast<std::size_t>(transform.digit_count);
    Spread spread{{line, stage.interleave, 1}};
    for (int digit = 0; digit < stage.others.count; ++digit) {
      // While no pitches are chosen, each digit's pitch is its dimension's number.
      spread.push_back(
          {static_cast<std::size_t>(stage.others.at[digit].in), stage.others.at[digit].extent, 1});
    }
    spread.push_back({line, total_extent(transform.lines) / stage.interleave, stage.interleave});
    return spread;
  }

  void lay_out_work_area(AxisTransform& transform) {
    if (stage_count(transform) == 1) return;
    SharedArray array{.extents = {},
                      .element_bytes = work_bytes(),
                      .spare = transform.source.prime_method == kernels::PrimeMethod::permutation ? 1 : 0};
    for (int digit = transform.digit_count; digit-- > 0;) {
      transform.digits[digit].pitch = static_cast<int>(array.extents.size());
      array.extents.push_back(kept_of(transform, digit));
    }
    array.extents.push_back(total_extent(transform.lines));
    for (int stage = 0; padded_bytes_ > 0 && stage < stage_count(transform); ++stage) {
      array.accesses.push_back(spread_over_work_area(transform, stage));
    }
    const Numbers pitches = reserve(array);
    for (int digit = 0; digit < transform.digit_count; ++digit) {
      int& pitch = transform.digits[digit].pitch;
      pitch = static_cast<int>(pitches[static_cast<std::size_t>(pitch)]);
    }
    transform.line_pitch = static_cast<int>(pitches[static_cast<std::size_t>(transform.digit_count)]);
  }

  /// Every array starts at the bottom of shared memory, since a barrier always parts one from the next.
  Numbers reserve(const SharedArray& array) {
    Numbers pitches = choose_pitches(array, padded_bytes_);
    pass_.shared_bytes = std::max(pass_.shared_bytes, pitches.back() * array.element_bytes);
    return pitches;
  }

  [[nodiscard]] std::int64_t work_bytes() const { return value_bytes(task_.precision); }

  const Tiling& tiling_;
  const PassTask& task_;
  std::size_t transforms_;
  std::int64_t padded_bytes_;
  std::vector<kernels::Dimension> tile_;  ///< With strides in device memory.
  Order order_;                           ///< Of the tile's dimensions within a transform's lines.
  TiledPass pass_;
};

}  // namespace

PassTask with_sorted_loops(PassTask task) {
  std::ranges::stable_sort(task.loops, {},
                           [](const PassLoop& loop) { return nearness(loop.in_stride, loop.out_stride); });
  PassLoops merged;
  for (const PassLoop& loop : task.loops) {
    if (loop.length == 1) continue;
    const auto precedes = [&](const PassLoop& inner) { return continues(loop, inner); };
    if (const auto inner = std::ranges::find_if(merged, precedes); inner != merged.end()) {
      inner->length *= loop.length;
    } else {
      merged.push_back(loop);
    }
  }
  task.loops = std::move(merged);
  return task;
}

Numbers widths_for(const PassTask& task, std::int64_t lines) {
  Numbers widths;
  for (const PassLoop& loop : task.loops) {
    if (lines <= 1 || widths.size() == most_tiled_loops) break;
    widths.push_back(std::min(lines, loop.length));
    // Tiles can overhang only one loop, and must not reach into the next slice.
    while (has_sliced_loop(task) && loop.length % widths.back() != 0) --widths.back();
    lines /= loop.length;
  }
  return widths;
}

TiledPass lay_out(const Tiling& tiling, std::int64_t padded_bytes) {
  return PassBuilder(tiling, padded_bytes).build();
}

std::string describe(const Tiling& tiling) {
  const std::string methods =
      join(tiling.methods, ',', [](const Method& method) { return describe(method); });
  return format("{}{} by {}{}", tiling.source.staged ? "copy+" : "", methods, checked_product(tiling.widths),
                tiling.sink.staged ? "+copy" : "");
}

}  // namespace tilefly::pass
