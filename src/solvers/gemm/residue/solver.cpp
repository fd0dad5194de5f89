// Double-precision and complex products on 8-bit tensor cores: kernels/gemm/residue_layout.cuh has the idea
// and the order of the launches, and docs/accuracy.md the contract.
#include <algorithm>

#include "base/checked.hpp"
#include "gpu/source.hpp"
#include "solvers/gemm/pipeline_form.hpp"
#include "solvers/gemm/plain_way.hpp"
#include "solvers/gemm/product_kernel.hpp"
#include "solvers/gemm/residue/basis.hpp"
#include "solvers/gemm/residue/tiling.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using kernels::ResidueArguments;
using kernels::ResidueLayout;
using kernels::ResidueStage;
using residue::Tiling;

// The workspace is at most the lesser of these.
constexpr double most_workspace_share = 2;  // Of a, b and c together.
constexpr double most_workspace_bytes = 0x1p32;

/// One tile needs more than that share of a tiny product, for which this is never the fastest way.
constexpr double least_workspace_limit = 0x1p23;

/// A small product is not worth many samples of its cosines.
constexpr std::int64_t outputs_per_sample = 1 << 15;

/// What a part that goes the plain way spends on its guard and its last wave, in the time of launches.
constexpr double setback_launches = 50;

struct Form : PipelineForm {
  std::string_view file;
  unpacked::Method plain_way;
};

constexpr Form hopper_form{wgmma_form<ResidueLayout>, "residue_product", unpacked::Method::dmma_hopper};
constexpr Form mma_form{mma_sync_form<ResidueLayout>, "residue_mma_product", unpacked::Method::dmma};

double estimate(const Tiling& tiling, const Form& form, const gpu::Device& device) {
  constexpr double tile_cycles = 2500;        // To start, and to reduce and store its sums.
  constexpr double memory_efficiency = 0.72;  // Of the other kernels, beside a plain copy.
  constexpr double byte_gain = 2;             // Over the rate in half precision.
  const gpu::DeviceProperties& gpu = device.properties();
  const DType type = tiling.parts().problem.input_type;
  const ProductPart& part = tiling.parts().largest;
  const std::int64_t rows = round_up(part.rows, ResidueLayout::A::lines);
  const std::int64_t columns = round_up(part.columns, ResidueLayout::B::lines);
  const std::int64_t depth = round_up(part.depth, kernels::residue_step_depth);
  const auto strips = static_cast<double>(divide_up(part.columns, tiling.strip_columns()));
  const double planes = residue::usual_planes(type);
  const auto members = static_cast<double>(part.members);

  const double tiles = planes * members * static_cast<double>(rows * columns) /
                       (ResidueLayout::A::lines * ResidueLayout::B::lines);
  const double each_tile =
      tile_cycles + operations_of(DType::f32, ResidueLayout::A::lines, ResidueLayout::B::lines, depth) /
                        (byte_gain * profile_of(device).*form.rate);
  // Single precision is widened, and packed no faster than double.
  const double value_bytes = is_complex(type) ? 16 : 8;
  const double bytes = members * (static_cast<double>((rows + columns) * depth) * (2 * value_bytes + planes) +
                                  static_cast<double>(rows * columns) * (value_bytes + planes));
  const double launches = 2 + 4 * strips;
  return static_cast<double>(tiling.parts().count()) *
         (launches * launch_seconds + memory_seconds(device, bytes) / memory_efficiency +
          (tiles / gpu.multiprocessors + strips / 2) * each_tile / gpu.clock_hertz);
}

class Launches {
 public:
  Launches(const Tiling& tiling, const Form& form, const gpu::Device& device)
      : tiling_(tiling),
        form_(form),
        type_(tiling.parts().problem.input_type),
        summarize_(
            step(device, "summarize",
                 {.threads = kernels::summary_threads, .shared_bytes = kernels::summary_shared_bytes})),
        decide_(step(device, "decide",
                     {.threads = kernels::decide_threads, .shared_bytes = kernels::decide_shared_bytes})),
        sample_(step(device, "sample",
                     {.threads = kernels::sample_threads, .shared_bytes = kernels::sample_shared_bytes})),
        pack_(step(device, "pack", {.threads = kernels::residue_pack_threads})),
        multiply_(gpu::built_in_kernel(device, form.file, "residue_multiply", form.block)),
        resident_(multiply_.resident_blocks()),
        rebuild_(device, tiling.parts().problem,
                 {.file = "residue_steps",
                  .name = format("residue_rebuild_{}", name_of(type_)),
                  .header = "kernels/gemm/residue_rebuild.cuh",
                  .function = format("rebuild_outputs<{}>", gpu::device_type(type_)),
                  .arguments = "RebuildArguments",
                  .least_blocks = kernels::rebuild_blocks(parts_of(type_))},
                 {.threads = kernels::rebuild_threads}),
        plain_way_(plain_way_launch(device, tiling.parts().problem, form.plain_way)) {}

  void operator()(const Run& run) const {
    tiling_.parts().for_each(
        run, [&](const kernels::Product& product, const ProductPart& part) { run_part(run, product, part); });
  }

