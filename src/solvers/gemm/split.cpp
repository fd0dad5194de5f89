// Single-precision products on tensor cores: kernels/gemm/split_layout.cuh has the idea, and docs/accuracy.md
// the contract. One launch packs both operands and another multiplies them, on Hopper's own instructions or
// on mma.sync. A third takes the tiles that the second has handed over.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "gpu/source.hpp"
#include "solvers/gemm/pipeline_form.hpp"
#include "solvers/gemm/plain_way.hpp"
#include "solvers/gemm/product_kernel.hpp"
#include "solvers/gemm/split_tiling.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

/// The workspace takes at most one of so many parts of the device's memory. Parts that large lose no speed.
constexpr std::size_t memory_parts = 16;

/// For a tile to start and to store.
constexpr double tile_cycles = 6500;

/// Three products of a 128 x 128 tile, 64 deep.
constexpr double step_operations = 3.0 * 2 * 128 * 128 * 64;

struct Form : PipelineForm {
  std::string_view file;
  std::string_view header;
  unpacked::Method plain_way;
  bool packs_in_clusters;
  double pack_efficiency;  ///< Beside a plain copy.
};

constexpr Form hopper_form{wgmma_form<kernels::SplitLayout>,
                           "split_product",
                           "kernels/gemm/pipeline_wgmma.cuh",
                           unpacked::Method::bf16x6,
                           true,
                           0.85};
constexpr Form mma_form{mma_sync_form<kernels::SplitLayout>,
                        "split_mma_product",
                        "kernels/gemm/pipeline_mma.cuh",
                        unpacked::Method::dmma,
                        false,
                        0.55};

double estimate(const SplitTiling& tiling, const Form& form, const gpu::Device& device) {
  const gpu::DeviceProperties& properties = device.properties();
  const ProductPart launched = tiling.as_launched(tiling.parts().largest);
  const double one_pass = memory_seconds(device, static_cast<double>(tiling.packed_bytes()));
  const auto steps = static_cast<double>(divide_up(launched.depth, kernels::step_depth));
  const auto waves = static_cast<double>(divide_up(tiling.tiles(launched), properties.multiprocessors));
  const double step_cycles = step_operations / (profile_of(device).*form.rate);
  const double multiplying =
      (waves * tile_cycles + (waves * steps - tiling.stream_k(launched).saved_steps) * step_cycles) /
      properties.clock_hertz;
  const auto partial_bytes = static_cast<double>(tiling.partial_bytes());
  return static_cast<double>(tiling.parts().count()) *
         (2.3 * launch_seconds + 2 * one_pass / form.pack_efficiency + std::max(multiplying, one_pass) +
          (partial_bytes > 0 ? update_seconds(device, partial_bytes) : 0));
}

struct Packing {
  std::string_view kernel;
  int cluster_blocks;
};

/// Enough blocks to hold a whole line in registers, if a cluster can have that many.
Packing packing_for(const Form& form, std::int64_t depth) {
  if (!form.packs_in_clusters) return {.kernel = "split_pack_short", .cluster_blocks = 1};
  const auto blocks = [&](int slices) { return divide_up(depth, slices * kernels::pack_depth_per_slice); };
  const bool is_short = blocks(kernels::pack_short_slices) <= kernels::pack_most_cluster_blocks;
  const std::int64_t wanted = blocks(is_short ? kernels::pack_short_slices : kernels::pack_long_slices);
  return {
      .kernel = is_short ? "split_pack_short" : "split_pack_long",
      .cluster_blocks = static_cast<int>(std::min<std::int64_t>(wanted, kernels::pack_most_cluster_blocks))};
}

kernels::PlainArguments handed_over(const kernels::SplitArguments& arguments, DType type) {
  const unsigned side = kernels::panel_lines / parts_of(type);
  const std::int64_t rows = arguments.a.panel_count;
  kernels::PlainArguments plain = selected(arguments.product, arguments.batch,
                                           {.flags = arguments.handed_over,
                                            .shift = std::countr_zero(side),
                                            .column_stride = rows,
                                            .member_stride = rows * arguments.b.panel_count,
                                            .any = arguments.any_handed_over});
  plain.missing_depth = arguments.missing_depth;
  return plain;
}

