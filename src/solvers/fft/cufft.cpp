// One call to cuFFT, for what it does directly.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "gpu/memory.hpp"
#include "planner/solver.hpp"
#include "problem/layout.hpp"
#include "solvers/copy/copies.hpp"
#include "solvers/fft/cufft_cost.hpp"
#include "solvers/fft/cufft_shape.hpp"

namespace tilefly {
namespace {

/// A guess at the kernels and tables that a plan holds, so that a cache of plans does not take them for free.
constexpr std::size_t plan_bytes = std::size_t{1} << 20;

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
    if (is_aligned(run.input()) && is_aligned(run.output())) {
      plan_.run(run.input(), run.output(), inverse_, run.workspace, run.stream);
    } else {
      run_through_pool(run);
    }
  }

 private:
  [[nodiscard]] bool is_aligned(const void* address) const {
    return std::bit_cast<std::uintptr_t>(address) % alignment_ == 0;
  }

  void run_through_pool(const Run& run) const {
    const bool in_place = run.input() == run.output();
    const bool moves_in = !is_aligned(run.input());
    const std::size_t out_room = is_aligned(run.output()) ? 0 : round_up(out_bytes_, workspace_alignment);
    const std::size_t bytes = out_room + (moves_in && !in_place ? in_bytes_ : 0);
    if (bytes + workspace_bytes() > target_.max_workspace_bytes) {
      fail(
          Status::no_memory,
          "arrays that are not aligned to {} bytes need {} bytes more; align them, or raise max_device_bytes",
          alignment_, bytes);
    }
    const gpu::PooledMemory pool(*target_.device, bytes, run.stream);
    std::byte* const moved_in = in_place ? pool.data() : pool.data() + out_room;
    if (moves_in) gpu::copy_bytes(moved_in, run.input(), in_bytes_, run.stream);
    plan_.run(moves_in ? moved_in : run.input(), out_room > 0 ? pool.data() : run.output(), inverse_,
              run.workspace, run.stream);
    if (out_room > 0) copy_out_.run(run.on({pool.data(), run.output()}));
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
  const auto build = [problem, shape, target] {
    const AligningCall call(problem, std::get<gpu::CufftShape>(shape), target);
    return Plan{.run = call, .workspace_bytes = call.workspace_bytes(), .table_bytes = plan_bytes};
  };
  const CufftCost cost = cufft_cost(problem, *target.device);
  Offer offer = offer_one(
      {.variant = "", .seconds = cost.seconds, .workspace_bytes = cost.workspace_bytes, .build = build});
  if (const std::optional<double> seconds = cufft_seconds_if_single(problem, *target.device)) {
    offer.candidates.push_back({.variant = "in one kernel", .seconds = *seconds, .build = [build] {
                                  Plan plan = build();
                                  if (plan.workspace_bytes > 0)
                                    fail(Status::unsupported, "cuFFT takes several kernels for this length");
                                  return plan;
                                }});
  }
  return offer;
}

}  // namespace

extern const Solver cufft_solver = make_solver<FftProblem, offer>("cufft", Place::gpu);

}  // namespace tilefly
