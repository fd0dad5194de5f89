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

// These are fitted to timings on an H100, as docs/performance.md describes. Times are in cycles.
constexpr double sharpness = 6;              // The power in the smooth maximum.
constexpr double issue_cycles = 0.33;        // For a warp's instruction.
constexpr double double_cycles = 0.3;        // For one in double precision, times the single-to-double ratio.
constexpr double wavefront_cycles = 1.2;     // For a pass through L1 or shared memory.
constexpr double load_sector_cycles = 0.8;   // For a sector from L2.
constexpr double store_sector_cycles = 1.3;  // For a sector to L2.
constexpr double partial_sector_cycles = 2;  // More for a part of one.
constexpr double remote_sector_cycles = 1.3;  // For a sector to another block of the cluster.
constexpr double remote_partial_cycles = 1;   // More for a part of one.
constexpr double load_run_bytes = 12;  // What a contiguous run costs device memory besides its own bytes.
constexpr double store_run_bytes = 12;
constexpr double split_load_bytes = 16;  // More if it is not whole sectors.
constexpr double split_store_bytes = 16;
constexpr double partial_sector_bytes = 2;  // And for each sector that is written in parts.
constexpr double block_latency = 1000;      // To start a block.
constexpr double load_latency = 800;        // For a batch of loads.
constexpr double stage_latency = 150;       // For a barrier and the first load after it.
constexpr double serial_cycles = 1.5;       // For an instruction on one warp's own path.
constexpr double memory_overlap =
    0.3;  // The share of its time in device memory that a block alone must wait.
constexpr double compute_overlap = 0.7;  // Of its time in the multiprocessor.
constexpr double l2_overlap = 0.7;       // Of its time in L2.
constexpr double flag_latency = 1500;    // To draw a ticket, wait for a counter and signal one.
constexpr double ring_latency = 500;     // To wait for a slot of the ring, and free one.
constexpr double imbalance_cost = 0.1;   // For each doubling by which a pass's tiles outweigh the next's.
constexpr double joined_cost = 1.3;  // Data that passes through L2 twice slows the stream to device memory.
constexpr double cluster_latency = 1500;     // For a cluster's two barriers.
constexpr double cluster_block_cost = 0.01;  // Larger clusters leave more multiprocessors idle.
constexpr double cached_share = 0.4;         // Of L2, for data between passes of which half is then lost.
constexpr double eviction_sharpness = 3;
constexpr double ring_weight = 1.3;        // How much more of L2 that data takes if it is in a ring.
constexpr double warm_share = 0.5;         // Of L2, for a whole problem of which half stays from run to run.
constexpr double base_seconds = 1.2e-6;    // For a launch, beyond its first block's latency.
constexpr double clearing_seconds = 2e-6;  // For clearing the counters.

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

void add_stages(Demand& demand, const PassDesign& pass, int threads, const gpu::DeviceProperties& device) {
  constexpr int warp = 32;
  const auto tiles = static_cast<double>(pass.work.tiles);
  const double arithmetic_cycles =
      is_double(pass.tiling.task->precision) ? double_cycles * device.single_to_double_ratio : 0;
  for (const StageWork& stage : pass.work.stages) {
    const double warps = tiles * divide_up(stage.butterflies, warp);
    demand.issue += warps * std::max(stage.instructions * issue_cycles, stage.arithmetic * arithmetic_cycles);
    demand.l1 += warps * stage.wavefronts * wavefront_cycles;
    const int rounds = divide_up(stage.butterflies, threads);
    const int batches = divide_up(rounds, kernels::held_rounds(stage.overwrites, rounds, stage.value_bytes));
    demand.waiting += tiles * (stage_latency + rounds * stage.instructions * serial_cycles +
                               (stage.loads_device_memory ? batches * load_latency : 0));
  }
}

void add_traffic(Demand& demand, const PassDesign& pass) {
  const auto tiles = static_cast<double>(pass.work.tiles);
  const Traffic& in = pass.work.in;
  const Traffic& out = pass.work.out;
  const bool remote = pass.tiling.sink.space == kernels::Space::cluster;
  demand.l2 += tiles * (in.sectors * load_sector_cycles +
                        out.sectors * (remote ? remote_sector_cycles : store_sector_cycles) +
                        out.partial_sectors * (remote ? remote_partial_cycles : partial_sector_cycles));
  const double in_bytes =
      in.bytes * (1 + (load_run_bytes + (in.aligned ? 0 : split_load_bytes)) / in.run_bytes);
  const double out_bytes =
      out.bytes * (1 + (store_run_bytes + (out.aligned ? 0 : split_store_bytes)) / out.run_bytes) +
      out.partial_sectors * partial_sector_bytes;
  (pass.tiling.source.outermost ? demand.outer_bytes : demand.middle_bytes) += tiles * in_bytes;
  (pass.tiling.sink.outermost ? demand.outer_bytes : demand.middle_bytes) += tiles * out_bytes;
}

