// A multiprocessor is bound either by the instructions of all its blocks, or by one block's chain of
// latencies. The cycles are fitted to 2300 timings on an H100. They are typically 7% off for dmma, and 5% for
// bf16x6.
#include "solvers/gemm/unpacked/estimate.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::unpacked {
namespace {

using kernels::UnpackedShape;

std::int64_t pitch_bytes(const MatrixLayout& layout, DType type) {
  return in_bytes(std::max(layout.row_stride, layout.column_stride), type);
}

double average_side(std::int64_t length, int side) {
  return static_cast<double>(length) / static_cast<double>(divide_up(length, side));
}

/// What the two models count.
struct Work {
  Work(const UnpackedShape& shape, const GemmProblem& problem, const gpu::Device& device)
      : parts(parts_of(problem.input_type)),
        value_bytes(static_cast<double>(size_of(problem.input_type))),
        tiles(static_cast<double>(tile_count(shape, problem.m, problem.n) * batch_count(problem) *
                                  shape.partials)),
        slabs(static_cast<double>(divide_up(problem.k, std::int64_t{shape.depth} * shape.partials))),
        line_bytes(value_bytes *
                   (average_side(problem.m, shape.rows) + average_side(problem.n, shape.columns))) {
    const auto copy_bytes = [&](const MatrixLayout& layout) {
      constexpr std::int64_t widest = 16;
      return pitch_bytes(layout, problem.input_type) % widest == 0 ? widest : value_bytes;
    };
    copies = (shape.rows / copy_bytes(problem.a) + shape.columns / copy_bytes(problem.b)) * shape.depth *
             value_bytes / kernels::warp_threads;
    const double bytes = traffic_of(problem);
    stays_in_l2 = 2 * bytes < static_cast<double>(device.properties().l2_bytes);
    memory_cycles = memory_seconds(device, bytes) * device.properties().clock_hertz /
                    (stays_in_l2 ? profile_of(device).l2_gain : 1.0);
  }

  double parts;
  double value_bytes;
  double tiles;
  double slabs;
  double line_bytes;  ///< Of an average tile's lines that exist, at one depth.
  bool stays_in_l2 = false;
  double copies = 0;  ///< The instructions that load a slab.
  double memory_cycles = 0;
};

/// Beside a plain copy. Reading can be quicker than that, if enough of it is in flight and in whole sectors.
double dmma_memory_slowdown(const UnpackedShape& shape, const GemmProblem& problem, const Work& work) {
  if (work.stays_in_l2) return 1.06;
  constexpr double hidden_bytes = 12400;  // In flight, these would take as long again.
  const auto values = [](std::int64_t rows, std::int64_t columns) {
    return static_cast<double>(rows) * static_cast<double>(columns);
  };
  const double in_flight = shape.resident * std::min<double>(shape.stages - 1, work.slabs) * work.line_bytes *
                           static_cast<double>(problem.k) / (shape.partials * work.slabs);
  const auto reading = [&](const MatrixLayout& layout) {
    const bool has_whole_sectors = pitch_bytes(layout, problem.input_type) % gpu::sector_bytes == 0;
    return 0.81 + hidden_bytes / in_flight + (has_whole_sectors ? 0 : 0.08);
  };
  const double a = values(problem.m, problem.k);
  const double b = values(problem.k, problem.n);
  const double c = values(problem.m, problem.n);
  return (a * reading(problem.a) + b * reading(problem.b) + c * 1.18) / (a + b + c);
}

double dmma_cycles(const UnpackedShape& shape, const GemmProblem& problem, const gpu::Device& device) {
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

  // In a long launch the blocks fall out of step, and fill more of each other's gaps.
  const double overhead = work.stays_in_l2 ? 1 : 0.65;
  const double l2_bytes_per_cycle = work.stays_in_l2 ? 24 : 30;
  const double line_bytes = (shape.rows + shape.columns) * work.value_bytes;

  const double issuing = each * (work.slabs * (tensor + overhead * (2.1 * work.copies + 14 * warps)) +
                                 overhead * 54 * warps + 3.8 * sums);
  // Each of a multiprocessor's four tensor cores serves its own warps.
  const double slab_latency =
      256 + 4.8 * tensor / std::min(warps, 4.0) + 4.8 * work.copies / warps + line_bytes * shape.depth / 112;
  const double block_latency =
      543 * std::min<double>(each, shape.resident) + 24 * sums / warps + (shape.partials > 1 ? 1770 : 0);
  const double waiting = std::ceil(each / shape.resident) * (work.slabs * slab_latency + block_latency);
  const double from_l2 =
      each * static_cast<double>(problem.k) / shape.partials * line_bytes / l2_bytes_per_cycle;
  const double starting = 1840 + (shape.partials > 1 ? 9 * work.tiles : 0);
  return starting +
         smooth_maximum(
             {issuing, waiting, dmma_memory_slowdown(shape, problem, work) * work.memory_cycles, from_l2});
}

double bf16x6_cycles(const UnpackedShape& shape, const GemmProblem& problem, const gpu::Device& device) {
  constexpr double l2_bytes_per_cycle = 23;
  const Work work(shape, problem, device);
  const double columns = shape.columns * work.parts;
  // One that has no rows saves nothing, since the warps keep in step.
  const double consumers = static_cast<double>(shape.rows) / kernels::warpgroup_lines;
  const double each = std::ceil(work.tiles / device.properties().multiprocessors);
  const double storing = columns * (shape.along_depth.c ? 1.22 : 1);

  const double issuing =
      each * (work.slabs * (consumers * (2.85 * columns + 360) + 5.6 * columns + 3.35 * work.copies) +
              13 * consumers * storing);
  const double waiting =
      std::ceil(each / shape.resident) * (work.slabs * (677 + 7.55 * columns) + 79 + 27 * storing);
  const double from_l2 =
      each * static_cast<double>(problem.k) / shape.partials * work.line_bytes / l2_bytes_per_cycle;
  return 4270 + smooth_maximum({issuing, waiting, 0.92 * work.memory_cycles, from_l2});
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
