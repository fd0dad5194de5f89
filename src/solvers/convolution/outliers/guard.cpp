#include "solvers/convolution/outliers/guard.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <memory>
#include <utility>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "gpu/memory.hpp"
#include "kernels/outliers/repair_arguments.cuh"
#include "solvers/convolution/two_phases.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::outliers {
namespace {

/// A cell gives each lane of a warp a few dozen samples, in rows that fill its loads.
constexpr int least_cell_bits = 11;
constexpr int row_bits = 2;
/// Each tile reads the cells of its segment, which should cost no more than its own samples.
constexpr std::int64_t most_cells_in_segment = 1024;
/// Several for each warp that a GPU holds, and at most 2.25 MiB. A small workspace gives them a sixteenth.
constexpr std::int64_t most_cells = 32768;
constexpr std::int64_t fewest_cells = 8;
constexpr std::size_t workspace_share = 16;
/// A warp counts a cell's samples in 32 bits.
constexpr int most_cell_bits = 30;

/// Without cells a tile reads all its samples, mostly from a cache, and each byte takes about one and a
/// half times what it would in a copy. That may cost so many times the convolution's own time. A warp waits
/// for each strip in turn, which bounds the samples for each output too.
constexpr double scanning_slowdown = 1.5;
constexpr double most_scanning_share = 2.5;
constexpr double most_overlap = 16;

constexpr std::size_t flags_bytes = round_up(sizeof(ScreenFlags), workspace_alignment);

std::int64_t cell_capacity(const Target& target) {
  return static_cast<std::int64_t>(std::clamp<std::size_t>(
      target.max_workspace_bytes / workspace_share / sizeof(CellSummary<double>), fewest_cells, most_cells));
}

std::size_t workspace_for(std::int64_t cells) {
  return flags_bytes +
         round_up(static_cast<std::size_t>(cells) * sizeof(CellSummary<double>), workspace_alignment);
}

std::int64_t product_of(const kernels::Int64 (&counts)[axis_count]) {
  return counts[0] * counts[1] * counts[2];
}

std::size_t workspace_for(const RepairArguments& repair) {
  return workspace_for(repair.round_channels * product_of(repair.cell_counts));
}

/// Doubles the cells along their shortest side, until there are few enough.
void size_cells(RepairArguments& arguments, std::int64_t capacity) {
  const Geometry& geometry = arguments.tiling.geometry;
  for (int bits = 0;; ++bits) {
    std::int64_t in_segment = 1;
    int shortest = -1;
    const auto side = [&](int axis) { return arguments.cell_bits[axis] - (axis == 0 ? row_bits : 0); };
    for (int axis = 0; axis < axis_count; ++axis) {
      const kernels::Int64 size = kernels::Int64{1} << arguments.cell_bits[axis];
      arguments.cell_counts[axis] = divide_up(arguments.summarised[axis].size(), size);
      in_segment *= std::min(divide_up(geometry.segments[axis].size, size), arguments.cell_counts[axis]);
      if (arguments.cell_counts[axis] > 1 && (shortest < 0 || side(axis) < side(shortest))) shortest = axis;
    }
    const bool are_few = in_segment <= most_cells_in_segment && product_of(arguments.cell_counts) <= capacity;
    if (shortest < 0 || bits == most_cell_bits || (are_few && bits >= least_cell_bits)) return;
    ++arguments.cell_bits[shortest];
  }
}

RepairTiling tiling_of(const Geometry& geometry) {
  RepairTiling tiling{.geometry = geometry};
  const std::int64_t rows = std::min<std::int64_t>(geometry.axes[1].length, tile_slots);
  const std::int64_t warps =
      std::min<std::int64_t>(divide_up(geometry.axes[0].length, warp_lanes), tile_slots);
  tiling.slot_axis = rows >= warps ? 1 : 0;
  for (int axis = 0; axis < axis_count; ++axis)
    tiling.tile_counts[axis] = divide_up(geometry.axes[axis].length, tile_size(axis, tiling.slot_axis));
  for (int position = 0; position < geometry.channel_axis_count; ++position)
    tiling.channels *= geometry.channel_axes[position].length;
  tiling.channels_interleave =
      geometry.channel_axis_count > 0 &&
      std::abs(geometry.channel_axes[0].out_stride) < std::abs(geometry.axes[0].out_stride);
  return tiling;
}

/// Channels that interleave, share a filter and fill a warp become an axis with one tap, so that accesses
/// coalesce.
RepairTiling coalesced(const RepairTiling& tiling) {
  Geometry geometry = tiling.geometry;
  kernels::outliers::Axis channels = geometry.channel_axes[0];
  const kernels::outliers::Axis& spare = geometry.axes[axis_count - 1];
  if (!tiling.channels_interleave || channels.filter_stride != 0 || 2 * channels.length < warp_lanes ||
      spare.length * spare.taps > 1)
    return tiling;
  channels.signal_length = channels.length;
  std::ranges::rotate(geometry.axes, std::end(geometry.axes) - 1);
  geometry.axes[0] = channels;
  std::ranges::rotate(geometry.channel_axes, std::begin(geometry.channel_axes) + 1);
  --geometry.channel_axis_count;
  return tiling_of(geometry);
}

/// A stack shares the cost of finding its place, and of the samples before its first tile. So it is a few
/// times as long as the filter, as far as that leaves work for every warp.
RepairTiling stacked(RepairTiling tiling) {
  constexpr std::int64_t filters_in_stack = 3;
  constexpr std::int64_t usual_tiles = 4;
  constexpr std::int64_t least_stacks = 6000;       // About two for each warp that an H100 holds.
  constexpr std::int64_t longest_filter = 1 << 16;  // A tile counts its reach in fewer than 32 bits.
  const int axis = tiling.slot_axis;
  const std::int64_t taps = tiling.geometry.axes[axis].taps;
  if (taps > longest_filter || sums_a_period(tiling.geometry, axis)) return tiling;
  const std::int64_t wanted =
      std::max(divide_up(filters_in_stack * taps, tile_size(axis, axis)), usual_tiles);
  const std::int64_t spare =
      std::max<std::int64_t>(tiling.channels * product_of(tiling.tile_counts) / least_stacks, 2);
  tiling.stacked = static_cast<int>(std::min<std::int64_t>({wanted, spare, tiling.tile_counts[axis]}));
  tiling.tile_counts[axis] = divide_up(tiling.tile_counts[axis], tiling.stacked);
  return tiling;
}

/// How many samples a stack's sums hold for each of its outputs.
double overlap_of(const RepairTiling& tiling) {
  double overlap = 1;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Range outputs =
        Range{0, tile_size(axis, tiling.slot_axis) * (axis == tiling.slot_axis ? tiling.stacked : 1)}.within(
            {0, tiling.geometry.axes[axis].length});
    const kernels::outliers::Axis& along = tiling.geometry.axes[axis];
    const kernels::Int64 samples = std::min(outputs.size() + along.taps - 1, along.signal_length);
    overlap *= static_cast<double>(samples) / static_cast<double>(outputs.size());
  }
  return overlap;
}

