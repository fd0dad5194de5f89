// A multiprocessor is bound either by the instructions of all its blocks, or by one block's chain of
// latencies. The cycles are fitted to 1550 timings on an H100. They are typically 7% off for dmma, and 3% for
// bf16x6.
#include "solvers/gemm/unpacked/estimate.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::unpacked {
namespace {

using kernels::UnpackedShape;

/// What the two models count.
struct Work {
  Work(const UnpackedShape& shape, const GemmProblem& problem, const gpu::Device& device)
      : parts(parts_of(problem.input_type)),
        value_bytes(static_cast<double>(size_of(problem.input_type))),
        tiles(static_cast<double>(tile_count(shape, problem.m, problem.n) * batch_count(problem) *
                                  shape.partials)),
        slabs(static_cast<double>(divide_up(problem.k, std::int64_t{shape.depth} * shape.partials))) {
    const auto copy_bytes = [&](const MatrixLayout& layout) {
      constexpr std::int64_t widest = 16;
      return in_bytes(std::max(layout.row_stride, layout.column_stride), problem.input_type) % widest == 0
                 ? widest
                 : value_bytes;
    };
    copies = (shape.rows / copy_bytes(problem.a) + shape.columns / copy_bytes(problem.b)) * shape.depth *
             value_bytes / kernels::warp_threads;
    const double bytes = traffic_of(problem);
    const bool stays_in_l2 = 2 * bytes < static_cast<double>(device.properties().l2_bytes);
    memory_cycles = memory_seconds(device, bytes) * device.properties().clock_hertz /
                    (stays_in_l2 ? profile_of(device).l2_gain : 1.0);
  }

  double parts;
  double value_bytes;
  double tiles;
  double slabs;
  double copies = 0;  ///< The instructions that load a slab.
  double memory_cycles = 0;
};

double dmma_cycles(const UnpackedShape& shape, const GemmProblem& problem, const gpu::Device& device) {
  constexpr double l2_bytes_per_cycle = 24;
  constexpr double large_cluster_share =
      0.85;  // Of the multiprocessors, on which such clusters are sure to fit.
  const Work work(shape, problem, device);
  const int multiprocessors = device.properties().multiprocessors;
  const double warps = shape.row_warps * shape.column_warps * shape.depth_warps;
  const double tensor = operations_of(problem.input_type, shape.rows, shape.columns, shape.depth) /
                        profile_of(device).dmma_rate;
  const double sums = shape.rows * shape.columns * work.parts * shape.depth_warps / kernels::warp_threads;
  const double each =
      std::ceil(work.tiles / std::floor(multiprocessors * (shape.partials > 2 ? large_cluster_share : 1)));

  const double line_bytes = (shape.rows + shape.columns) * work.value_bytes;

  const double issuing =
      each * (work.slabs * (tensor + 2.1 * work.copies + 14 * warps) + 54 * warps + 3.8 * sums);
  // Each of a multiprocessor's four tensor cores serves its own warps.
  const double slab_latency =
      256 + 4.8 * tensor / std::min(warps, 4.0) + 4.8 * work.copies / warps + line_bytes * shape.depth / 112;
  const double block_latency =
      543 * std::min<double>(each, shape.resident) + 24 * sums / warps + (shape.partials > 1 ? 1770 : 0);
  const double waiting = std::ceil(each / shape.resident) * (work.slabs * slab_latency + block_latency);
  const double from_l2 =
      each * static_cast<double>(problem.k) / shape.partials * line_bytes / l2_bytes_per_cycle;
  const double starting = 1840 + (shape.partials > 1 ? 9 * work.tiles : 0);
  return starting + smooth_maximum({issuing, waiting, 1.06 * work.memory_cycles, from_l2});
}

double bf16x6_cycles(const UnpackedShape& shape, const GemmProblem& problem, const gpu::Device& device) {
  const Work work(shape, problem, device);
  const double columns = shape.columns * work.parts;
  const double consumers = static_cast<double>(divide_up(problem.m, kernels::warpgroup_lines)) /
                           static_cast<double>(divide_up(problem.m, shape.rows));
  const double each = std::ceil(work.tiles / device.properties().multiprocessors);

  const double issuing =
      each * (work.slabs * (consumers * (2.5 * columns + 400) + 6.2 * columns + 3.5 * work.copies) +
              18 * consumers * columns);
  const double waiting =
      std::ceil(each / shape.resident) * (work.slabs * (711 + 8.5 * columns) + 77 + 28 * columns);
  return 4270 + smooth_maximum({issuing, waiting, 0.95 * work.memory_cycles});
}

/// What the compiler needs so as not to spill.
int dmma_registers(const UnpackedShape& shape, DType type) {
  const int rows = shape.rows / shape.row_warps;
  const int columns = shape.columns / shape.column_warps * parts_of(type);
  return static_cast<int>(
      round_up(std::max(72, rows * columns / 16 + (rows + columns) / 2 + (is_complex(type) ? 48 : 32)), 8));
}

}  // namespace

bool fits(const Design& design, DType type, const gpu::DeviceProperties& gpu) {
  constexpr std::size_t reserved_bytes = 1024;  // For each block.
  constexpr int further_registers = 56;         // Of bf16x6, beside one for each column.
  const UnpackedShape& shape = design.shape;
  const gpu::BlockShape block = block_of(design, type);
  const int parts = parts_of(type);
  const bool has_registers =
      design.method == Method::bf16x6
          ? kernels::Bf16x6Block(shape, parts).consumer_registers >= shape.columns * parts + further_registers
          : shape.resident * block.threads * dmma_registers(shape, type) <= gpu.registers_per_multiprocessor;
  return has_registers && block.shared_bytes <= gpu.shared_bytes_per_block &&
         shape.resident * (block.shared_bytes + reserved_bytes) <= gpu.shared_bytes_per_multiprocessor;
}

double estimate(const Design& design, const GemmProblem& problem, const gpu::Device& device) {
  const double hertz = device.properties().clock_hertz;
  if (design.method != Method::bf16x6) return dmma_cycles(design.shape, problem, device) / hertz;
  const int partials = design.shape.partials;
  const double adding =
      partials > 1 ? update_seconds(device, partials * bytes_of(problem.m * problem.n, problem.input_type))
                   : 0;
  return bf16x6_cycles(design.shape, problem, device) / hertz + adding;
}

}  // namespace tilefly::unpacked