 private:
  [[nodiscard]] gpu::Kernel step(const gpu::Device& device, std::string_view name,
                                 gpu::BlockShape block) const {
    return gpu::built_in_kernel(device, "residue_steps", format("residue_{}_{}", name, name_of(type_)),
                                block);
  }

  void run_part(const Run& run, const kernels::Product& product, const ProductPart& part) const {
    residue::Constants arguments = residue::constants_for(type_);
    ResidueArguments& whole = arguments.pack.whole;
    tiling_.place(whole, product, part.members, 0, run.workspace);
    summarize_.launch_early(divide_up(part.rows, kernels::summary_lines) * members_of(whole, whole.a) +
                                divide_up(part.columns, kernels::summary_lines) * members_of(whole, whole.b),
                            whole, run.stream);
    decide_.launch_early(1, whole, run.stream);
    sample_.launch_early(std::min(divide_up(part.rows * part.columns, outputs_per_sample),
                                  std::int64_t{kernels::sample_count}),
                         whole, run.stream);
    for (const ResidueStage stage : {ResidueStage::magnitudes, ResidueStage::residues}) {
      whole.stage = stage;
      for (std::int64_t column = 0; column < part.columns; column += tiling_.strip_columns()) {
        tiling_.place(whole, product, part.members, column, run.workspace);
        run_strip(run, arguments);
      }
    }
    plain_way_(selected(product, whole.batch,
                        {.flags = &whole.decision->is_plain,
                         .shift = kernels::whole_member_shift,
                         .column_stride = 0,
                         .member_stride = 0,
                         .any = &whole.decision->is_plain}),
               run);
  }

  void run_strip(const Run& run, residue::Constants& arguments) const {
    const ResidueArguments& whole = arguments.pack.whole;
    const auto squares = [&](const kernels::PackedOperand& operand, std::int64_t lines) {
      return lines * operand.panel_count * members_of(whole, operand) * whole.steps *
             kernels::residue_step_depth /
             (std::int64_t{kernels::residue_pack_side} * kernels::residue_pack_side);
    };
    arguments.pack.a_blocks =
        whole.first_column == 0 ? static_cast<unsigned>(squares(whole.a, ResidueLayout::A::lines)) : 0;
    pack_.launch_early(arguments.pack.a_blocks + squares(whole.b, ResidueLayout::B::lines), arguments.pack,
                       run.stream);
    const std::int64_t tiles = whole.batch.length * whole.a.panel_count * whole.b.panel_count;
    const bool has_residues = whole.stage == ResidueStage::residues;
    multiply_.launch_early(form_.blocks(tiles * (has_residues ? residue::usual_planes(type_) : 1), resident_),
                           whole, run.stream);
    if (!has_residues) return;
    arguments.rebuild.whole = whole;
    rebuild_.launch(tiles * (kernels::residue_tile_words / kernels::rebuild_threads), arguments.rebuild, run);
  }

  Tiling tiling_;
  Form form_;
  DType type_;
  gpu::Kernel summarize_;
  gpu::Kernel decide_;
  gpu::Kernel sample_;
  gpu::Kernel pack_;
  gpu::Kernel multiply_;
  int resident_;
  ProductKernel rebuild_;
  SelectedLaunch plain_way_;
};

template <const Form& Kernels>
Offer offer(const GemmProblem& given, const Target& target, Planner& /*planner*/) {
  if (profile_of(*target.device).*Kernels.rate == 0) return decline("it needs {}", Kernels.need);
  if (given.input_type != DType::f64 && !is_complex(given.input_type))
    return decline("it takes only f64, c64 and c128");
  if (target.accuracy == Accuracy::ieee) return decline("the accuracy is ieee");
  if (given.k < residue::least_depth) return decline("k is {}, under {}", given.k, residue::least_depth);
  if (given.k > kernels::residue_most_depth && !stores_plainly(given))
    return decline("an epilogue takes the whole sum, and k is over {}", kernels::residue_most_depth);
  const double wanted =
      std::clamp(most_workspace_share * traffic_of(given), least_workspace_limit, most_workspace_bytes);
  Tiling tiling(arranged(given));
  if (!tiling.fit(std::min(target.max_workspace_bytes, static_cast<std::size_t>(wanted)))) {
    return decline("its smallest part needs {} bytes of workspace", tiling.workspace_bytes());
  }
  return offer_one(
      {.variant = tiling.variant(),
       .seconds = estimate(tiling, Kernels, *target.device),
       .workspace_bytes = tiling.workspace_bytes(),
       .build =
           [tiling, device = target.device] {
             return Plan{.run = Launches(tiling, Kernels, *device),
                         .workspace_bytes = tiling.workspace_bytes()};
           },
       .setback_seconds = static_cast<double>(tiling.parts().count()) * setback_launches * launch_seconds});
}

}  // namespace

extern const Solver residue_product_solver = make_product_solver<offer<hopper_form>>("residue");
extern const Solver residue_mma_product_solver = make_product_solver<offer<mma_form>>("residue-mma");

}  // namespace tilefly
