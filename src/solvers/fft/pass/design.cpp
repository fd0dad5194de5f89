#include "solvers/fft/pass/design.hpp"

#include <algorithm>
#include <limits>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "kernels/fft/stage_shape.cuh"
#include "planner/plan.hpp"
#include "solvers/fft/pass/estimate.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::pass {
namespace {

using kernels::Join;

constexpr int most_registers = 255;
constexpr int most_resident_blocks = 16;  // What every supported architecture allows.
constexpr int most_resident_cluster_blocks = 8;
constexpr std::int64_t reserved_shared_bytes = 1024;  // The driver's, in every block.

/// Passes take turns in pieces of about this size, so that the lag can be finer than an item.
constexpr double chunk_bytes = 512 * 1024;
/// The head start of a pass over the next, in multiples of the blocks that the device holds at once.
constexpr double head_start = 2;
/// It shrinks to this where the data in between would take more than `cached_share` of L2.
constexpr double least_head_start = 0.6;
constexpr double cached_share = 0.27;
/// The same for a ring's last reader over its next writer, who waits only just before it stores.
constexpr double ring_slack = 1.2;
/// More is workspace that cuFFT might not ask for.
constexpr std::size_t most_joined_workspace = std::size_t{32} << 20;
/// Each item of a launch has its counters. This many keep the GPU busy for a millisecond.
constexpr std::int64_t most_counted_items = 16384;

/// From this radix on, a first stage needs about twice the usual spare registers for its twiddles.
constexpr int wide_radix = 31;

/// What a thread needs: its values, and a share for twiddles and addresses. One that `spills` goes
/// without the wide radix's extra share, so that it still fits and wisdom can name it.
int registers_of(const Design& design, bool spills) {
  constexpr int for_joining = 5;
  constexpr int loop_invariants = 8;
  constexpr int for_another_butterfly = 3;
  const int addresses = (is_double(design.passes.front()->tiling.task->precision) ? 28 : 24) +
                        (design.join == Join::none ? 0 : for_joining);
  int most = 0;
  for (const auto& pass : design.passes) {
    for (const StageWork& stage : pass->work.stages) {
      const int rounds = divide_up(stage.butterflies, design.threads);
      const int held = kernels::held_rounds(stage.overwrites, rounds, stage.value_bytes);
      const int values = held * stage.value_bytes / 4;
      const bool is_wide = stage.loads_device_memory && !stage.is_copy && !spills &&
                           pass->work.stages.size() > 1 &&
                           stage.value_bytes >= wide_radix * value_bytes(pass->tiling.task->precision);
      const int spare =
          std::max({values / (is_wide ? 4 : 8), stage.spare_registers, rounds > held ? loop_invariants : 0});
      const int places = stage.is_copy ? 0 : for_another_butterfly * std::min(held - 1, 2);
      most = std::max(most, values + spare + places);
    }
  }
  return round_up(most + addresses, 8);
}

std::int64_t usual_padded_bytes(const PassDesign& pass) {
  return pass.work.shared_bytes + pass.work.shared_bytes / 16;
}

int resident_blocks_of(const Design& design, bool spills, const gpu::DeviceProperties& device) {
  const int registers = registers_of(design, spills);
  if (registers > most_registers) return 0;
  // Each of a multiprocessor's four schedulers has a quarter of the registers, for whole warps.
  const int warps = device.registers_per_multiprocessor / 4 / (registers * gpu::warp_threads) * 4;
  int blocks = std::min({warps / (design.threads / gpu::warp_threads),
                         device.threads_per_multiprocessor / design.threads,
                         design.join == Join::cluster ? most_resident_cluster_blocks : most_resident_blocks});
  for (const auto& pass : design.passes) {
    while (blocks > 1 && usual_padded_bytes(*pass) + barrier_room(design) > shared_bytes_each(blocks, device))
      --blocks;
    if (pass->work.shared_bytes + barrier_room(design) > shared_bytes_each(1, device)) return 0;
  }
  return blocks;
}

std::int64_t blocks_per_turn(const Design& design) {
  std::int64_t blocks = 0;
  for (const auto& pass : design.passes) blocks += divide_up(pass->work.tiles, design.schedule.chunks);
  return blocks;
}

void schedule(Design& design, const gpu::DeviceProperties& device) {
  const Workload& first = design.passes.front()->work;
  const double item_bytes = first.out.bytes * static_cast<double>(first.tiles);
  auto chunks = static_cast<std::int64_t>(item_bytes / chunk_bytes);
  for (const auto& pass : design.passes) chunks = std::min(chunks, pass->work.tiles / 8);
  design.schedule.chunks = static_cast<int>(chunks = std::max<std::int64_t>(chunks, 1));

  const double turns_in_flight =
      design.resident_blocks * device.multiprocessors / static_cast<double>(blocks_per_turn(design));
  const std::int64_t items = item_count(design);
  const auto turns = [&](double share) { return static_cast<std::int64_t>(share * turns_in_flight); };
  const double turn_bytes = item_bytes / static_cast<double>(chunks);
  const auto fitting =
      static_cast<std::int64_t>(cached_share * static_cast<double>(device.l2_bytes) / turn_bytes);
  const std::int64_t lag = std::clamp(fitting, chunks + turns(least_head_start), chunks + turns(head_start));
  design.schedule.lag = std::min(lag, chunks * items);
  // A writer must come after the last reader of its slot, or it would wait for a block that cannot start.
  const std::int64_t life =
      (std::ssize(design.passes) - 1) * design.schedule.lag + chunks + turns(ring_slack);
  design.schedule.ring_slots = ring_pitch(design) == 0 ? 0 : std::min(divide_up(life, chunks), items);
}

}  // namespace

