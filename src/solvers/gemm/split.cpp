// Single-precision products on Hopper's tensor cores: kernels/gemm/split_format.cuh has the idea, and
// docs/accuracy.md the contract. One launch packs both operands and another multiplies them. If the packed
// operands would not fit the workspace, c is computed in parts.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "kernels/gemm/split_format.cuh"
#include "planner/solver.hpp"
#include "solvers/gemm/arranged.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using kernels::panel_lines;

constexpr int hopper = 90;

/// With fewer terms, plain arithmetic is more accurate.
constexpr std::int64_t least_depth = 256;

/// The kernels count depth, tiles and blocks in 32 bits.
constexpr std::int64_t most_count = 1 << 30;

/// The workspace takes at most one of so many parts of the device's memory. Parts that large lose no speed.
constexpr std::size_t memory_parts = 16;

// Measured on an H100: the cycles that a tile takes for each step, counted at the peak clock, which the power
// limit keeps it under; a tile's time to start and to store; and packing's speed beside a plain copy's.
constexpr double step_cycles = 2050;
constexpr double tile_seconds = 4e-6;
constexpr double pack_efficiency = 0.85;

/// What one pair of launches computes.
struct Part {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t members;
};

/// How a product is laid out in panels, and cut into parts.
class Tiling {
 public:
  explicit Tiling(ArrangedProduct problem)
      : problem_(std::move(problem)),
        batch_(take_batch_axis(problem_, [](const BatchAxis&) { return true; })),
        tile_side_(is_complex(problem_.input_type) ? panel_lines / 2 : panel_lines),
        steps_(divide_up(problem_.k, kernels::step_depth)),
        part_{.rows = problem_.m, .columns = problem_.n, .members = batch_.length} {}

