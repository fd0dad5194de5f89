// Work on host arrays, reduced to what decides whether it is worth sending to a GPU.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/dtype.hpp"
#include "problem/problem.hpp"

namespace tilefly {

struct HostWork {
  bool is_product = false;
  DType type = DType::f32;  ///< Only its precision counts.
  double operations = 0;    ///< Real ones: 2 m n k for a real product, 5 N log2 N for a complex transform.
  double bytes_read = 0;
  double bytes_written = 0;
  /// The device memory for one transform of a batch, and for one line along its longest axis. 0 for any
  /// other work.
  double transform_bytes = 0;
  double line_bytes = 0;
  /// Equal for work that shares a set-up. Each transform has a kernel of its own; products all have 0.
  std::uint64_t identity = 0;
  int cpu_threads = 0;     ///< Of whatever would do it on the CPU. 0 for as many as Tilefly uses.
  double cpu_seconds = 0;  ///< What that is known to take. 0 leaves it to the model.
};

/// For building an identity out of lengths. 2^64 over the golden ratio spreads small numbers.
constexpr std::uint64_t mixed(std::uint64_t hash, std::int64_t number) {
  return hash * 0x9e3779b97f4a7c15 + static_cast<std::uint64_t>(number);
}

HostWork work_of(const Problem& problem);

/// Real operations in one transform of `points` points.
double transform_operations(double points, bool is_complex);

/// Under this many operations no GPU can win: a CPU thread is done before a round trip over the link.
inline constexpr double least_operations_for_gpu = 4e6;

/// Why work runs where it does.
enum class PlacementReason : std::uint8_t {
  small,
  cpu_is_faster,
  start_not_earned,
  gpu_is_faster,
  no_gpu,
  gpu_failed,
  arguments_refused,
  forked,
  cpu_was_asked_for,
  gpu_was_asked_for,
  device_arrays,
  host_tables,
  solver_was_named,
  copy,
  crossing_copy,
  host_arrays,
  no_code,
  start_is_the_programs,
  left_out,
  measured_faster,
};

/// Words that follow "because".
std::string_view text_of(PlacementReason reason);

}  // namespace tilefly
