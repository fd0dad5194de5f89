#include "solvers/gemm/unpacked/estimate.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::unpacked {
namespace {

int registers_of(const Design& design, DType type) {
  const kernels::UnpackedShape& shape = design.shape;
  const int columns = shape.columns / shape.column_warps * (is_complex(type) ? 2 : 1);
  if (design.method == Method::bf16x6) return columns + 64;
  const int rows = shape.rows / shape.row_warps;
  return rows * columns / 16 + (rows + columns) / 2 + 44;
}

}  // namespace

int resident_blocks(const Design& design, DType type, const gpu::DeviceProperties& gpu) {
  constexpr std::size_t reserved_bytes = 1024;
  const std::size_t bytes = block_of(design, type).shared_bytes;
  if (bytes > gpu.shared_bytes_per_block) return 0;
  if (design.method == Method::bf16x6) return 1;
  const int threads = block_of(design, type).threads;
  const auto registers = static_cast<int>(round_up(registers_of(design, type), 8));
  return std::min({static_cast<int>(gpu.shared_bytes_per_multiprocessor / (bytes + reserved_bytes)),
                   gpu.threads_per_multiprocessor / threads,
                   gpu.registers_per_multiprocessor / (threads * registers)});
}

double estimate(const Design& design, const GemmProblem& problem, const gpu::Device& device) {
  const gpu::DeviceProperties& gpu = device.properties();
  const kernels::UnpackedShape& shape = design.shape;
  const double blocks =
      static_cast<double>(tile_count(shape, problem.m, problem.n) * batch_count(problem) * shape.partials);
  const double slabs = static_cast<double>(divide_up(problem.k, shape.depth * shape.partials));
  const double each = std::ceil(blocks / gpu.multiprocessors);
  const double slab =
      operations_of(problem.input_type, shape.rows, shape.columns, shape.depth) /
          (design.method == Method::dmma ? 220 : 480) +
      (shape.rows + shape.columns) * shape.depth * static_cast<double>(size_of(problem.input_type)) / 100;
  const double cycles =
      std::max(each * (slabs + 1) * slab, std::ceil(each / shape.resident) * (2500 + slabs * 300));
  return launch_seconds +
         smooth_maximum({cycles / gpu.clock_hertz, memory_seconds(device, traffic_of(problem))});
}

}  // namespace tilefly::unpacked