Demand demand_of(const Design& design, const gpu::DeviceProperties& device) {
  Demand demand;
  for (const auto& pass : design.passes) {
    add_stages(demand, *pass, design.threads, device);
    add_traffic(demand, *pass);
    if (design.join != Join::cluster || demand.blocks == 0)
      demand.blocks += static_cast<double>(pass->work.tiles);
  }
  double latency = block_latency;
  if (design.join == Join::cluster) latency += cluster_latency;
  if (design.join == Join::through_l2) latency += flag_latency + (ring_pitch(design) > 0 ? ring_latency : 0);
  demand.waiting += demand.blocks * latency;
  return demand;
}

/// The share of a working set that does not survive in L2, which keeps half of one of `half_bytes`.
double lost_share(double bytes, double half_bytes) {
  return 1 - 1 / (1 + std::pow(bytes / half_bytes, eviction_sharpness));
}

double memory_bytes(const Design& design, const Demand& demand, const gpu::DeviceProperties& device) {
  const auto l2_bytes = static_cast<double>(device.l2_bytes);
  const auto items = static_cast<double>(item_count(design));
  double bytes = demand.outer_bytes;
  if (design.join == Join::through_l2) {
    const Workload& first = design.passes.front()->work;
    const double items_waiting =
        static_cast<double>(design.schedule.lag * (std::ssize(design.passes) - 1)) / design.schedule.chunks;
    const double waiting_bytes = items_waiting * first.out.bytes * static_cast<double>(first.tiles);
    const double lost =
        lost_share(waiting_bytes * (ring_pitch(design) > 0 ? ring_weight : 1), cached_share * l2_bytes);
    bytes = std::max(joined_cost * bytes, bytes + lost * demand.middle_bytes);
  }
  return items * bytes * lost_share(items * demand.outer_bytes, warm_share * l2_bytes);
}

/// How many of a multiprocessor's blocks make progress at once.
double concurrency(const Design& design, const Demand& demand, double waves) {
  const double resident = std::min<double>(design.resident_blocks, waves);
  if (design.join == Join::cluster) return resident / (1 + cluster_block_cost * demand.blocks);
  // The lag allows for blocks of average length, so those that wait for longer ones stall.
  double doublings = 0;
  for (std::size_t pass = 1; pass < design.passes.size(); ++pass) {
    const double ratio = design.passes[pass - 1]->work.out.bytes / design.passes[pass]->work.in.bytes;
    doublings += std::max(std::log2(ratio), 0.0);
  }
  return resident / (1 + imbalance_cost * doublings);
}

}  // namespace

double estimate_seconds(const Design& design, const gpu::DeviceProperties& device) {
  const Demand demand = demand_of(design, device);
  const double waves =
      std::ceil(static_cast<double>(item_count(design)) * demand.blocks / device.multiprocessors);

  // From here on, cycles for one block.
  const double bytes_per_cycle = copy_efficiency * device.memory_bytes_per_second / device.clock_hertz;
  const double memory = memory_bytes(design, demand, device) / bytes_per_cycle / waves;
  const double issue = demand.issue / demand.blocks;
  const double l1 = demand.l1 / demand.blocks;
  const double l2 = demand.l2 / demand.blocks;
  const double alone = demand.waiting / demand.blocks + compute_overlap * std::max(issue, l1) +
                       l2_overlap * l2 + memory_overlap * memory;
  double sum = 0;
  for (const double cycles : {memory, issue, l1, l2, alone / concurrency(design, demand, waves)}) {
    sum += std::pow(cycles, sharpness);
  }
  const double seconds = base_seconds + waves * std::pow(sum, 1 / sharpness) / device.clock_hertz;
  if (design.join != Join::through_l2) return seconds;
  // The last item goes through the passes one after the other.
  return seconds + clearing_seconds +
         static_cast<double>(design.passes.size() - 1) * alone / device.clock_hertz;
}

}  // namespace tilefly::pass
