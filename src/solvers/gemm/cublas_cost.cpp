// cuBLAS computes whole tiles, large or small, and each costs as much as some further steps along k. The
// figures are fitted to 2500 timings of cuBLAS 13 on an H100. They are typically 6 to 12% off for batches,
// and up to 35% for single products of a few microseconds.
#include "solvers/gemm/cublas_cost.hpp"

#include <algorithm>
#include <array>

#include "base/checked.hpp"
#include "solvers/gemm/arranged.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

struct Tile {
  // Either side of c may take either.
  std::int64_t long_side;
  std::int64_t short_side;
  double further_steps;
  double efficiency;  ///< The share of the peak.
};

struct Kernels {
  Tile large;
  Tile small;
  double unaligned_slowdown;  ///< If the columns of a or b are not aligned to 16 bytes.
  double memory_slowdown;     ///< Beside a plain copy.
  double start_launches;
  // Each step along k adds to a block's latency, until split-k takes over.
  double step_cycles;
  double most_steps;
};

// NOLINTBEGIN(modernize-use-designated-initializers): a table
constexpr Kernels for_f32{{64, 64, 35, 0.70}, {64, 32, 32, 0.59}, 1.02, 1.2, 1.0, 22, 485};
constexpr Kernels for_c64{{64, 64, 16, 0.80}, {32, 32, 13, 0.72}, 1.01, 1.2, 0.8, 46, 310};
constexpr Kernels for_f64{{64, 64, 50, 0.70}, {32, 32, 67, 0.63}, 1.19, 1.01, 0.9, 10, 606};
constexpr Kernels for_c128{{64, 64, 60, 0.83}, {16, 16, 35, 0.51}, 1.05, 1.17, 1.3, 13, 755};
constexpr Kernels for_wide_c128_batches{{64, 64, 60, 0.83}, {32, 32, 52, 0.72}, 1.05, 0.95, 1.3, 13, 755};
// NOLINTEND(modernize-use-designated-initializers)

/// It multiplies a vector by a matrix with both sides this long at the full speed of a copy.
constexpr std::int64_t large_side = 2048;

/// Its largest tile in f64 needs aligned columns, and takes no tables of pointers.
constexpr double large_f64_gain = 1.14;

/// Of a batch in f64 that is near the floor, through tables of pointers.
constexpr double tables_slowdown = 1.15;

/// One product of which two sides are within a small tile is this much slower than a plain copy.
constexpr double narrow_memory_slowdown = 1.6;

bool is_narrow(const GemmProblem& problem) {
  const std::int64_t side = is_double(problem.input_type) ? 40 : 64;
  const auto is_short = [&](std::int64_t length) { return length <= side; };
  return batch_count(problem) == 1 &&
         std::ranges::count_if(std::array{problem.m, problem.n, problem.k}, is_short) > 1;
}

const Kernels& kernels_for(const GemmProblem& problem) {
  const DType type = problem.input_type;
  if (type == DType::c128 && batch_count(problem) > 1 &&
      std::min(problem.m, problem.n) > for_c128.small.long_side)
    return for_wide_c128_batches;
  if (is_complex(type)) return is_double(type) ? for_c128 : for_c64;
  return is_double(type) ? for_f64 : for_f32;
}

double tensor_core_gain(const gpu::CublasCall& call, const machine::GpuProfile& profile) {
  if (call.math == gpu::CublasMath::tf32) return profile.tf32_gain;
  if (call.math == gpu::CublasMath::bf16x9) return profile.bf16x9_gain;
  if (is_half(call.input_type)) return profile.half_gain;
  return is_double(call.input_type) ? profile.double_gain : 1.0;
}

double weighted_operations(const GemmProblem& problem, const Tile& tile) {
  const auto each_step = [&](std::int64_t rows, std::int64_t columns) {
    return operations_of(problem.input_type, round_up(problem.m, rows), round_up(problem.n, columns), 1);
  };
  return std::min(each_step(tile.long_side, tile.short_side), each_step(tile.short_side, tile.long_side)) *
         (static_cast<double>(problem.k) + tile.further_steps) * static_cast<double>(batch_count(problem)) /
         tile.efficiency;
}

}  // namespace

double cublas_seconds(const GemmProblem& problem, const gpu::CublasCall& call, std::int64_t calls,
                      const gpu::Device& device) {
  constexpr std::int64_t alignment = 16;
  const DType type = problem.input_type;
  const Kernels& kernels = kernels_for(problem);
  double arithmetic =
      std::min(weighted_operations(problem, kernels.large), weighted_operations(problem, kernels.small)) /
      (tensor_core_gain(call, profile_of(device)) * plain_peak(device, type));
  if (in_bytes(call.shape.a.leading | call.shape.b.leading, type) % alignment != 0) {
    arithmetic *= kernels.unaligned_slowdown;
  } else if (type == DType::f64 && std::min(problem.m, problem.n) >= large_side / 2 && !call.has_tables) {
    arithmetic /= large_f64_gain;
  }
  double memory = memory_seconds(device, traffic_of(problem));
  const auto [short_side, long_side] = std::minmax(problem.m, problem.n);
  if (short_side == 1 && std::min(long_side, problem.k) >= large_side) {
    arithmetic = 0;
  } else {
    memory *= is_narrow(problem) ? narrow_memory_slowdown : kernels.memory_slowdown;
  }
  if (call.has_tables && type == DType::f64) memory *= tables_slowdown;
  // Emulation is taken to need a launch more, for Inf and NaN.
  const double launches = kernels.start_launches + (call.math == gpu::CublasMath::bf16x9 ? 1 : 0);
  const double steps = std::min(static_cast<double>(problem.k), kernels.most_steps);
  const double latency =
      launches * launch_seconds + steps * kernels.step_cycles / device.properties().clock_hertz;
  return static_cast<double>(calls) * latency + smooth_maximum({arithmetic, memory});
}

}  // namespace tilefly
