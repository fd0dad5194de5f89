#include "planner/measure.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <vector>

#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "gpu/call.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"
#include "gpu/timer.hpp"
#include "kernels/graph/bindings.cuh"
#include "problem/fused_function.hpp"

namespace tilefly {
namespace {

/// Plans take turns, so that a change of clock speed falls on all alike. Each keeps its best round.
constexpr int rounds = 5;

/// Runs are repeated for this long, which is far above either clock's resolution.
constexpr double sample_seconds = 5e-4;
constexpr double max_repeats = 100;

/// Timings differ by this much by chance, so a smaller gain does not overturn the estimate.
constexpr double least_gain = 0.01;

/// Repeated, this byte is an ordinary fraction in every type, on which no product takes a special path.
/// Transforms get zeros, which stay finite however often they are transformed in place.
constexpr unsigned char product_filling = 0x3c;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// By word of the bindings. Two functions may reach different parts of one array.
std::map<std::size_t, Extent> bound_arrays(const Problem& problem) {
  std::map<std::size_t, Extent> extents;
  const auto add = [&](const FunctionPointer& function) {
    if (!function) return;
    for (const auto& [word, extent] : function->arrays) extents[word] = covering(extents[word], extent);
  };
  for (std::size_t index = 0; index < most_problem_arrays; ++index) add(operand_of(problem, index).function);
  if (const auto* trip = std::get_if<RoundTripProblem>(&problem)) add(trip->middle);
  return extents;
}

class Bench {
 public:
  Bench(const Problem& problem, const gpu::Device* device, std::size_t workspace_bytes,
        std::size_t prepared_bytes)
      : device_(device) {
    if (device != nullptr) {
      stream_ = gpu::create_stream(*device);
      timer_.emplace(*device);
    }
    run_.arrays = arrays_;
    run_.bindings = &bindings_;
    run_.stream = stream_.get();
    run_.workspace = allocate({.begin = 0, .end = static_cast<std::int64_t>(workspace_bytes)}, 0);
    const std::vector<Layout> layouts = layouts_of(problem);
    // The functions' scalars and constants stay 0.
    for (const auto& [word, extent] : bound_arrays(problem))
      bindings_.words[word] = std::bit_cast<std::uintptr_t>(allocate(extent, 0));
    if (is_in_place(problem)) {
      arrays_.back() = allocate(covering(extent_of(layouts.front()), extent_of(layouts.back())), 0);
      arrays_.front() = arrays_.back();
      return;
    }
    const unsigned char filling = std::holds_alternative<GemmProblem>(problem) ? product_filling : 0;
    for (std::size_t input = 0; input + 1 < layouts.size(); ++input) {
      arrays_[first_input_of(problem) + input] = allocate(extent_of(layouts[input]), filling);
    }
    if (prepared_bytes > 0) arrays_[1] = allocate({.end = static_cast<std::int64_t>(prepared_bytes)}, 0);
    arrays_.back() = allocate(extent_of(layouts.back()), 0);
  }

  /// The mean time of one run.
  double seconds(const Plan& plan, int repeats) {
    // If a run fails, the arrays are released while earlier ones are queued.
    std::optional<gpu::RunScope> scope;
    if (device_ != nullptr) scope.emplace(*device_, device_->generation(), run_.stream);
    const double start = now();
    if (timer_) timer_->start(run_.stream);
    for (int repeat = 0; repeat < repeats; ++repeat) plan.run(run_);
    if (timer_) timer_->stop(run_.stream);
    return (timer_ ? timer_->seconds() : now() - start) / repeats;
  }

 private:
  std::byte* allocate(Extent extent, unsigned char filling) {
    if (extent.bytes() == 0) return nullptr;
    if (device_ != nullptr) {
      memory_.push_back(gpu::allocate(*device_, extent.bytes()));
      gpu::fill_bytes(memory_.back().get(), filling, extent.bytes(), run_.stream);
    } else {
      memory_.emplace_back(allocate_host(extent.bytes()));
      std::memset(memory_.back().get(), filling, extent.bytes());
    }
    return memory_.back().get() - extent.begin;
  }

  const gpu::Device* device_;
  gpu::OwnedStream stream_;
  std::optional<gpu::Timer> timer_;
  std::vector<std::shared_ptr<std::byte>> memory_;
  std::array<void*, most_problem_arrays> arrays_{};
  kernels::Bindings bindings_{};
  Run run_;
};

std::size_t race(std::span<const PlanPointer> plans, Bench& bench) {
  const Deadline deadline(timing_seconds);
  std::vector<double> seconds(plans.size(), std::numeric_limits<double>::infinity());
  bench.seconds(*plans.front(), 1);  // Else the first plan alone would meet cold caches.
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < plans.size() && !deadline.has_passed(); ++index) {
      const double repeats = std::clamp(std::ceil(sample_seconds / seconds[index]), 1.0, max_repeats);
      seconds[index] = std::min(seconds[index], bench.seconds(*plans[index], static_cast<int>(repeats)));
    }
  }
  const double good_enough = std::ranges::min(seconds) * (1 + least_gain);
  const auto winner = std::ranges::find_if(seconds, [&](double time) { return time <= good_enough; });
  return static_cast<std::size_t>(winner - seconds.begin());
}

}  // namespace

Deadline::Deadline(double seconds_from_now) : time_(now() + seconds_from_now) {}

bool Deadline::has_passed() const { return now() > time_; }

std::optional<std::size_t> fastest_of(std::span<const PlanPointer> plans, const Problem& problem,
                                      const Target& target) {
  // Scratch memory is no table of pointers, and would say little of where the real matrices lie.
  if (const auto* product = std::get_if<GemmProblem>(&problem); product != nullptr && has_tables(*product))
    return std::nullopt;
  std::size_t workspace_bytes = 0;
  std::size_t prepared_bytes = 0;
  for (const PlanPointer& plan : plans) {
    workspace_bytes = std::max(workspace_bytes, plan->workspace_bytes);
    prepared_bytes = std::max(prepared_bytes, plan->prepared_bytes);
  }
  try {
    Bench bench(problem, target.device, workspace_bytes, prepared_bytes);
    return race(plans, bench);
  } catch (const Error& error) {
    if (error.status() != Status::no_memory) throw;
    gpu::allow_compiling_again();
    return std::nullopt;
  }
}

}  // namespace tilefly
