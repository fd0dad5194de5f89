// Times are in trips to memory, from cuFFT 12.0 on an H100. Where they vary they are the lower ones, so that
// a doubt goes to cuFFT.
#include "solvers/fft/cufft_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

constexpr double short_line_trips = 1.16;  ///< It is nearer 1, but our own kernels are to win a tie.
constexpr double odd_power_trips = 1.03;   ///< It is tuned for powers of 3, 5, 7 and so on.
constexpr double outer_axis_trips = 1.05;
constexpr double full_block_trips = 1.17;
constexpr double two_kernel_trips = 2.1;
constexpr double trips_per_doubling = 0.14;  ///< Beyond that, as a line outgrows L2.
constexpr double several_kernels_trips = 3.1;
constexpr double long_bluestein_trips = 12;
constexpr double real_unpacking_trips = 1;  ///< A kernel of its own, but for a short power of two.
constexpr double full_real_block_trips = 0.25;

constexpr double short_line_bytes = 96 << 10;
constexpr double full_block_bytes = 200 << 10;
constexpr double cached_line_bytes = 8 << 20;
constexpr std::int64_t longest_quick_outer_axis = 1280;  ///< If it is no power of two.
constexpr std::int64_t longest_easy_length = 700;        ///< Up to here, ours tie whatever the factors.
constexpr std::int64_t largest_quick_prime = 13;
constexpr std::int64_t largest_direct_prime = 127;
constexpr std::int64_t longest_short_bluestein = 4096;

// Where the batch is the fastest axis. Several axes then take this long each, whatever their lengths.
constexpr double interleaved_axis_trips = 3;
// One axis is as quick as ours only while it is short, and sooner slow if rows do not start on whole sectors.
constexpr double short_column_bytes = 512;
constexpr double aligned_short_column_bytes = 2560;
constexpr double long_column_bytes = 10 << 10;
constexpr double split_sector_trips = 1.9;
constexpr double long_column_trips = 3.6;
constexpr std::int64_t sector_bytes = 32;

/// Per point and halving of its length. They bound its time only on a GPU with few double-precision units.
constexpr double operations_per_level = 3;

/// For one line with nothing beside it.
constexpr double lone_line_bytes_per_second = 14e9;

/// Its long Bluestein plans move padded arrays, so they launch fewer kernels than they make trips.
constexpr double most_launches_an_axis = 5;

bool is_power_of_two(std::int64_t length) { return std::has_single_bit(static_cast<std::uint64_t>(length)); }

bool needs_long_bluestein(std::int64_t length) {
  return largest_prime_factor(length) > largest_direct_prime && length > longest_short_bluestein;
}

double trips_along(std::int64_t length, double bytes, bool is_outer) {
  if (needs_long_bluestein(length)) return long_bluestein_trips;
  if (largest_prime_factor(length) > largest_quick_prime) return several_kernels_trips;
  if (bytes <= short_line_bytes && !is_outer) {
    const std::vector<std::int64_t> primes = prime_factors(length);
    const bool is_odd_power =
        length > longest_easy_length && primes.front() > 2 && primes.front() == primes.back();
    return is_odd_power ? odd_power_trips : short_line_trips;
  }
  if (!is_power_of_two(length)) {
    if (bytes > short_line_bytes) return several_kernels_trips;
    return length > longest_quick_outer_axis ? two_kernel_trips : outer_axis_trips;
  }
  if (bytes <= full_block_bytes) return is_outer ? outer_axis_trips : full_block_trips;
  return two_kernel_trips + trips_per_doubling * std::max(0.0, std::log2(bytes / cached_line_bytes));
}