double affordable_overlap(const ConvolutionProblem& problem, double seconds, const gpu::Device& device) {
  const double bytes =
      bytes_of(element_count(problem.axes) * element_count(problem.loops), problem.signal_type);
  return std::min(most_scanning_share * seconds / (scanning_slowdown * memory_seconds(device, bytes)),
                  most_overlap);
}

RepairArguments repair_of(const Geometry& geometry, double affordable, const Target& target) {
  RepairArguments arguments{.screen = {.ceiling = geometry.ceiling}, .tiling = tiling_of(geometry)};
  arguments.short_tiling = stacked(coalesced(arguments.tiling));
  if (overlap_of(arguments.short_tiling) > affordable) arguments.short_tiling = stacked(arguments.tiling);
  arguments.is_short = overlap_of(arguments.short_tiling) <= affordable;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Range outputs{0, geometry.axes[axis].length};
    const Range needed = distinct_samples_of(geometry, axis, outputs);
    const Range transformed = segments_of(geometry, axis, outputs);
    arguments.summarised[axis] = {std::min(needed.begin, transformed.begin),
                                  std::max(needed.end, transformed.end)};
  }
  const std::int64_t capacity = cell_capacity(target);
  size_cells(arguments, capacity);
  arguments.round_channels =
      std::clamp<kernels::Int64>(capacity / product_of(arguments.cell_counts), 1, arguments.tiling.channels);
  return arguments;
}

