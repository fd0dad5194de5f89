#include "solvers/gemm/unpacked/search.hpp"

#include <algorithm>
#include <array>

#include "base/checked.hpp"
#include "solvers/gemm/parts.hpp"
#include "solvers/gemm/unpacked/estimate.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::unpacked {
namespace {

using kernels::UnpackedShape;

constexpr std::size_t most_designs = 6;

/// Columns and depths count real numbers. The first few are for large products, and the rest for ever fewer
/// outputs, whose warps share out the depth.
// NOLINTBEGIN(modernize-use-designated-initializers): a table
constexpr auto dmma_shapes = std::to_array<UnpackedShape>({{128, 128, 16, 2, 4, 1, 0},
                                                           {128, 128, 32, 2, 4, 1, 0},
                                                           {128, 64, 16, 2, 2, 1, 0},
                                                           {64, 128, 16, 2, 2, 1, 0},
                                                           {64, 64, 16, 2, 2, 1, 0},
                                                           {64, 64, 32, 2, 2, 2, 0},
                                                           {64, 32, 16, 4, 1, 1, 0},
                                                           {64, 32, 32, 2, 1, 4, 0},
                                                           {64, 16, 32, 4, 1, 1, 0},
                                                           {32, 64, 32, 1, 2, 4, 0},
                                                           {32, 32, 32, 1, 1, 4, 0},
                                                           {32, 32, 64, 1, 1, 8, 0},
                                                           {32, 16, 64, 1, 1, 8, 0},
                                                           {16, 32, 64, 1, 1, 8, 0},
                                                           {16, 16, 64, 1, 1, 8, 0},
                                                           {16, 16, 128, 1, 1, 8, 0},
                                                           {16, 8, 128, 1, 1, 8, 0}});
// NOLINTEND(modernize-use-designated-initializers)

bool has_unit_stride(const MatrixLayout& layout) {
  const auto [least, most] = std::minmax({std::abs(layout.row_stride), std::abs(layout.column_stride)});
  // The stride along a length of 1 is 0, and is never used.
  return (layout.row_stride == 1 || layout.column_stride == 1) && most < kernels::most_unit_pitch &&
         (least == 0 || most > 1);
}

std::vector<UnpackedShape> tiles_for(Method method, const GemmProblem& problem) {
  const int parts = is_complex(problem.input_type) ? 2 : 1;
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
  for (const int rows : {64, 128}) {
    if (rows - kernels::warpgroup_lines >= problem.m) break;
    int last = 0;
    for (const int widest : {128, 96, 64, 48, 32}) {
      // As many tiles as that makes, but no wider than they must be.
      const auto columns = static_cast<int>(
          round_up(divide_up(problem.n, divide_up(problem.n, widest / parts)), kernels::fragment_side));
      if (std::exchange(last, columns) != columns)
        shapes.push_back(kernels::bf16x6_shape(rows, columns, parts, 0));
    }
  }
  return shapes;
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
  const std::int64_t slabs = divide_up(problem.k, shape.depth);
  for (const int partials : {1, 2, 3, 4, 6, machine::portable_cluster_blocks}) {
    // Split-k is for too few tiles.
    if (partials > 1 &&
        ((design.method == Method::bf16x6 && (batch_count(problem) > 1 || has_tables(problem))) ||
         !gpu.has_clusters || partials > slabs || tiles * partials > 6 * gpu.multiprocessors))
      break;
    shape.partials = partials;
    if (partials > 1 && design.method == Method::bf16x6) shape.along_depth.c = false;
    for (const int stages : {2, 3, 4, 6}) {
      if (stages > 2 && stages - 1 > divide_up(slabs, partials) + (stages == 6 ? 1 : 0)) break;
      shape.stages = stages;
      shape.resident = 1;
      shape.resident = resident_blocks(design, problem.input_type, gpu);
      if (shape.resident == 0) break;
      design.seconds = estimate(design, problem, device);
      designs.push_back(design);
    }
  }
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
    if (best.size() < most_designs ||
        (!target.wanted_variant.empty() && variant_of(design) == target.wanted_variant))
      best.push_back(design);
  }
  return best;
}

}  // namespace tilefly::unpacked
