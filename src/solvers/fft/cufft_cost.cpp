// Times are in trips to memory. They are the means of 3000 timings of cuFFT 12.0 on an H100, from which one
// length typically differs by 20%: cuFFT has kernels of their own for some lengths and not for others.
#include "solvers/fft/cufft_cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

struct Work {
  double trips;
  int launches;
  double least_cycles = 0;  ///< However little else there is to do.
};

// NOLINTBEGIN(modernize-use-designated-initializers): tables of trips and launches

constexpr double kibibyte = 1024;

// A line stays in one block up to the first of these, and for some lengths up to the last.
constexpr double short_line_bytes = 64 * kibibyte;
constexpr double usual_block_bytes = 96 * kibibyte;
constexpr double large_block_bytes = 128 * kibibyte;
constexpr double full_block_bytes = 200 * kibibyte;

constexpr std::int64_t largest_usual_prime = 7;
constexpr std::int64_t largest_quick_prime = 13;
constexpr std::int64_t largest_radix = 31;
constexpr std::int64_t largest_direct_prime = 127;  ///< Larger ones take Bluestein's algorithm.

/// Up to here it has a kernel for most lengths, real or with unusual factors.
constexpr std::int64_t longest_common_length = 1024;

/// Per point and halving of its length. They bound its time only on a GPU with few double-precision units.
constexpr double operations_per_level = 3;

/// For one line with nothing beside it.
constexpr double lone_line_bytes_per_cycle = 7.8;

bool is_power_of_two(std::int64_t length) { return std::has_single_bit(static_cast<std::uint64_t>(length)); }

double doublings(double bytes, double from) { return std::max(0.0, std::log2(bytes / from)); }

bool needs_long_bluestein(std::int64_t length, DType complex) {
  return largest_prime_factor(length) > largest_direct_prime &&
         bytes_of(2 * length, complex) > short_line_bytes;
}

Work in_one_block(double bytes, DType complex) {
  if (bytes <= 40 * kibibyte) return {bytes <= 5 * kibibyte ? 1.06 : 1.03, 1};
  if (bytes <= short_line_bytes && !is_double(complex)) return {1.12, 1};
  return {bytes <= large_block_bytes ? 1.35 : 1.65, 1};
}

Work complex_line(std::int64_t length, DType complex) {
  const double bytes = bytes_of(length, complex);
  const std::int64_t prime = largest_prime_factor(length);
  if (needs_long_bluestein(length, complex)) return {13, 5};
  // Its padded line may all but fill a block.
  if (prime > largest_direct_prime) return {2 * bytes > 54 * kibibyte ? 4.1 : 2.85, 1};
  if (prime > largest_radix) {
    const int further = (length > longest_common_length ? 1 : 0) + (bytes > large_block_bytes ? 1 : 0);
    return {1.6 + 0.03 * static_cast<double>(prime) + 1.3 * further, 1 + further};
  }
  if (prime > largest_quick_prime && length > longest_common_length)
    return bytes <= short_line_bytes ? Work{1.9, 2} : Work{4.4, 4};
  if (prime > largest_usual_prime && length > longest_common_length && bytes <= short_line_bytes)
    return {1.3, 1};
  if (is_power_of_two(length)) {
    if (bytes <= large_block_bytes) return {bytes <= short_line_bytes ? 1.01 : 1.16, 1};
    return bytes <= 2 * large_block_bytes ? Work{1.9, 2} : Work{2.15 + 0.2 * doublings(bytes, 8 << 20), 2};
  }
  if (bytes <= usual_block_bytes || (bytes <= large_block_bytes && length % 128 == 0))
    return in_one_block(bytes, complex);
  // Most primes take a kernel of their own.
  std::vector<std::int64_t> primes = prime_factors(length);
  const auto distinct = std::ranges::unique(primes).begin() - primes.begin();
  return {1.65 + 0.72 * static_cast<double>(distinct), 3};
}

Work real_line(std::int64_t length, DType complex) {
  if (is_power_of_two(length)) {
    const double longest = is_double(complex) ? 4096 : 16384;
    if (const double over = static_cast<double>(length) / longest; over <= 2 && length > 64)
      return {over <= 1 ? 1.02 : is_double(complex) ? 2 : 1.46, 1};
  }
  if (length <= longest_common_length && largest_prime_factor(length) <= largest_usual_prime)
    return {length <= 64 ? 1.1 : length <= 128 ? 1.29 : 1.74, 1};
  // An even length is a complex transform of half of it, which a further kernel unpacks.
  if (length % 2 == 0) {
    const Work half = complex_line(length / 2, complex);
    return {half.trips + 1, half.launches + 1};
  }
  const Work whole = complex_line(length, complex);
  return {whole.trips + 2, whole.launches + 2};
}

/// Beyond this length, a strided axis that is no power of two takes several kernels.
std::int64_t longest_quick_column(DType complex) { return is_double(complex) ? 560 : 1280; }

/// One block takes this long over a strided axis that is no power of two.
double column_cycles(const Axis& axis) {
  return (axis.length > 512 ? 24 : 10) * static_cast<double>(axis.length);
}

bool has_whole_sectors(const Axis& axis, const FftProblem& problem) {
  const std::int64_t stride = problem.kind == FftKind::complex_to_real ? axis.in_stride : axis.out_stride;
  return in_bytes(stride, complex_of(problem.precision)) % gpu::sector_bytes == 0;
}