/// Never 0, never the same twice, and not a number that a program would leave in its workspace.
kernels::Uint64 fresh_tag() {
  constexpr kernels::Uint64 golden_ratio = 0x9E3779B97F4A7C15;
  static constinit std::atomic<kernels::Uint64> runs{1};
  return runs.fetch_add(1, std::memory_order_relaxed) * golden_ratio;
}

void add_repair(Plan& plan, const RepairArguments& fixed, DType type, const gpu::Device& device) {
  const gpu::Kernel kernel =
      gpu::built_in_kernel(device, "repair", format("repair_{}", name_of(type)),
                           {.threads = repair_threads, .shared_bytes = sizeof(unsigned)});
  const std::int64_t tasks = fixed.tiling.channels * product_of(fixed.tiling.tile_counts);
  const std::int64_t blocks = std::min<std::int64_t>(divide_up(tasks, repair_threads / warp_lanes),
                                                     device.properties().multiprocessors * repair_blocks);
  const std::size_t own_bytes = workspace_for(fixed);
  plan.workspace_bytes += own_bytes;
  plan.run = [method = std::move(plan.run), fixed, own_bytes, kernel, blocks](Run run) {
    RepairArguments arguments = fixed;
    arguments.screen.flags = reinterpret_cast<ScreenFlags*>(run.workspace);
    arguments.screen.tag = fresh_tag();
    arguments.cells = run.workspace + flags_bytes;
    arguments.signal = run.input();
    arguments.filter = run.taps;
    arguments.out = run.output();
    // Every launch of a graph has the same tag.
    const bool is_captured = gpu::is_capturing(run.stream);
    if (is_captured) gpu::fill_bytes(run.workspace, 0, sizeof(ScreenFlags), run.stream);
    run.screen = &arguments.screen;
    run.workspace += own_bytes;
    method(run);
    if (is_captured) {
      kernel.launch(blocks, arguments, run.stream);
    } else {
      kernel.launch_early(blocks, arguments, run.stream);
    }
  };
}

/// A fixed filter's copy follows what the method prepares.
void supply_taps(Plan& plan, const ConvolutionProblem& problem, const Target& target) {
  const std::size_t start = plan.prepared_bytes;
  plan.run = [method = std::move(plan.run), start](Run run) {
    run.taps = static_cast<const std::byte*>(run.input(1)) + start;
    method(run);
  };
  if (!problem.fixed_filter) return;
  Plan both = *plan.preparation;
  both.run = [first = std::move(both.run), copy = plan_filter_copy(problem, target).run,
              start](const Run& run) {
    first(run);
    copy(run.on({run.input(), static_cast<std::byte*>(run.output()) + start}));
  };
  plan.preparation = std::make_shared<const Plan>(std::move(both));
  plan.prepared_bytes += round_up(packed_filter_bytes(problem), workspace_alignment);
}

}  // namespace

Target within_guard(const Target& target) {
  return target.place != Place::gpu ? target
                                    : without_workspace(target, workspace_for(cell_capacity(target)));
}

Candidate guarded(Candidate method, const ConvolutionProblem& problem, const Geometry& geometry,
                  const Target& target) {
  // Shared, since the planner copies candidates many times.
  std::shared_ptr<const RepairArguments> repair;
  if (target.device != nullptr) {
    repair = std::make_shared<const RepairArguments>(
        repair_of(geometry, affordable_overlap(problem, method.seconds, *target.device), target));
    method.seconds += launch_seconds;
    method.workspace_bytes += workspace_for(*repair);
  }
  method.build = [build = std::move(method.build), problem, target, repair] {
    Plan plan = build();
    if (repair) add_repair(plan, *repair, output_type(problem), *target.device);
    supply_taps(plan, problem, target);
    return plan;
  };
  return method;
}

}  // namespace tilefly::outliers
