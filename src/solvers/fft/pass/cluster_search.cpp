// In a cluster, block r makes tile r of both passes. The first pass's tiles divide the axis that the second
// transforms, and the second's divide the axis that the first transformed last.
#include <algorithm>
#include <array>
#include <cstdlib>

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
/// The first pass's axes are the second's loops, and its one loop is the second's axis.
void lay_out_in_shared_memory(Halves& halves, std::int64_t width) {
  struct Link {
    kernels::Int64* axis_stride;
    std::int64_t* loop_stride;
    std::int64_t extent;
  };
  std::vector<Link> links{{&halves.second.axes.front().source.stride, &halves.first.loops.front().out_stride,
                           halves.first.loops.front().length}};
  for (std::size_t index = 0; index < halves.first.axes.size(); ++index) {
    PassLoop& loop = halves.second.loops[index];
    links.push_back({&halves.first.axes[index].sink.stride, &loop.in_stride,
                     index + 1 == halves.first.axes.size() ? width : loop.length});
  }
  std::ranges::stable_sort(links, {}, [](const Link& link) { return std::abs(*link.loop_stride); });
  std::int64_t pitch = 1;
  for (const Link& link : links) {
    *link.axis_stride = *link.loop_stride = pitch;
    pitch *= link.extent;
  }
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
  constexpr std::size_t most_first_axes = 2;  // A tile of the second pass takes them as loops.
  if (split.passes.size() != 2 || split.passes[0].loops.size() != 1 || split.passes[1].axes.size() != 1 ||
      split.passes[0].axes.size() > most_first_axes) {
    return {};
  }
  const auto shared = std::make_shared<const PassSplit>(std::move(split));
  const Halves halves{shared->passes[0], shared->passes[1]};
  const std::int64_t first_length = halves.first.loops.front().length;
  const std::int64_t second_length = halves.second.loops.back().length;
  const auto first_methods = methods_for(halves.first);
  const auto second_methods = methods_for(halves.second);

  std::vector<Design> designs;
  for (const int blocks : cluster_sizes) {
    const std::int64_t first_width = width_for(first_length, blocks);
    const std::int64_t second_width = width_for(second_length, blocks);
    const std::int64_t block_bytes = shared->middle_bytes / blocks;
    if (divide_up(first_length, first_width) != blocks || divide_up(second_length, second_width) != blocks ||
        block_bytes > shared_bytes_each(2, properties) || (block_bytes < least_block_bytes && blocks > 2)) {
      continue;
    }
    if (blocks > machine::portable_cluster_blocks && blocks > gpu::most_cluster_blocks(device)) break;
    Halves placed = halves;
    lay_out_in_shared_memory(placed, second_width);
    std::vector<std::int64_t> second_widths(placed.second.loops.size());
    std::ranges::transform(placed.second.loops, second_widths.begin(), &PassLoop::length);
    second_widths.back() = second_width;

    const Tiling first{.task = {},
                       .widths = {first_width},
                       .sink = {.space = Space::cluster, .outermost = false},
                       .cluster_width = static_cast<int>(second_width)};
    const Tiling second{
        .task = {}, .widths = second_widths, .source = {.space = Space::shared, .outermost = false}};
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