  /// Halves the parts until one fits. False if none does.
  bool fit(std::size_t bytes) {
    while (tiles(part_) > most_count || panels(part_) > most_count / pack_blocks_each() ||
           workspace_bytes() > bytes) {
      std::int64_t& longer = part_.rows > part_.columns ? part_.rows : part_.columns;
      if (part_.members > 1) {
        part_.members = divide_up(part_.members, 2);
      } else if (longer > tile_side_) {
        longer = round_up(divide_up(longer, 2), tile_side_);
      } else {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::size_t workspace_bytes() const {
    return static_cast<std::size_t>(
        panels(part_) * (panel_bytes() + panel_lines * std::int64_t{sizeof(kernels::LineRecord)}));
  }

  [[nodiscard]] std::string variant() const {
    return format("parts of {}x{}x{}", part_.members, part_.rows, part_.columns);
  }

  [[nodiscard]] double estimate(const gpu::Device& device) const {
    const gpu::DeviceProperties& properties = device.properties();
    const double one_pass = memory_seconds(device, static_cast<double>(workspace_bytes()));
    const double each_tile =
        tile_seconds + static_cast<double>(steps_) * step_cycles / properties.clock_hertz;
    const auto waves = static_cast<double>(divide_up(tiles(part_), properties.multiprocessors));
    const std::int64_t parts = batch_count(problem_) * divide_up(batch_.length, part_.members) *
                               divide_up(problem_.m, part_.rows) * divide_up(problem_.n, part_.columns);
    return static_cast<double>(parts) *
           (2 * launch_seconds + 2 * one_pass / pack_efficiency + std::max(waves * each_tile, one_pass));
  }

  [[nodiscard]] Plan build(const gpu::Device& device) const {
    const auto load = [&](std::string_view name, int threads, std::size_t shared_bytes, int cluster_blocks) {
      return gpu::built_in_kernel(
          device, "split_product", format("{}_{}", name, name_of(problem_.input_type)),
          {.threads = threads, .shared_bytes = shared_bytes, .cluster_blocks = cluster_blocks});
    };
    const gpu::Kernel pack = load(has_long_lines() ? "split_pack_long" : "split_pack_short",
                                  kernels::pack_threads, kernels::pack_shared_bytes, pack_cluster_blocks());
    const gpu::Kernel multiply =
        load("split_multiply", kernels::split_threads, kernels::split_shared_bytes, 1);
    const auto run_parts = [tiling = *this, pack, multiply,
                            resident = multiply.resident_blocks()](const Run& run) {
      tiling.for_each_part(run, [&](const kernels::Product& product, Part part) {
        const kernels::SplitArguments arguments = tiling.arguments(product, part, run.workspace);
        pack.launch(tiling.panels(part) * tiling.pack_blocks_each(), arguments, run.stream);
        multiply.launch(std::min<std::int64_t>(tiling.tiles(part), resident), arguments, run.stream);
      });
    };
    return {.run = run_parts, .workspace_bytes = workspace_bytes()};
  }

 private:
  [[nodiscard]] std::int64_t panel_bytes() const { return steps_ * kernels::step_bytes; }

  [[nodiscard]] kernels::PackedOperand packed_a(Part part) const {
    return {.panels = nullptr,
            .records = nullptr,
            .panel_count = divide_up(part.rows, tile_side_),
            .members = batch_.a_stride == 0 ? 1 : part.members};
  }

  [[nodiscard]] kernels::PackedOperand packed_b(Part part) const {
    return {.panels = nullptr,
            .records = nullptr,
            .panel_count = divide_up(part.columns, tile_side_),
            .members = batch_.b_stride == 0 ? 1 : part.members};
  }

  static std::int64_t panels(const kernels::PackedOperand& operand) {
    return operand.panel_count * operand.members;
  }
  [[nodiscard]] std::int64_t panels(Part part) const {
    return panels(packed_a(part)) + panels(packed_b(part));
  }

  [[nodiscard]] std::int64_t tiles(Part part) const {
    return packed_a(part).panel_count * packed_b(part).panel_count * part.members;
  }

  [[nodiscard]] bool has_long_lines() const {
    return problem_.k >
           kernels::pack_most_cluster_blocks * kernels::pack_short_slices * kernels::pack_depth_per_slice;
  }

  /// Enough blocks to hold a whole line in registers, if a cluster can have that many.
  [[nodiscard]] int pack_cluster_blocks() const {
    const int slices = has_long_lines() ? kernels::pack_long_slices : kernels::pack_short_slices;
    const auto wanted =
        std::bit_ceil(static_cast<unsigned>(divide_up(problem_.k, slices * kernels::pack_depth_per_slice)));
    return std::min(static_cast<int>(wanted), kernels::pack_most_cluster_blocks);
  }

  [[nodiscard]] int pack_blocks_each() const {
    return panel_lines / kernels::pack_lines * pack_cluster_blocks();
  }

  /// The workspace holds a's panels, b's panels, a's records and b's records.
  [[nodiscard]] kernels::SplitArguments arguments(const kernels::Product& product, Part part,
                                                  std::byte* workspace) const {
    kernels::PackedOperand a = packed_a(part);
    kernels::PackedOperand b = packed_b(part);
    a.panels = reinterpret_cast<char*>(workspace);
    b.panels = a.panels + panels(a) * panel_bytes();
    a.records = reinterpret_cast<kernels::LineRecord*>(b.panels + panels(b) * panel_bytes());
    b.records = a.records + panels(a) * panel_lines;
    kernels::Batch batch = batch_of(batch_);
    batch.length = part.members;
    return {.product = product,
            .batch = batch,
            .a = a,
            .b = b,
            .steps = static_cast<int>(steps_),
            .pack_cluster_blocks = pack_cluster_blocks()};
  }

  template <class Visit>
  void for_each_part(const Run& run, const Visit& visit) const {
    const kernels::Product first = product_of(problem_, run);
    for (std::int64_t index = 0; index < batch_count(problem_); ++index) {
      for (std::int64_t member = 0; member < batch_.length; member += part_.members) {
        const kernels::Product product =
            moved(problem_, member_of(problem_, first, index), member * batch_.a_stride,
                  member * batch_.b_stride, member * batch_.c_stride);
        for (std::int64_t column = 0; column < problem_.n; column += part_.columns) {
          for (std::int64_t row = 0; row < problem_.m; row += part_.rows) {
            const kernels::Product block =
                block_of(problem_, product, {row, column}, part_.rows, part_.columns);
            visit(block, Part{.rows = block.a.lines,
                              .columns = block.b.lines,
                              .members = std::min(part_.members, batch_.length - member)});
          }
        }
      }
    }
  }

  ArrangedProduct problem_;  ///< With the batch axes that the host loops over.
  BatchAxis batch_;          ///< The one that the kernels do.
  std::int64_t tile_side_;
  std::int64_t steps_;
  Part part_;
};

Offer offer(const GemmProblem& problem, const Target& target, Planner& /*planner*/) {
  const gpu::DeviceProperties& properties = target.device->properties();
  if (real_of(problem.input_type) != DType::f32) return decline("it takes only f32 and c64");
  if (target.accuracy == Accuracy::ieee) return decline("the accuracy is ieee");
  if (properties.architecture != hopper) return decline("it needs a Hopper GPU");
  if (problem.k < least_depth || problem.k > most_count) {
    return decline("k is {}, and it takes {} to {}", problem.k, least_depth, most_count);
  }
  Tiling tiling(arranged(problem));
  if (!tiling.fit(std::min(target.max_workspace_bytes, properties.memory_bytes / memory_parts))) {
    return decline("its smallest part needs {} bytes of workspace", tiling.workspace_bytes());
  }
  return offer_one({.variant = tiling.variant(),
                    .seconds = tiling.estimate(*target.device),
                    .workspace_bytes = tiling.workspace_bytes(),
                    .build = [tiling, device = target.device] { return tiling.build(*device); }});
}

}  // namespace

extern const Solver split_product_solver = make_solver<GemmProblem, offer>("split", Place::gpu);

}  // namespace tilefly