bool evaluate(Design& design, const gpu::DeviceProperties& device) {
  design.resident_blocks = resident_blocks_of(design, false, device);
  design.spills = design.resident_blocks == 0;
  if (design.spills) design.resident_blocks = resident_blocks_of(design, true, device);
  if (design.resident_blocks == 0) return false;
  if (design.join == Join::through_l2) schedule(design, device);
  if (block_count(design, item_count(design)) > std::numeric_limits<int>::max() ||
      workspace_bytes(design) > most_joined_workspace) {
    return false;
  }
  // Joined passes clear their counters first.
  design.seconds = with_queueing(estimate_seconds(design, device), design.join == Join::through_l2 ? 2 : 1);
  return true;
}

std::int64_t shared_bytes_each(int blocks, const gpu::DeviceProperties& device) {
  constexpr std::int64_t granule = 256;
  const auto share =
      static_cast<std::int64_t>(device.shared_bytes_per_multiprocessor) / blocks / granule * granule;
  return std::min(share - reserved_shared_bytes, static_cast<std::int64_t>(device.shared_bytes_per_block));
}

std::int64_t barrier_room(const Design& design) {
  constexpr std::int64_t aligned_barrier_bytes = 16;  // An mbarrier's 8, and the padding before it.
  return design.join == Join::cluster ? aligned_barrier_bytes : 0;
}

std::int64_t carved_out_bytes(const Design& design, const gpu::DeviceProperties& device) {
  constexpr std::int64_t step = 32 << 10;
  std::int64_t bytes = 0;
  for (const auto& pass : design.passes) bytes = std::max(bytes, usual_padded_bytes(*pass));
  const auto most = static_cast<std::int64_t>(device.shared_bytes_per_multiprocessor);
  return most -
         std::max<std::int64_t>(
             most - (bytes + barrier_room(design) + reserved_shared_bytes) * design.resident_blocks, 0) /
             step * step;
}

std::int64_t item_count(const Design& design) { return design.split ? step_count(design.split->items) : 1; }

std::int64_t items_per_launch(const Design& design) {
  return design.join == Join::through_l2 ? std::min(item_count(design), most_counted_items)
                                         : item_count(design);
}

std::int64_t block_count(const Design& design, std::int64_t items) {
  if (design.join != Join::through_l2) return items * design.passes.front()->work.tiles;
  const std::int64_t drain = (std::ssize(design.passes) - 1) * design.schedule.lag;
  return (items * design.schedule.chunks + drain) * blocks_per_turn(design);
}

std::int64_t ring_pitch(const Design& design) {
  return design.join == Join::through_l2 ? round_up(design.split->middle_bytes, workspace_alignment) : 0;
}

std::int64_t counter_bytes(const Design& design) {
  if (design.join != Join::through_l2) return 0;
  constexpr std::int64_t per_item = kernels::counters_per_item * sizeof(unsigned);
  return round_up((items_per_launch(design) + 1) * per_item, workspace_alignment);
}

std::size_t workspace_bytes(const Design& design) {
  return static_cast<std::size_t>(counter_bytes(design) + design.schedule.ring_slots * ring_pitch(design));
}

// A filter is read as a constant, so it must be whole before the kernel starts. Counters are cleared just
// before, by work that no launch can overlap.
bool may_start_early(const Design& design) {
  const auto reads_filter = [](const auto& pass) { return pass->tiling.task->fuses_inverse; };
  return counter_bytes(design) == 0 && std::ranges::none_of(design.passes, reads_filter);
}

std::string describe(const Design& design) {
  std::string text = join(design.passes, " | ", [](const auto& pass) { return describe(pass->tiling); });
  if (design.join != Join::none)
    text = format("{}{}: {}", design.split->name, ring_pitch(design) > 0 ? " in a ring" : "", text);
  return format("{}, {} threads", text, design.threads);
}

}  // namespace tilefly::pass