/// The least for an axis whose neighbours in memory belong to other transforms.
double column_trips(const FftProblem& problem, const Axis& axis) {
  if (problem.axes.size() > 1) return interleaved_axis_trips;
  const DType complex = complex_of(problem.precision);
  const double bytes = bytes_of(axis.length, complex);
  const bool is_aligned = in_bytes(std::gcd(axis.in_stride, axis.out_stride), complex) % sector_bytes == 0;
  if (is_power_of_two(axis.length) && is_aligned) return 0;
  if (bytes > long_column_bytes) return long_column_trips;
  return bytes > (is_aligned ? aligned_short_column_bytes : short_column_bytes) ? split_sector_trips
                                                                                : short_line_trips;
}

double arithmetic_seconds(const FftProblem& problem, const gpu::Device& device) {
  const auto points = static_cast<double>(element_count(problem.axes));
  const auto values = static_cast<double>(std::min(input_count(problem), output_count(problem)));
  // Few of a transform's operations fuse, and the peak counts a fused one as two.
  return 2 * operations_per_level * values * std::log2(points) / plain_peak(device, problem.precision);
}

double unpacking_trips(std::int64_t length, DType precision) {
  const double bytes = bytes_of(length, precision);
  if (!is_power_of_two(length) || bytes > 2 * full_block_bytes) return real_unpacking_trips;
  return bytes > short_line_bytes && bytes <= full_block_bytes ? full_real_block_trips : 0;
}

double seconds_of(double trips, double launches, const FftProblem& problem, const gpu::Device& device) {
  const double seconds = std::hypot(
      launches * queueing_seconds, launches * launch_seconds + std::max(trips * trip_seconds(device, problem),
                                                                        arithmetic_seconds(problem, device)));
  const double line_bytes = bytes_of(problem.axes.back().length, input_type(problem));
  return line_bytes > full_block_bytes ? seconds : std::max(seconds, line_bytes / lone_line_bytes_per_second);
}

}  // namespace

CufftCost cufft_cost(const FftProblem& problem, const gpu::Device& device) {
  const bool is_real = problem.kind != FftKind::complex;
  const DType complex = complex_of(problem.precision);
  double trips = is_real ? unpacking_trips(problem.axes.back().length, problem.precision) : 0;
  const bool has_columns = std::ranges::any_of(problem.loops, [&](const Axis& loop) {
    return std::abs(loop.out_stride) < std::abs(problem.axes.back().out_stride);
  });
  double launches = std::round(trips);
  std::size_t arrays_of_workspace = 0;
  for (const Axis& axis : problem.axes) {
    const double bytes =
        bytes_of(axis.length, is_real && &axis == &problem.axes.back() ? problem.precision : complex);
    const double along = trips_along(axis.length, bytes, axis.out_stride != 1);
    trips += has_columns ? std::max(along, column_trips(problem, axis)) : along;
    launches += std::min(std::round(along), most_launches_an_axis);
    // Padding to a power of two makes a line up to four times as long.
    if (needs_long_bluestein(axis.length)) arrays_of_workspace = 4;
  }
  if (launches > 1) arrays_of_workspace = std::max<std::size_t>(arrays_of_workspace, 1);
  const auto values = static_cast<std::size_t>(std::min(input_count(problem), output_count(problem)));
  return {.seconds = seconds_of(trips, launches, problem, device),
          .workspace_bytes = checked_multiply(values, arrays_of_workspace * size_of(complex))};
}

std::optional<double> cufft_seconds_if_single(const FftProblem& problem, const gpu::Device& device) {
  if (problem.kind != FftKind::complex || problem.axes.size() != 1) return std::nullopt;
  const Axis& axis = problem.axes.front();
  const double bytes = bytes_of(axis.length, complex_of(problem.precision));
  if (axis.in_stride != 1 || axis.out_stride != 1 || bytes <= short_line_bytes || bytes > full_block_bytes ||
      axis.length % 128 == 0 || largest_prime_factor(axis.length) > largest_quick_prime) {
    return std::nullopt;
  }
  // Without many factors of 2, ours are slower than their estimates at these sizes. This allows for that.
  constexpr double trips = 1.1;
  return seconds_of(trips, 1, problem, device);
}

}  // namespace tilefly
