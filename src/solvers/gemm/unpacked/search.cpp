#include "solvers/gemm/unpacked/search.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/checked.hpp"
#include "solvers/gemm/parts.hpp"
#include "solvers/gemm/unpacked/estimate.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::unpacked {
namespace {

using kernels::UnpackedShape;

constexpr std::size_t most_designs = 6;

/// More hide no more latency, and take the room in L1 that unaligned copies need.
constexpr int most_stages = 4;

constexpr std::array cluster_partials{1, 2, 4, machine::portable_cluster_blocks};
constexpr std::array workspace_partials{1, 2, 3, 4, 5, 6, 8, 11, 16, 22, 33, 66};

/// Columns and depths count real numbers. The first few are for large products, and the rest for ever fewer
/// outputs, whose warps share out the depth.
// NOLINTBEGIN(modernize-use-designated-initializers): a table
constexpr auto dmma_shapes = std::to_array<UnpackedShape>({{128, 64, 16, 2, 2, 1, 0},
                                                           {64, 128, 32, 2, 2, 1, 0},
                                                           {64, 64, 16, 2, 2, 1, 0},
                                                           {64, 64, 32, 2, 2, 2, 0},
                                                           {64, 32, 16, 4, 1, 1, 0},
                                                           {64, 32, 32, 2, 1, 2, 0},
                                                           {64, 16, 32, 4, 1, 1, 0},
                                                           {32, 64, 32, 1, 2, 2, 0},
                                                           {32, 32, 32, 1, 1, 2, 0},
                                                           {32, 32, 32, 1, 1, 4, 0},
                                                           {32, 16, 64, 1, 1, 4, 0},
                                                           {16, 32, 64, 1, 1, 4, 0},
                                                           {16, 16, 64, 1, 1, 4, 0},
                                                           {16, 16, 128, 1, 1, 8, 0},
                                                           {16, 8, 128, 1, 1, 8, 0}});
// NOLINTEND(modernize-use-designated-initializers)

/// Along the axis that its orientation makes the inner one.
bool has_unit_stride(const MatrixLayout& layout) {
  const std::int64_t longer = std::max(std::abs(layout.row_stride), std::abs(layout.column_stride));
  return (layout.row_stride == 1 || layout.column_stride == 1) && layout.row_stride != 0 &&
         layout.column_stride != 0 && longer > 1 && longer < kernels::most_unit_pitch;
}

std::vector<UnpackedShape> tiles_for(Method method, const GemmProblem& problem) {
  const int parts = parts_of(problem.input_type);
  std::vector<UnpackedShape> shapes;
  if (method == Method::dmma) {
    for (UnpackedShape shape : dmma_shapes) {
      shape.columns /= parts;
      shape.depth = std::max(shape.depth / parts,
                             kernels::bank_row_bytes / static_cast<int>(size_of(problem.input_type)));
      if (shape.columns % (shape.column_warps * kernels::fragment_side) == 0) shapes.push_back(shape);
    }
    return shapes;
  }
  for (const int rows : {64, 128, 192}) {
    if (rows - kernels::warpgroup_lines >= problem.m) break;
    int last = 0;
    for (const int widest : {128, 96, 80, 64, 48, 32}) {
      // As many tiles as that makes, but no wider than they must be.
      const auto columns = static_cast<int>(
          round_up(divide_up(problem.n, divide_up(problem.n, widest / parts)), kernels::fragment_side));
      if (std::exchange(last, columns) != columns)
        shapes.push_back(kernels::bf16x6_shape(rows, columns, parts, 0));
    }
  }
  return shapes;
}

/// As many blocks as fit, with as many stages as have a slab to load.
void add_dmma_designs(Design design, const GemmProblem& problem, const gpu::DeviceProperties& gpu,
                      std::vector<Design>& designs) {
  constexpr int most_resident = 8;
  UnpackedShape& shape = design.shape;
  const std::int64_t slabs = divide_up(problem.k, std::int64_t{shape.depth} * shape.partials);
  // The model cannot tell stages apart, and a tie goes to the first.
  for (const int stages : {4, 3, 2}) {
    if (stages > slabs + 1) continue;
    shape.stages = stages;
    shape.resident = most_resident;
    while (shape.resident > 0 && !fits(design, problem.input_type, gpu)) --shape.resident;
    if (shape.resident > 0) designs.push_back(design);
  }
}

/// As many stages as fit. A second block fills in for a lone warpgroup that multiplies.
void add_bf16x6_designs(Design design, const GemmProblem& problem, const gpu::DeviceProperties& gpu,
                        std::vector<Design>& designs) {
  constexpr int least_stages = 3;
  UnpackedShape& shape = design.shape;
  if (shape.partials > 1) shape.along_depth.c = false;
  for (shape.resident = 1; shape.resident <= (shape.rows == kernels::warpgroup_lines ? 2 : 1);
       ++shape.resident) {
    shape.stages = most_stages;
    while (shape.stages >= least_stages && !fits(design, problem.input_type, gpu)) --shape.stages;
    if (shape.stages >= least_stages) designs.push_back(design);
  }
}

void add_designs(Design design, const GemmProblem& problem, const gpu::Device& device,
                 std::vector<Design>& designs) {
  UnpackedShape& shape = design.shape;
  shape.along_depth = orientations_of(problem);
  shape.has_unit_strides =
      has_unit_stride(problem.a) && has_unit_stride(problem.b) && has_unit_stride(problem.c);
  const gpu::DeviceProperties& gpu = device.properties();
  const double tiles = static_cast<double>(tile_count(shape, problem.m, problem.n)) *
                       static_cast<double>(batch_count(problem));
  if (tiles > most_kernel_count) return;
  const std::size_t first = designs.size();
  const bool is_dmma = design.method == Method::dmma;
  const bool can_split = is_dmma ? gpu.has_clusters : batch_count(problem) == 1 && !has_tables(problem);
  for (const int partials :
       is_dmma ? std::span<const int>(cluster_partials) : std::span<const int>(workspace_partials)) {
    // Split-k is for too few tiles.
    if (partials > 1 && (!can_split || partials > divide_up(problem.k, shape.depth) ||
                         tiles * partials > 3 * gpu.multiprocessors))
      break;
    shape.partials = partials;
    (is_dmma ? add_dmma_designs : add_bf16x6_designs)(design, problem, gpu, designs);
  }
  for (Design& added : std::span(designs).subspan(first)) added.seconds = estimate(added, problem, device);
}

}  // namespace

std::vector<Design> best_designs(Method method, const ArrangedProduct& problem, const Target& target) {
  std::vector<Design> designs;
  for (const bool is_flipped : {false, true}) {
    const ArrangedProduct form = is_flipped ? flipped(problem) : problem;
    for (const UnpackedShape& shape : tiles_for(method, form)) {
      add_designs({.method = method, .shape = shape, .is_flipped = is_flipped}, form, *target.device,
                  designs);
    }
  }
  std::ranges::stable_sort(designs, {}, &Design::seconds);
  std::vector<Design> best;
  for (const Design& design : designs) {
    const auto is_like = [&](const Design& other) { return other.seconds == design.seconds; };
    if ((best.size() < most_designs && std::ranges::none_of(best, is_like)) ||
        (!target.wanted_variant.empty() && variant_of(design) == target.wanted_variant))
      best.push_back(design);
  }
  return best;
}

}  // namespace tilefly::unpacked
