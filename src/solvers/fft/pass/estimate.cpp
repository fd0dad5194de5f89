// A multiprocessor's blocks compete for device memory, for L2, for L1 and for issue slots. Each also spends
// time on none of them, waiting for its loads and at barriers, which only other blocks can fill. The time for
// a block is a smooth maximum of these demands.
#include "solvers/fft/pass/estimate.hpp"

#include <algorithm>
#include <cmath>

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
  double outer_bytes = 0;   ///< Of the kernel's own input and output.
  double middle_bytes = 0;  ///< Between its passes.
};

void add_stages(Demand& demand, const PassDesign& pass, int threads, const gpu::DeviceProperties& device,
                const Coefficients& fit) {
  constexpr int warp = 32;
  const auto tiles = static_cast<double>(pass.work.tiles);
  const double arithmetic_cycles =
      is_double(pass.tiling.task->precision) ? fit.double_cycles * device.single_to_double_ratio : 0;
  for (const StageWork& stage : pass.work.stages) {
    const double warps = tiles * divide_up(stage.butterflies, warp);
    demand.issue +=
        warps * std::max(stage.instructions * fit.issue_cycles, stage.arithmetic * arithmetic_cycles);
    demand.l1 += warps * stage.wavefronts * fit.wavefront_cycles;
    const int rounds = divide_up(stage.butterflies, threads);
    const int batches = divide_up(rounds, kernels::held_rounds(stage.overwrites, rounds, stage.value_bytes));
    demand.waiting +=
        tiles * (fit.stage_latency + (stage.is_copy ? 0 : (rounds - 1) * fit.round_latency) +
                 rounds * stage.instructions * fit.serial_cycles +
                 (stage.loads_device_memory ? batches * fit.load_latency : 0));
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
  const double in_bytes =
      in.bytes * (1 + (fit.load_run_bytes + (in.aligned ? 0 : fit.split_load_bytes)) / in.run_bytes);
  const double out_bytes =
      out.bytes * (1 + (fit.store_run_bytes + (out.aligned ? 0 : fit.split_store_bytes)) / out.run_bytes) +
      out.partial_sectors * fit.partial_sector_bytes;
  (pass.tiling.source.outermost ? demand.outer_bytes : demand.middle_bytes) += tiles * in_bytes;
  (pass.tiling.sink.outermost ? demand.outer_bytes : demand.middle_bytes) += tiles * out_bytes;
}

Demand demand_of(const Design& design, const gpu::DeviceProperties& device, const Coefficients& fit) {
  Demand demand;
  for (const auto& pass : design.passes) {
    add_stages(demand, *pass, design.threads, device, fit);
    add_traffic(demand, *pass, fit);
    if (design.join != Join::cluster || demand.blocks == 0)
      demand.blocks += static_cast<double>(pass->work.tiles);
  }
  double latency = fit.block_latency;
  if (design.join == Join::cluster) latency += fit.cluster_latency;
  if (design.join == Join::through_l2)
    latency += fit.flag_latency + (ring_pitch(design) > 0 ? fit.ring_latency : 0);
  demand.waiting += demand.blocks * latency;
  return demand;
}

/// The share of a working set that does not survive in L2, which keeps half of one of `half_bytes`.
double lost_share(double bytes, double half_bytes, const Coefficients& fit) {
  return 1 - 1 / (1 + std::pow(bytes / half_bytes, fit.eviction_sharpness));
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
    const double lost = lost_share(waiting_bytes * (ring_pitch(design) > 0 ? fit.ring_weight : 1),
                                   fit.cached_share * l2_bytes, fit);
    bytes = std::max(fit.joined_cost * bytes, bytes + lost * demand.middle_bytes);
  }
  return items * bytes * lost_share(items * demand.outer_bytes, fit.warm_share * l2_bytes, fit);
}

/// How many of a multiprocessor's blocks make progress at once.
double concurrency(const Design& design, const Demand& demand, double waves, const Coefficients& fit) {
  const double resident = std::min<double>(design.resident_blocks, waves);
  if (design.join == Join::cluster) return resident / (1 + fit.cluster_block_cost * demand.blocks);
  // The lag allows for blocks of average length, so those that wait for longer ones stall.
  double doublings = 0;
  for (std::size_t pass = 1; pass < design.passes.size(); ++pass) {
    const double ratio = design.passes[pass - 1]->work.out.bytes / design.passes[pass]->work.in.bytes;
    doublings += std::max(std::log2(ratio), 0.0);
  }
  return resident / (1 + fit.imbalance_cost * doublings);
}

/// From 0 to 1 as the resident blocks' shared memory grows from three quarters of the most to all of it.
double crowding(const Design& design, const gpu::DeviceProperties& device) {
  std::int64_t bytes = 0;
  for (const auto& pass : design.passes) bytes = std::max(bytes, pass->work.shared_bytes);
  const double share = static_cast<double>(bytes * design.resident_blocks) /
                       static_cast<double>(device.shared_bytes_per_multiprocessor);
  return std::max(4 * share - 3, 0.0);
}

}  // namespace

double estimate_seconds(const Design& design, const gpu::DeviceProperties& device, const Coefficients& fit) {
  const Demand demand = demand_of(design, device, fit);
  const double waves =
      std::ceil(static_cast<double>(item_count(design)) * demand.blocks / device.multiprocessors);

  // From here on, cycles for one block.
  const double bytes_per_cycle = copy_efficiency * device.memory_bytes_per_second / device.clock_hertz;
  const double memory = memory_bytes(design, demand, device, fit) / bytes_per_cycle / waves;
  const double issue = demand.issue / demand.blocks;
  const double l1 = demand.l1 / demand.blocks;
  const double l2 = demand.l2 / demand.blocks;
  const double alone = demand.waiting / demand.blocks + fit.compute_overlap * std::max(issue, l1) +
                       fit.l2_overlap * l2 + fit.memory_overlap * memory;
  double sum = 0;
  for (const double cycles : {memory, issue, l1, l2, alone / concurrency(design, demand, waves, fit)}) {
    sum += std::pow(cycles, fit.sharpness);
  }
  const double cycles = std::pow(sum, 1 / fit.sharpness) * (1 + fit.crowding_cost * crowding(design, device));
  const double seconds = fit.base_seconds + waves * cycles / device.clock_hertz;
  if (design.join != Join::through_l2) return seconds;
  // The last item goes through the passes one after the other.
  return seconds + fit.clearing_seconds +
         static_cast<double>(design.passes.size() - 1) * alone / device.clock_hertz;
}

}  // namespace tilefly::pass