/// A strided axis of a multi-dimensional transform.
Work outer_axis(const Axis& axis, const FftProblem& problem) {
  const DType complex = complex_of(problem.precision);
  if (is_power_of_two(axis.length))
    return {1.05 + 0.46 * doublings(bytes_of(axis.length, complex), 16 * kibibyte) +
                (has_whole_sectors(axis, problem) ? 0 : 0.35),
            1};
  if (largest_prime_factor(axis.length) > largest_radix) return complex_line(axis.length, complex);
  if (axis.length > longest_quick_column(complex)) return {2.86, 2};
  return {has_whole_sectors(axis, problem) ? 1.11 : 1.4, 1, column_cycles(axis)};
}

/// An axis whose neighbours in memory belong to other transforms.
Work column(const Axis& axis, const FftProblem& problem) {
  if (problem.axes.size() > 1) return {5.3, 1};
  const DType complex = complex_of(problem.precision);
  const double bytes = bytes_of(axis.length, complex);
  const bool is_aligned = has_whole_sectors(axis, problem);
  if (is_power_of_two(axis.length) && is_aligned) return {1.05 + 0.9 * doublings(bytes, 16 * kibibyte), 1};
  if (axis.length > longest_quick_column(complex)) return {bytes > 32 * kibibyte ? 10.8 : 5.4, 2};
  return {bytes <= 400 ? 1.08 : is_aligned ? 1.15 : 1.64, 1, column_cycles(axis)};
}

// NOLINTEND(modernize-use-designated-initializers)

double arithmetic_seconds(const FftProblem& problem, const gpu::Device& device) {
  const auto points = static_cast<double>(element_count(problem.axes));
  const auto values = static_cast<double>(std::min(input_count(problem), output_count(problem)));
  // Few of a transform's operations fuse, and the peak counts a fused one as two.
  return 2 * operations_per_level * values * std::log2(points) / plain_peak(device, problem.precision);
}

/// The share of an operation's arrays that it finds gone from the L2 cache when it is repeated.
double lost_share_of_l2(double bytes, const gpu::DeviceProperties& gpu) {
  constexpr double half_lost_size = 1.1;  // In multiples of the cache's.
  return 1 - 1 / (1 + std::pow(bytes / (half_lost_size * static_cast<double>(gpu.l2_bytes)), 4));
}

double seconds_of(Work work, const FftProblem& problem, const gpu::Device& device) {
  const gpu::DeviceProperties& gpu = device.properties();
  constexpr double cached_trip = 0.75;  // Of one to device memory, for arrays that L2 holds.
  // Its strided axes gain nothing there.
  const double lost = problem.axes.size() > 1 ? 1 : lost_share_of_l2(trip_bytes(problem), gpu);
  const double moving = work.trips * trip_seconds(device, problem) * std::lerp(cached_trip, 1.0, lost);
  const double line_bytes =
      std::min(bytes_of(problem.axes.back().length, input_type(problem)), large_block_bytes);
  const double lone = work.launches == 1 ? line_bytes / lone_line_bytes_per_cycle / gpu.clock_hertz : 0;
  // A lone kernel's first blocks move data while its launch goes on.
  const double hidden = work.launches == 1 && problem.kind == FftKind::complex ? 0.3 * launch_seconds : 0;
  return with_queueing(
      work.launches * launch_seconds + std::max({moving - hidden, lone, work.least_cycles / gpu.clock_hertz,
                                                 arithmetic_seconds(problem, device)}),
      work.launches);
}

}  // namespace

CufftCost cufft_cost(const FftProblem& problem, const gpu::Device& device) {
  const DType complex = complex_of(problem.precision);
  const bool has_columns = std::ranges::any_of(problem.loops, [&](const Axis& loop) {
    return std::abs(loop.out_stride) < std::abs(problem.axes.back().out_stride);
  });
  Work total{};
  std::size_t arrays_of_workspace = 0;
  for (const Axis& axis : problem.axes) {
    Work work = &axis != &problem.axes.back()      ? outer_axis(axis, problem)
                : problem.kind == FftKind::complex ? complex_line(axis.length, complex)
                                                   : real_line(axis.length, complex);
    if (has_columns) work = std::ranges::max(column(axis, problem), work, {}, &Work::trips);
    total.trips += work.trips;
    total.launches += work.launches;
    total.least_cycles += work.least_cycles;
    // Padding to a power of two makes a line up to four times as long.
    if (needs_long_bluestein(axis.length, complex)) arrays_of_workspace = 4;
  }
  if (total.launches > 1) arrays_of_workspace = std::max<std::size_t>(arrays_of_workspace, 1);
  const auto values = static_cast<std::size_t>(std::min(input_count(problem), output_count(problem)));
  return {.seconds = seconds_of(total, problem, device),
          .workspace_bytes = checked_multiply(values, arrays_of_workspace * size_of(complex))};
}

std::optional<double> cufft_seconds_if_single(const FftProblem& problem, const gpu::Device& device) {
  if (problem.kind != FftKind::complex || problem.axes.size() != 1) return std::nullopt;
  const Axis& axis = problem.axes.front();
  const double bytes = bytes_of(axis.length, complex_of(problem.precision));
  if (axis.in_stride != 1 || axis.out_stride != 1 || bytes <= usual_block_bytes || bytes > full_block_bytes ||
      axis.length % 128 == 0 || largest_prime_factor(axis.length) > largest_quick_prime) {
    return std::nullopt;
  }
  return seconds_of(in_one_block(bytes, complex_of(problem.precision)), problem, device);
}

}  // namespace tilefly
