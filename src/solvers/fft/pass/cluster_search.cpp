// In a cluster, block r makes tile r of both passes. The first pass's tiles divide the axis that the second
// transforms, and the second's divide the axis that the first transformed last.
#include <algorithm>
#include <array>

#include "base/checked.hpp"
#include "machine/gpu_profile.hpp"
#include "solvers/fft/pass/search.hpp"

namespace tilefly::pass {
namespace {

using kernels::Space;

constexpr std::array cluster_sizes{2, 3, 4, 5, 6, 8, 10, 12, 15, 16};
/// Blocks smaller than this spend their time at the cluster's barriers.
constexpr std::int64_t least_block_bytes = 4096;

/// A block's share of an axis, in whole sectors if that leaves no block empty.
std::int64_t width_for(std::int64_t length, int blocks) {
  const std::int64_t least = divide_up(length, blocks);
  for (const int multiple : {8, 4, 2}) {
    const std::int64_t width = round_up(least, multiple);
    if (divide_up(length, width) == blocks && width * 8 <= least * 9) return width;
  }
  return least;
}

struct Halves {
  PassTask first;
  PassTask second;
};

/// Moves the data between the passes from device memory to the second pass's tile, in the same order.
/// The first pass's axes are the second's first loops, and its first loop is the second's axis. Both may have
/// a slice of the batch as their last loop.
void lay_out_in_shared_memory(Halves& halves, std::int64_t width) {
  Axes tile;
  for (const PassAxis& axis : halves.first.axes)
    tile.push_back({.length = axis.out_extent, .out_stride = axis.sink.stride});
  tile.back().length = width;
  for (const PassLoop& loop : halves.first.loops)
    tile.push_back({.length = loop.length, .out_stride = loop.out_stride});
  make_dense(tile, false);

  const std::size_t axes = halves.first.axes.size();
  for (std::size_t index = 0; index < axes; ++index)
    halves.first.axes[index].sink.stride = halves.second.loops[index].in_stride = tile[index].out_stride;
  halves.second.axes.front().source.stride = halves.first.loops.front().out_stride = tile[axes].out_stride;
  if (halves.first.loops.size() > 1)
    halves.second.loops.back().in_stride = halves.first.loops.back().out_stride = tile.back().out_stride;
}

/// The widths of a tile that takes all of each loop but one.
std::vector<std::int64_t> all_but(const PassTask& task, std::size_t loop, std::int64_t width) {
  std::vector<std::int64_t> widths(task.loops.size());
  std::ranges::transform(task.loops, widths.begin(), &PassLoop::length);
  widths[loop] = width;
  return widths;
}

PassDesigns tilings_with(PassTask task, Tiling tiling, const std::vector<std::vector<Method>>& method_sets,
                         const gpu::DeviceProperties& device) {
  tiling.task = std::make_shared<const PassTask>(std::move(task));
  PassDesigns designs;
  for (const std::vector<Method>& methods : method_sets) {
    tiling.methods = methods;
    add_stagings(designs, tiling, device);
  }
  return designs;
}

}  // namespace

std::vector<Design> cluster_designs(PassSplit split, const gpu::Device& device, Breadth breadth) {
  const gpu::DeviceProperties& properties = device.properties();
  if (split.passes.size() != 2 || split.passes[1].axes.size() != 1 ||
      split.passes[1].loops.size() > most_tiled_loops) {
    return {};
  }
  const auto shared = std::make_shared<const PassSplit>(std::move(split));
  const Halves halves{shared->passes[0], shared->passes[1]};
  const std::int64_t first_length = halves.first.loops.front().length;
  const std::int64_t second_length = halves.first.axes.back().out_extent;
  const bool is_ragged = shared->slice_width != 0;  // Tiles can then overhang nothing else.
  const auto first_methods = methods_for(halves.first);
  const auto second_methods = methods_for(halves.second);

  std::vector<Design> designs;
  for (const int blocks : cluster_sizes) {
    if (is_ragged && (first_length % blocks != 0 || second_length % blocks != 0)) continue;
    const std::int64_t first_width = is_ragged ? first_length / blocks : width_for(first_length, blocks);
    const std::int64_t second_width = is_ragged ? second_length / blocks : width_for(second_length, blocks);
    const std::int64_t block_bytes = shared->middle_bytes / blocks;
    if (divide_up(first_length, first_width) != blocks || divide_up(second_length, second_width) != blocks ||
        block_bytes > shared_bytes_each(2, properties) || (block_bytes < least_block_bytes && blocks > 2)) {
      continue;
    }
    if (blocks > machine::portable_cluster_blocks && blocks > gpu::most_cluster_blocks(device)) break;
    Halves placed = halves;
    lay_out_in_shared_memory(placed, second_width);

    const Tiling first{.task = {},
                       .widths = all_but(placed.first, 0, first_width),
                       .sink = {.space = Space::cluster, .outermost = false},
                       .cluster_width = static_cast<int>(second_width)};
    const Tiling second{.task = {},
                        .widths = all_but(placed.second, placed.first.axes.size() - 1, second_width),
                        .source = {.space = Space::shared, .outermost = false}};
    const auto best_of = [&](const PassDesigns& tilings) {
      return shortlist(tilings, shared, properties, breadth.joined_tilings * 2 / 3, breadth.wanted);
    };
    const PassDesigns seconds = best_of(tilings_with(placed.second, second, second_methods, properties));
    for (const auto& one : best_of(tilings_with(placed.first, first, first_methods, properties))) {
      for (const auto& two : seconds) {
        add_block_sizes(designs, {.join = kernels::Join::cluster, .passes = {one, two}, .split = shared},
                        properties);
      }
    }
  }
  keep_best(designs, breadth);
  return designs;
}

}  // namespace tilefly::pass
