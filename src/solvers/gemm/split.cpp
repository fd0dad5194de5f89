// Single-precision products on tensor cores: kernels/gemm/split_layout.cuh has the idea, and docs/accuracy.md
// the contract. One launch packs both operands and another multiplies them, on Hopper's own instructions or
// on mma.sync.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "planner/solver.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gemm/split_tiling.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using Part = SplitTiling::Part;

/// The workspace takes at most one of so many parts of the device's memory. Parts that large lose no speed.
constexpr std::size_t memory_parts = 16;

/// For a tile to start and to store.
constexpr double tile_cycles = 6500;

/// Three products of a 128 x 128 tile, 64 deep.
constexpr double step_operations = 3.0 * 2 * 128 * 128 * 64;

template <class Block>
constexpr gpu::BlockShape block_shape{.threads = Block::threads, .shared_bytes = Block::shared_bytes};

/// One set of kernels.
struct Form {
  std::string_view file;
  gpu::BlockShape block;
  bool packs_in_clusters;
  machine::Figure machine::GpuProfile::* rate;
  double pack_efficiency;  ///< Beside a plain copy.
};

constexpr Form hopper_form{.file = "split_product",
                           .block = block_shape<kernels::WgmmaBlock<kernels::SplitLayout>>,
                           .packs_in_clusters = true,
                           .rate = &machine::GpuProfile::wgmma_rate,
                           .pack_efficiency = 0.85};

constexpr Form mma_form{.file = "split_mma_product",
                        .block = block_shape<kernels::MmaSyncBlock<kernels::SplitLayout>>,
                        .packs_in_clusters = false,
                        .rate = &machine::GpuProfile::mma_rate,
                        .pack_efficiency = 0.55};

double estimate(const SplitTiling& tiling, const Form& form, const gpu::Device& device) {
  const gpu::DeviceProperties& properties = device.properties();
  const Part launched = tiling.as_launched(tiling.largest_part());
  const double one_pass = memory_seconds(device, static_cast<double>(tiling.packed_bytes()));
  const auto steps = static_cast<double>(divide_up(launched.depth, kernels::step_depth));
  const double each_tile =
      (tile_cycles + steps * step_operations / (profile_of(device).*form.rate)) / properties.clock_hertz;
  const auto waves = static_cast<double>(divide_up(tiling.tiles(launched), properties.multiprocessors));
  const auto partial_bytes = static_cast<double>(tiling.partial_bytes());
  return static_cast<double>(tiling.part_count()) *
         (2 * launch_seconds + 2 * one_pass / form.pack_efficiency + std::max(waves * each_tile, one_pass) +
          (partial_bytes > 0 ? update_seconds(device, partial_bytes) : 0));
}

struct Packing {
  std::string_view kernel;
  int cluster_blocks;
};

/// Enough blocks to hold a whole line in registers, if a cluster can have that many.
Packing packing_for(const Form& form, std::int64_t depth) {
  const std::int64_t short_blocks =
      divide_up(depth, kernels::pack_short_slices * kernels::pack_depth_per_slice);
  if (!form.packs_in_clusters) return {.kernel = "split_pack_short", .cluster_blocks = 1};
  if (short_blocks > kernels::pack_most_cluster_blocks) {
    return {.kernel = "split_pack_long", .cluster_blocks = kernels::pack_most_cluster_blocks};
  }
  return {.kernel = "split_pack_short",
          .cluster_blocks = static_cast<int>(std::bit_ceil(static_cast<unsigned>(short_blocks)))};
}

Plan build(const SplitTiling& tiling, const Form& form, const gpu::Device& device) {
  const auto load = [&](std::string_view name, gpu::BlockShape block) {
    return gpu::built_in_kernel(device, form.file,
                                format("{}_{}", name, name_of(tiling.problem().input_type)), block);
  };
  const Packing packing = packing_for(form, tiling.as_launched(tiling.largest_part()).depth);
  const gpu::Kernel pack = load(packing.kernel, {.threads = kernels::pack_threads,
                                                 .shared_bytes = kernels::pack_shared_bytes,
                                                 .cluster_blocks = packing.cluster_blocks});
  const gpu::Kernel multiply = load("split_multiply", form.block);
  GemmProblem one_member = tiling.problem();
  one_member.batch.clear();
  const UpdateLaunch update = tiling.partial_bytes() > 0 ? update_launch(device, one_member) : nullptr;

  const auto run_parts = [=, resident = multiply.resident_blocks()](const Run& run) {
    tiling.for_each_part(run, [&](const kernels::Product& product, const Part& part) {
      const Part launched = tiling.as_launched(part);
      const auto partials = static_cast<int>(tiling.partials(part));
      kernels::SplitArguments arguments = tiling.arguments(product, part, run.workspace);
      arguments.pack_cluster_blocks = packing.cluster_blocks;
      if (partials == 1 || !has_zero_alpha(product)) {
        pack.launch(
            tiling.panels(launched) * (kernels::panel_lines / kernels::pack_lines) * packing.cluster_blocks,
            arguments, run.stream);
        multiply.launch(std::min<std::int64_t>(tiling.tiles(launched), resident), arguments, run.stream);
      }
      if (partials > 1) update(product, arguments.product.c, partials, run.stream);
    });
  };
  return {.run = run_parts, .workspace_bytes = tiling.packed_bytes() + tiling.partial_bytes()};
}

Offer offer(const GemmProblem& given, const Target& target, const Form& form) {
  const gpu::DeviceProperties& properties = target.device->properties();
  if (real_of(given.input_type) != DType::f32) return decline("it takes only f32 and c64");
  if (target.accuracy == Accuracy::ieee) return decline("the accuracy is ieee");
  if (given.k < split_least_depth) return decline("k is {}, under {}", given.k, split_least_depth);
  const ArrangedProduct problem = arranged(given);
  const std::size_t room = std::min(target.max_workspace_bytes, properties.memory_bytes / memory_parts);
  Offer offer;
  const auto add = [&](const SplitTiling& tiling) {
    offer.candidates.push_back(
        {.variant = tiling.variant(),
         .seconds = estimate(tiling, form, *target.device),
         .workspace_bytes = tiling.packed_bytes() + tiling.partial_bytes(),
         .build = [=, device = target.device] { return build(tiling, form, *device); }});
  };
  SplitTiling by_tiles(problem, 1);
  if (!by_tiles.fit(room))
    return decline("its smallest part needs {} bytes of workspace", by_tiles.packed_bytes());
  add(by_tiles);
  SplitTiling by_depth(problem, properties.multiprocessors);
  if (!has_tables(problem) && by_depth.fit(room) && by_depth.partial_bytes() > 0) add(by_depth);
  return offer;
}

Offer offer_hopper(const GemmProblem& problem, const Target& target, Planner& /*planner*/) {
  if (profile_of(*target.device).wgmma_rate == 0) return decline("it needs a Hopper GPU");
  return offer(problem, target, hopper_form);
}

Offer offer_mma(const GemmProblem& problem, const Target& target, Planner& /*planner*/) {
  if (profile_of(*target.device).mma_rate == 0) return decline("it needs compute capability 8.0");
  return offer(problem, target, mma_form);
}

}  // namespace

extern const Solver split_product_solver = make_solver<GemmProblem, offer_hopper>("split", Place::gpu);
extern const Solver split_mma_product_solver = make_solver<GemmProblem, offer_mma>("split-mma", Place::gpu);

}  // namespace tilefly
