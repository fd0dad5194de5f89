// A multiprocessor's blocks compete for device memory, for L2, for L1 and for issue slots. Each also spends
// time on none of them, waiting for its loads and at barriers, which only other blocks can fill. The time for
// a block is a smooth maximum of these demands.
#include "solvers/fft/pass/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checked.hpp"
#include "kernels/fft/stage_shape.cuh"
#include "solvers/gpu_cost.hpp"

namespace tilefly::pass {
namespace {

using kernels::Join;

/// What the blocks of one item ask for: cycles of a multiprocessor, and bytes of device memory.
struct Demand {
  double blocks = 0;
  double issue = 0;
  double l1 = 0;
  double l2 = 0;
  double waiting = 0;
  double crowding = 0;        ///< The share of L1 and shared memory that is not L1.
  double outer_bytes = 0;     ///< Of the kernel's own input and output.
  double split_bytes = 0;     ///< Of the input, in sectors that tiles share.
  double middle_bytes = 0;    ///< Between its passes.
  double crossing_bytes = 0;  ///< Time on the link between L2's halves, as bytes of device memory.
};

double square(double value) { return value * value; }

/// The share of a working set that does not survive in a cache which keeps half of one of `half_bytes`.
double lost_share(double bytes, double half_bytes) { return 1 - 1 / (1 + square(bytes / half_bytes)); }

void add_stages(Demand& demand, const PassDesign& pass, int threads, const gpu::DeviceProperties& device,
                const Coefficients& fit) {
  const auto tiles = static_cast<double>(pass.work.tiles);
  const double arithmetic_cycles =
      is_double(pass.tiling.task->precision) ? fit.double_cycles * device.single_to_double_ratio : 0;
  for (const StageWork& stage : pass.work.stages) {
    const double warps = tiles * divide_up(stage.butterflies, gpu::warp_threads);
    const int rounds = divide_up(stage.butterflies, threads);
    const double idle = stage.is_copy ? 0 : tiles * rounds * threads / gpu::warp_threads - warps;
    demand.l1 += idle * stage.wavefronts * fit.idle_cycles;
    demand.issue +=
        warps * std::max(stage.instructions * fit.issue_cycles, stage.arithmetic * arithmetic_cycles);
    demand.l1 += warps * stage.wavefronts * fit.wavefront_cycles;
    const int batches = divide_up(rounds, kernels::held_rounds(stage.overwrites, rounds, stage.value_bytes));
    demand.waiting +=
        tiles * (fit.stage_latency + (stage.is_copy ? 0 : (rounds - 1) * fit.round_latency) +
                 rounds * stage.instructions * fit.serial_cycles +
                 (stage.loads_device_memory ? fit.load_latency + (batches - 1) * fit.batch_latency : 0));
  }
}

void add_traffic(Demand& demand, const PassDesign& pass, const Coefficients& fit) {
  const auto tiles = static_cast<double>(pass.work.tiles);
  const Traffic& in = pass.work.in;
  const Traffic& out = pass.work.out;
  const bool remote = pass.tiling.sink.space == kernels::Space::cluster;
  demand.l2 +=
      tiles * (in.sectors * fit.load_sector_cycles +
               out.sectors * (remote ? fit.remote_sector_cycles : fit.store_sector_cycles) +
               out.partial_sectors * (remote ? fit.remote_partial_cycles : fit.partial_sector_cycles));
  const auto crossing = [&](const Traffic& traffic) {
    return tiles * (traffic.sectors * fit.crossing_sector_bytes + traffic.lines * fit.crossing_line_bytes);
  };
  // L1 merges a tile's repeated loads, unless they bypass it.
  const double merged =
      pass.tiling.source.space == kernels::Space::joined || in.sectors == 0
          ? 1
          : std::min(1.0, in.bytes * (1 + gpu::sector_bytes / in.run_bytes) / gpu::sector_bytes / in.sectors);
  demand.crossing_bytes +=
      merged * crossing(in) +
      (remote ? 0 : crossing(out) + tiles * out.partial_sectors * fit.crossing_partial_bytes);
  if (pass.tiling.source.outermost && !in.aligned)
    demand.split_bytes += tiles * in.bytes * gpu::sector_bytes / in.run_bytes;
  const double in_bytes =
      in.bytes * (1 + (fit.load_run_bytes + (in.aligned ? 0 : fit.split_load_bytes)) / in.run_bytes);
  const double out_bytes =
      out.bytes * (1 + (fit.store_run_bytes + (out.aligned ? 0 : fit.split_store_bytes)) / out.run_bytes) +
      out.partial_sectors * fit.partial_sector_bytes;
  (pass.tiling.source.outermost ? demand.outer_bytes : demand.middle_bytes) +=
      tiles * in_bytes * pass.tiling.task->source.fresh_share;
  (pass.tiling.sink.outermost ? demand.outer_bytes : demand.middle_bytes) +=
      tiles * out_bytes * pass.tiling.task->sink.fresh_share;
}

Demand demand_of(const Design& design, const gpu::DeviceProperties& device, const Coefficients& fit) {
  constexpr double least_l1_share = 0.125;  // Of the most shared memory.
  const double unified_bytes =
      static_cast<double>(device.shared_bytes_per_multiprocessor) * (1 + least_l1_share);
  Demand demand{.crowding = static_cast<double>(carved_out_bytes(design, device)) / unified_bytes};
  for (const auto& pass : design.passes) {
    const double tables = pass->work.table_bytes;
    demand.l2 += static_cast<double>(pass->work.tiles) * tables * fit.table_byte_cycles *
                 lost_share(tables, fit.table_share * unified_bytes * (1 - demand.crowding));
    add_stages(demand, *pass, design.threads, device, fit);
    add_traffic(demand, *pass, fit);
    if (design.join != Join::cluster || demand.blocks == 0)
      demand.blocks += static_cast<double>(pass->work.tiles);
  }
  double latency = fit.block_latency;
  if (design.join == Join::cluster) latency += fit.cluster_latency;
  if (design.join == Join::through_l2)
    latency += fit.flag_latency + (ring_pitch(design) > 0 ? fit.ring_latency : 0);
  if (design.split && is_joined_convolution(*design.split)) latency += fit.turning_latency;
  demand.waiting += demand.blocks * latency;
  return demand;
}

double memory_bytes(const Design& design, const Demand& demand, const gpu::DeviceProperties& device,
                    const Coefficients& fit) {
  const auto l2_bytes = static_cast<double>(device.l2_bytes);
  const auto items = static_cast<double>(item_count(design));
  double bytes = demand.outer_bytes;
  if (design.join == Join::through_l2) {
    const Workload& first = design.passes.front()->work;
    const double items_waiting =
        static_cast<double>(design.schedule.lag * (std::ssize(design.passes) - 1)) / design.schedule.chunks;
    const double waiting_bytes = items_waiting * first.out.bytes * static_cast<double>(first.tiles);
    const double lost =
        lost_share(waiting_bytes +
                       fit.ring_weight * static_cast<double>(design.schedule.ring_slots * ring_pitch(design)),
                   fit.cached_share * l2_bytes);
    bytes = std::max(fit.joined_cost * bytes, bytes + lost * demand.middle_bytes) +
            demand.split_bytes * fit.joined_split_cost;
  }
  bytes *= lost_share(items * demand.outer_bytes, fit.resident_share * l2_bytes);
  return items * std::max(bytes, demand.crossing_bytes);
}

/// How many of a multiprocessor's blocks make progress at once.
double concurrency(const Design& design, const Demand& demand, double waves, const Coefficients& fit) {
  const double resident = std::min<double>(design.resident_blocks, waves);
  if (design.join == Join::cluster) {
    return std::max(resident / (1 + fit.cluster_block_cost * demand.blocks), std::min(1.0, 1 / waves));
  }
  // The lag allows for blocks of average length, so those that wait for longer ones stall.
  double doublings = 0;
  for (std::size_t pass = 1; pass < design.passes.size(); ++pass) {
    const double ratio = design.passes[pass - 1]->work.out.bytes / design.passes[pass]->work.in.bytes;
    doublings += std::max(std::log2(ratio), 0.0);
  }
  return resident / (1 + fit.imbalance_cost * doublings);
}

/// A cluster's blocks share one group of multiprocessors, so some clusters may have to wait although the GPU
/// has room for their blocks.
bool clusters_take_turns(const Design& design, const Demand& demand, const gpu::DeviceProperties& device) {
  const int group = profile_of(device).group_multiprocessors;
  const int groups = std::max(device.multiprocessors / (group + 2), 1);
  const double at_once = groups * std::max(std::floor(group * design.resident_blocks / demand.blocks), 1.0);
  return static_cast<double>(item_count(design)) > at_once;
}

/// Near the floor, a kernel is as fast as it can keep loads in flight. This is what it loses there.
double starvation(const Design& design, const gpu::DeviceProperties& device, const Coefficients& fit) {
  constexpr int ample_blocks = 8;
  const StageWork& loading = design.passes.front()->work.stages.front();
  const int rounds = divide_up(loading.butterflies, design.threads);
  const bool in_batches = kernels::held_rounds(loading.overwrites, rounds, loading.value_bytes) < rounds;
  const bool has_least_l1 =
      std::cmp_equal(carved_out_bytes(design, device), device.shared_bytes_per_multiprocessor);
  return (in_batches ? fit.batch_cost : 0) + (has_least_l1 ? fit.least_l1_cost : 0) +
         fit.lone_block_cost * std::max(1.0 / design.resident_blocks - 1.0 / ample_blocks, 0.0);
}

/// A block's cycles in a joined convolution, from those that it would take in a transform.
double with_turning(double cycles, const Design& design, const Coefficients& fit) {
  constexpr int wide_bytes = 256;
  if (design.join != Join::through_l2 || !is_joined_convolution(*design.split)) return cycles;
  const std::vector<StageWork>& stages = design.passes[1]->work.stages;
  const bool is_wide = stages[stages.size() / 2].value_bytes >= wide_bytes;
  return fit.turning_cycles + cycles * (1 + (is_wide ? fit.wide_turn_cost : 0));
}

}  // namespace

double estimate_seconds(const Design& design, const gpu::DeviceProperties& device, const Coefficients& fit) {
  const Demand demand = demand_of(design, device, fit);
  const double waves =
      std::ceil(static_cast<double>(item_count(design)) * demand.blocks / device.multiprocessors);

  // From here on, cycles for one block.
  const double bytes_per_cycle =
      profile_of(device).copy_efficiency * device.memory_bytes_per_second / device.clock_hertz;
  const double memory = memory_bytes(design, demand, device, fit) / bytes_per_cycle / waves;
  const double crowded = square(square(square(demand.crowding)));
  const double issue = demand.issue / demand.blocks;
  const double l1 = demand.l1 / demand.blocks;
  const double l2 = demand.l2 / demand.blocks;
  const double alone = (1 + fit.crowding_cost * crowded) *
                       (demand.waiting / demand.blocks + fit.compute_overlap * std::max(issue, l1) +
                        fit.l2_overlap * l2 + fit.memory_overlap * memory);
  const double starved = memory * (1 + (design.join == Join::none ? starvation(design, device, fit) : 0));
  const double cycles = with_turning(
      smooth_maximum({starved, issue, l1, l2, alone / concurrency(design, demand, waves, fit)}), design, fit);
  // The first blocks start, and the last ones finish, with little beside them.
  double ramps = fit.ramp_share * (1 - 1 / std::ceil(waves / design.resident_blocks));
  if (design.join == Join::cluster && waves <= design.resident_blocks &&
      clusters_take_turns(design, demand, device))
    ramps += fit.cluster_turn_share;
  // Early launches need compute capability 9.0, as clusters do.
  double seconds =
      fit.base_seconds - (device.has_clusters && may_start_early(design) ? fit.early_seconds : 0);
  if (design.join == Join::through_l2) {
    ramps += fit.drain_share * static_cast<double>(design.passes.size() - 1);
    seconds += fit.clearing_seconds;
  }
  return seconds +
         (waves * cycles + ramps * alone) * (1 + (design.spills ? fit.spill_cost : 0)) / device.clock_hertz;
}

}  // namespace tilefly::pass
