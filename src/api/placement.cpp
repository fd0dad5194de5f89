#include "api/placement.hpp"

#include <algorithm>
#include <optional>

#include "base/fork_safe.hpp"
#include "base/log.hpp"
#include "planner/setup_budget.hpp"
#include "solvers/gpu_cost.hpp"
#include "solvers/host/link.hpp"

namespace tilefly::api {
namespace {

namespace cpu = machine::cpu;

/// The GPU must win by this much, because the model knows neither the CPU nor the link.
constexpr double margin = 1.25;

/// The share of the peak that each kind of work reaches.
constexpr double gpu_product_efficiency = 0.7;
constexpr double gpu_transform_efficiency = 0.2;

double cpu_seconds(const HostWork& work, int threads) {
  if (work.cpu_seconds > 0) return work.cpu_seconds;
  const double rate =
      (work.is_product ? cpu::product_operations_per_second : cpu::transform_operations_per_second) /
      (is_double(work.type) ? 2 : 1);
  const double bytes_per_second =
      std::min<double>(threads * cpu::core_bytes_per_second, cpu::memory_bytes_per_second);
  return work.operations / (threads * rate) + (work.bytes_read + work.bytes_written) / bytes_per_second;
}

/// A transform that the GPU cannot hold crosses twice. If it cannot hold a line, the CPU's steps in between
/// cost several trips more.
double trips_of(const HostWork& work, std::size_t max_device_bytes, const gpu::Device* device) {
  const auto room =
      static_cast<double>(device != nullptr ? staging::room_on(*device, max_device_bytes) : max_device_bytes);
  if (work.line_bytes > room) return 8;
  return work.transform_bytes > room ? 2 : 1;
}

class History {
 public:
  std::optional<PlacementReason> refusal() {
    const std::scoped_lock lock(mutex_);
    return refusal_;
  }

  bool approves(const SetupBudget::Bid& bid) {
    const std::scoped_lock lock(mutex_);
    return budget_.approves(bid);
  }

  void note_failure(Status status) {
    const std::scoped_lock lock(mutex_);
    if (status == Status::no_gpu) refusal_ = PlacementReason::no_gpu;
    if (status == Status::device_error) refusal_ = PlacementReason::gpu_failed;
    budget_.start_over();
  }

 private:
  ForkSafeMutex mutex_;
  SetupBudget budget_;
  std::optional<PlacementReason> refusal_;
};

}  // namespace

double gpu_seconds(const HostWork& work, const Options& options, const gpu::Device* device) {
  // Tensor cores give a GPU that has not been looked at the same rate in both precisions.
  const double peak = plain_peak(staging::properties_of(device), device != nullptr ? work.type : DType::f32);
  const double efficiency = work.is_product ? gpu_product_efficiency : gpu_transform_efficiency;
  const double computing = work.operations / (efficiency * peak);
  const double crossing = trips_of(work, options.max_device_bytes, device) *
                          staging::link_seconds(work.bytes_read, work.bytes_written, options.threads, device);
  // Factorisations never repeat a shape, so each product is charged for its planning.
  return cpu::round_trip_seconds + (work.is_product ? cpu::planning_seconds : 0.0) +
         std::max(computing, crossing);
}

double saving_on_gpu(const HostWork& work, const Options& options, const gpu::Device* device) {
  return cpu_seconds(work, work.cpu_threads > 0 ? work.cpu_threads : options.threads) / margin -
         gpu_seconds(work, options, device);
}

PlacementReason choose_backend(const HostWork& work, const Options& options, int runs) {
  if (work.operations < least_operations_for_gpu) return PlacementReason::small;
  auto& history = immortal<History>();
  // No one should be told to get a GPU for work that would not go there.
  if (const auto refusal = gpu::is_forked() ? PlacementReason::forked : history.refusal())
    return saving_on_gpu(work, options, nullptr) > 0 ? *refusal : PlacementReason::cpu_is_faster;
  try {
    const gpu::Device* const known = gpu::is_started() ? &options.open_device() : nullptr;
    const double saving = saving_on_gpu(work, options, known);
    if (saving <= 0) return PlacementReason::cpu_is_faster;
    if (!history.approves({.identity = work.identity,
                           .saving = runs * saving,
                           .set_up = work.is_product ? cpu::cublas_start_seconds : cpu::compiling_seconds,
                           .start = known != nullptr ? 0.0 : cpu::cuda_start_seconds})) {
      return PlacementReason::start_not_earned;
    }
    const gpu::Device& device = options.open_device();
    const gpu::DeviceScope has_context(device);
    return saving_on_gpu(work, options, &device) > 0 ? PlacementReason::gpu_is_faster
                                                     : PlacementReason::cpu_is_faster;
  } catch (const Error& error) {
    if (!note_gpu_failure(error)) throw;
    return error.status() == Status::no_gpu ? PlacementReason::no_gpu : PlacementReason::gpu_failed;
  }
}

bool gpu_is_given_up() { return immortal<History>().refusal().has_value(); }

bool note_gpu_failure(const Error& error) {
  if (is_fault_of_call(error.status())) return false;
  log_line("the GPU cannot be used: {}", error.what());
  immortal<History>().note_failure(error.status());
  return true;
}

}  // namespace tilefly::api