Plan build(const SplitTiling& tiling, const Form& form, const gpu::Device& device) {
  GemmProblem one_member = tiling.parts().problem;
  one_member.batch.clear();
  const DType type = one_member.input_type;
  const bool has_partials = tiling.partial_bytes() > 0;
  const GemmProblem multiplied = has_partials ? storing_plainly(one_member) : one_member;
  const Packing packing = packing_for(form, tiling.as_launched(tiling.parts().largest).depth);
  const gpu::Kernel pack =
      gpu::built_in_kernel(device, form.file, format("{}_{}", packing.kernel, name_of(type)),
                           {.threads = kernels::pack_threads,
                            .shared_bytes = kernels::pack_shared_bytes,
                            .cluster_blocks = packing.cluster_blocks});
  const ProductKernel multiply(
      device, multiplied,
      {.file = form.file,
       .name = format("split_multiply_{}", name_of(type)),
       .header = form.header,
       .constants = gpu::include_line("kernels/gemm/split_format.cuh"),
       .function = format("run_pipeline<SplitFormat<{}>, {}>", gpu::device_type(type), form.instruction),
       .arguments = "SplitArguments"},
      form.block);
  const SelectedLaunch plain_way = plain_way_launch(device, multiplied, form.plain_way);
  const UpdateLaunch update = has_partials ? update_launch(device, one_member) : nullptr;

  const auto run_parts = [=, resident = multiply.resident_blocks()](const Run& run) {
    tiling.parts().for_each(run, [&](const kernels::Product& product, const ProductPart& part) {
      const ProductPart launched = tiling.as_launched(part);
      const auto partials = static_cast<int>(tiling.partials(part));
      kernels::SplitArguments arguments = tiling.arguments(product, part, run.workspace);
      arguments.pack_cluster_blocks = packing.cluster_blocks;
      if (partials == 1 || !has_zero_alpha(product)) {
        pack.launch_early(
            tiling.panels(launched) * (kernels::panel_lines / kernels::pack_lines) * packing.cluster_blocks,
            arguments, run.stream);
        const StreamKPlan stream_k = tiling.stream_k(launched);
        multiply.launch(
            stream_k.tail.tiles > 0 ? stream_k.blocks : form.blocks(tiling.tiles(launched), resident),
            arguments, run);
        plain_way(handed_over(arguments, type), run);
      }
      if (partials > 1) update(product, arguments.product.c, partials, run);
    });
  };
  return {.run = run_parts, .workspace_bytes = tiling.workspace_bytes()};
}

template <const Form& Kernels>
Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (profile_of(*target.device).*Kernels.rate == 0) return decline("it needs {}", Kernels.need);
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
         .seconds = estimate(tiling, Kernels, *target.device),
         .workspace_bytes = tiling.workspace_bytes(),
         .build = [=, device = target.device] { return build(tiling, Kernels, *device); }});
  };
  SplitTiling by_tiles(problem, DepthSharing::none, properties.multiprocessors);
  if (!by_tiles.fit(room))
    return decline("its smallest part needs {} bytes of workspace", by_tiles.packed_bytes());
  add(by_tiles);
  SplitTiling by_depth(problem, DepthSharing::split_k, properties.multiprocessors);
  if (!has_tables(problem) && by_depth.fit(room) && by_depth.partial_bytes() > 0) add(by_depth);
  SplitTiling streamed(problem, DepthSharing::stream_k, properties.multiprocessors);
  if (streamed.fit(room) && streamed.stream_k(streamed.parts().largest).tail.tiles > 0) add(streamed);
  // A tie goes to the first, but these estimates differ only in what they know well.
  std::ranges::stable_sort(offer.candidates, {}, &Candidate::seconds);
  return offer;
}

}  // namespace

extern const Solver split_product_solver = make_product_solver<offer<hopper_form>>("split");
extern const Solver split_mma_product_solver = make_product_solver<offer<mma_form>>("split-mma");

}  // namespace tilefly
