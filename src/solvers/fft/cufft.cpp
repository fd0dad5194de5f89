// One call to cuFFT, for what it does directly.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "gpu/memory.hpp"
#include "planner/solver.hpp"
#include "problem/layout.hpp"
#include "solvers/copy/copies.hpp"
#include "solvers/fft/cufft_shape.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

// cuFFT's time in trips to memory, by the kind of length, from cuFFT 12.0 on an H100.
constexpr double one_kernel_trips = 1.13;  ///< It is 1, but our own kernels are to win a tie.
constexpr double long_power_trips = 2.2;
constexpr double huge_power_trips = 2.7;
constexpr double several_kernels_trips = 3.3;
constexpr double long_bluestein_trips = 15;
constexpr double real_unpacking_trips = 1.2;  ///< A kernel of its own, unless the length is a power of two.
constexpr double outer_axis_factor = 2;       ///< For a long outer axis that is no power of two.

constexpr std::int64_t longest_in_one_kernel = 8192;
constexpr std::int64_t longest_mixed_double_in_one_kernel = 2048;
constexpr std::int64_t longest_quick_outer_axis = 512;
constexpr std::int64_t longest_in_two_kernels = std::int64_t{1} << 22;
constexpr std::int64_t largest_quick_prime = 7;
constexpr std::int64_t largest_direct_prime = 127;

/// From one of its launches to the next, if they do little.
constexpr double queueing_seconds = 4.8e-6;

/// Its long Bluestein plans move padded arrays, so they launch fewer kernels than they make trips.
constexpr double most_launches_an_axis = 5;

/// A guess at the kernels and tables that a plan holds, so that a cache of plans does not take them for free.
constexpr std::size_t plan_bytes = std::size_t{1} << 20;

bool is_power_of_two(std::int64_t length) { return std::has_single_bit(static_cast<std::uint64_t>(length)); }

bool needs_long_bluestein(std::int64_t length) {
  return largest_prime_factor(length) > largest_direct_prime && 2 * length > longest_in_one_kernel;
}

double trips_along(std::int64_t length, DType precision, bool is_outer) {
  if (is_power_of_two(length)) {
    if (length <= longest_in_one_kernel) return one_kernel_trips;
    return length <= longest_in_two_kernels ? long_power_trips : huge_power_trips;
  }
  if (needs_long_bluestein(length)) return long_bluestein_trips;
  const std::int64_t longest =
      is_double(precision) ? longest_mixed_double_in_one_kernel : longest_in_one_kernel;
  if (length > longest || largest_prime_factor(length) > largest_quick_prime) return several_kernels_trips;
  return one_kernel_trips * (is_outer && length > longest_quick_outer_axis ? outer_axis_factor : 1);
}

/// An estimate, since asking cuFFT would mean opening it and making the plan.
Candidate estimate(const FftProblem& problem, const gpu::Device& device) {
  const bool unpacks = problem.kind != FftKind::complex && !is_power_of_two(problem.axes.back().length);
  double trips = unpacks ? real_unpacking_trips : 0;
  double launches = unpacks ? 1 : 0;
  std::size_t arrays_of_workspace = 0;
  for (const Axis& axis : problem.axes) {
    const double along = trips_along(axis.length, problem.precision, axis.out_stride != 1);
    trips += along;
    launches += std::min(std::round(along), most_launches_an_axis);
    // Padding to a power of two makes a line up to four times as long.
    if (needs_long_bluestein(axis.length)) arrays_of_workspace = 4;
  }
  if (launches > 1) arrays_of_workspace = std::max<std::size_t>(arrays_of_workspace, 1);
  const auto values = static_cast<std::size_t>(std::min(input_count(problem), output_count(problem)));
  return {.variant = "",
          .seconds = std::hypot(launches * queueing_seconds,
                                launches * launch_seconds + trips * trip_seconds(device, problem)),
          .workspace_bytes =
              checked_multiply(values, arrays_of_workspace * size_of(complex_of(problem.precision))),
          .build = {}};
}

/// cuFFT needs even real arrays to be aligned as complex ones. Others go through memory from the pool, so
/// that aligned runs pay for no workspace on their account.
class AligningCall {
 public:
  AligningCall(const FftProblem& problem, const gpu::CufftShape& shape, const Target& target)
      : plan_(*target.device, shape),
        target_(target),
        inverse_(problem.conjugate_input),
        alignment_(size_of(complex_of(problem.precision))) {
    const std::vector<Layout> layouts = layouts_of(problem);
    in_bytes_ = extent_of(layouts.front()).bytes();
    out_bytes_ = extent_of(layouts.back()).bytes();
    // In place, the rows of a real array reach as far as their padding.
    if (problem.in_place) out_bytes_ = std::max(in_bytes_, out_bytes_);
    copy_out_ = plan_gpu_copy(copy_between(layouts.back(), layouts.back()), *target.device);
  }

  [[nodiscard]] std::size_t workspace_bytes() const { return plan_.workspace_bytes(); }

  void operator()(const Run& run) const {
    if (is_aligned(run.inputs[0]) && is_aligned(run.output)) {
      plan_.run(run.inputs[0], run.output, inverse_, run.workspace, run.stream);
    } else {
      run_through_pool(run);
    }
  }

 private:
  [[nodiscard]] bool is_aligned(const void* address) const {
    return std::bit_cast<std::uintptr_t>(address) % alignment_ == 0;
  }

  void run_through_pool(const Run& run) const {
    const bool in_place = run.inputs[0] == run.output;
    const bool moves_in = !is_aligned(run.inputs[0]);
    const std::size_t out_room = is_aligned(run.output) ? 0 : round_up(out_bytes_, workspace_alignment);
    const std::size_t bytes = out_room + (moves_in && !in_place ? in_bytes_ : 0);
    if (bytes + workspace_bytes() > target_.max_workspace_bytes) {
      fail(
          Status::no_memory,
          "arrays that are not aligned to {} bytes need {} bytes more; align them, or raise max_device_bytes",
          alignment_, bytes);
    }
    const gpu::PooledMemory pool(*target_.device, bytes, run.stream);
    std::byte* const moved_in = in_place ? pool.data() : pool.data() + out_room;
    if (moves_in) gpu::copy_bytes(moved_in, run.inputs[0], in_bytes_, run.stream);
    plan_.run(moves_in ? moved_in : run.inputs[0], out_room > 0 ? pool.data() : run.output, inverse_,
              run.workspace, run.stream);
    if (out_room > 0) copy_out_.run({.inputs = {pool.data()}, .output = run.output, .stream = run.stream});
  }

  gpu::CufftPlan plan_;
  Target target_;
  bool inverse_;
  std::size_t alignment_;
  std::size_t in_bytes_ = 0;
  std::size_t out_bytes_ = 0;
  Plan copy_out_;  ///< Value by value, since the gaps in the output may be another array's.
};

Offer offer(const FftProblem& problem, const Target& target, Planner& /*planner*/) {
  const std::variant<gpu::CufftShape, std::string> shape = cufft_shape(problem);
  if (const auto* const reason = std::get_if<std::string>(&shape)) return decline("{}", *reason);
  Candidate candidate = estimate(problem, *target.device);
  candidate.build = [problem, shape, target] {
    const AligningCall call(problem, std::get<gpu::CufftShape>(shape), target);
    return Plan{.run = call, .workspace_bytes = call.workspace_bytes(), .table_bytes = plan_bytes};
  };
  return offer_one(std::move(candidate));
}

}  // namespace

extern const Solver cufft_solver = make_solver<FftProblem, offer>("cufft", Place::gpu);

}  // namespace tilefly
