// Running a plan. All of this is paid for on every run, so it formats nothing unless it fails.
#include <algorithm>
#include <bit>
#include <cstring>

#include "api/boundary/guard.hpp"
#include "api/placement.hpp"
#include "api/plans/plan.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "base/log.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

struct alignas(16) ScalarValue {
  std::array<std::byte, size_of(DType::c128)> bytes;
};

/// `may_be_on_device` saves asking the driver about a scalar that is known to be on the host.
void fetch_scalar(ScalarValue& value, const void* address, DType type, bool may_be_on_device,
                  gpu::Stream stream) {
  const std::optional<int> ordinal = may_be_on_device ? gpu::device_of(address) : std::nullopt;
  if (!ordinal) {
    std::memcpy(value.bytes.data(), address, size_of(type));
    return;
  }
  const gpu::DeviceScope scope(gpu::open_device(ordinal, stream));
  if (gpu::is_capturing(stream))
    fail(Status::unsupported, "work on host arrays cannot be captured in a graph");
  gpu::copy_bytes(value.bytes.data(), address, size_of(type), stream);
  gpu::synchronize(stream);
}

void run_on_cpu(const tilefly_plan& plan, const Plan& root, Run run) {
  wait_for_arrays(run.arrays, run.stream, plan.ignores_default_stream);
  const BorrowedHostMemory borrowed(run.workspace == nullptr ? root.workspace_bytes : 0);
  if (run.workspace == nullptr) run.workspace = borrowed.data();
  root.run(run);
}

void run_with_workspace(const tilefly_plan& plan, Run run) {
  const gpu::PooledMemory borrowed(*plan.request.target.device,
                                   run.workspace == nullptr ? plan.root->workspace_bytes : 0, run.stream);
  if (run.workspace == nullptr) run.workspace = borrowed.data();
  plan.root->run(run);
}

void run_on_gpu(const tilefly_plan& plan, const Run& run) {
  gpu::queue_on(*plan.request.target.device, plan.generation, run.stream, "plan",
                [&] { run_with_workspace(plan, run); });
}

/// Such work is complete on return, so it may follow a stream of any context.
void run_through_gpu(const tilefly_plan& plan, Run run) {
  const gpu::Device& device = *plan.request.target.device;
  const gpu::Device* const callers = gpu::device_of_stream(run.stream);
  std::optional<gpu::DeviceScope> in_own_context;
  if (callers != nullptr && callers != &device && device.generation() == plan.generation) {
    gpu::wait_for_caller(run.stream);
    run.stream = nullptr;
    in_own_context.emplace(device);
  }
  const gpu::RunScope scope(device, plan.generation, run.stream);
  if (gpu::is_capturing(run.stream))
    fail(Status::unsupported, "work on host arrays cannot be captured in a graph");
  run_with_workspace(plan, run);
}

bool falls_to_cpu(const tilefly_plan& plan) {
  return plan.request.target.place == Place::staged && plan.routine != Routine::copy && gpu::is_forked();
}

const Plan& root_on_cpu(const tilefly_plan& plan) {
  std::call_once(plan.planned_on_cpu, [&] {
    const Target& staged = plan.request.target;
    const Target cpu{.place = Place::cpu, .accuracy = staged.accuracy, .threads = staged.threads};
    plan.root_on_cpu = plan.graph
                           ? graph_on_cpu(*plan.graph, cpu)
                           : decide(solver_table(), {.problem = plan.request.problem, .target = cpu}).plan;
    if (!plan.filter_on_host) return;
    plan.prepared_on_cpu =
        prepare_filter(*plan.root_on_cpu, cpu, plan.filter_on_host.get() + plan.filter_shift);
  });
  return *plan.root_on_cpu;
}

bool reads_output(const tilefly_plan& plan, const Run& run) {
  if (plan.routine != Routine::gemm) return is_in_place(plan.request.problem);
  const void* const beta = run.input(beta_slot);
  return beta != nullptr && !is_zero_at(beta, plan.operands[beta_slot].layout.type);
}

/// False if the CPU is to do it instead.
bool run_staged(const tilefly_plan& plan, Run run) {
  if (falls_to_cpu(plan)) return false;
  if (plan.may_fall_back) run.workspace = nullptr;
  bool wrote_to_host = false;
  run.wrote_to_host = &wrote_to_host;
  try {
    if (plan.may_fall_back &&
        (gpu_is_given_up() || plan.request.target.device->generation() != plan.generation))
      return false;
    run_through_gpu(plan, run);
    return true;
  } catch (const Error& error) {
    const bool is_the_gpus = note_gpu_failure(error);
    if (wrote_to_host && reads_output(plan, run)) throw LateError(error);
    if (!is_the_gpus || !plan.may_fall_back) throw;
    log_line("{}: on the CPU, because {}", plan.root->problem, text_of(PlacementReason::gpu_failed));
    return false;
  }
}

void check_workspace(const tilefly_plan& plan, const Addresses& addresses, const tilefly_launch& launch) {
  const std::optional<Operand> workspace = checked_workspace(plan, launch);
  if (!workspace) return;
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    if (addresses[slot] != nullptr)
      check_apart(plan.operands[slot], addresses[slot], *workspace, launch.workspace);
  }
}

}  // namespace

std::optional<Operand> checked_workspace(const tilefly_plan& plan, const tilefly_launch& launch) {
  if (launch.workspace == nullptr || plan.may_fall_back || falls_to_cpu(plan)) return std::nullopt;
  const std::size_t bytes = plan.root->workspace_bytes;
  if (std::bit_cast<std::uintptr_t>(launch.workspace) % workspace_alignment != 0) {
    fail(Status::invalid, "launch.workspace is at {}; align it to {} bytes", launch.workspace,
         workspace_alignment);
  }
  if (launch.workspace_bytes < bytes) {
    fail(Status::invalid, "launch.workspace_bytes is {}, but the plan needs {}", launch.workspace_bytes,
         bytes);
  }
  if (bytes == 0) return std::nullopt;
  check_memory("launch.workspace", launch.workspace, plan.request.target.device);
  const auto words = static_cast<std::int64_t>(bytes / size_of(DType::f32));
  return Operand{.name = "launch.workspace",
                 .layout = {.type = DType::f32, .dimensions = {{.length = words, .stride = 1}}},
                 .extent = {.begin = 0, .end = static_cast<std::int64_t>(bytes)}};
}

Addresses checked_addresses(const tilefly_plan& plan, const void* const* inputs, void* const* outputs) {
  if (inputs == nullptr || outputs == nullptr) {
    fail(Status::invalid, "{} is NULL; pass an array of data pointers",
         inputs == nullptr ? "inputs" : "outputs");
  }
  const Target& target = plan.request.target;
  Addresses addresses{};
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    const Operand& operand = plan.operands[slot];
    if (operand.name == nullptr) continue;
    addresses[slot] = slot == out_slot ? outputs[0] : inputs[slot];
    if (is_scalar(plan.routine, slot) && (addresses[slot] == nullptr || target.place != Place::gpu)) continue;
    if (addresses[slot] == nullptr) fail(Status::invalid, "the pointer for {} is NULL", operand.name);
    check_memory(operand.name, addresses[slot], operand.on_device ? target.device : nullptr);
  }
  const bool in_place = is_in_place(plan.request.problem);
  if (is_transform(plan.routine) && in_place != (addresses[in_slot] == addresses[out_slot])) {
    fail(Status::invalid, "in and out are {}, but the plan is {}; make another for this",
         in_place ? "different" : "the same", in_place ? "in place" : "not in place");
  }
  check_addresses(plan, addresses);
  return addresses;
}

void check_memory(const char* name, const void* address, const gpu::Device* device) {
  const std::optional<int> found = gpu::device_of(address);
  const std::optional<int> planned = device != nullptr ? std::optional(device->ordinal()) : std::nullopt;
  if (found == planned) return;
  if (device != nullptr) gpu::require_gpu();  // That there is no GPU would be the better explanation.
  const auto place = [](std::optional<int> ordinal) {
    return ordinal ? format("GPU {}", *ordinal) : "the host";
  };
  fail(Status::invalid, "{} is on {}, but the plan needs it on {}", name, place(found), place(planned));
}

void execute(const tilefly_plan& plan, const Addresses& addresses, const tilefly_launch& launch) {
  const Place place = plan.request.target.place;
  std::array<ScalarValue, out_slot> scalars{};
  Addresses arrays = addresses;
  for (std::size_t slot = 0; slot < out_slot; ++slot) {
    const Operand& operand = plan.operands[slot];
    if (!is_scalar(plan.routine, slot) || addresses[slot] == nullptr || operand.on_device) continue;
    if (place != Place::gpu)
      wait_for_arrays({&addresses[slot], 1}, launch.stream, plan.ignores_default_stream);
    fetch_scalar(scalars[slot], addresses[slot], operand.layout.type, place != Place::gpu, launch.stream);
    arrays[slot] = &scalars[slot];
  }
  if (is_convolution(plan.routine)) {
    const auto* const filter = static_cast<const std::byte*>(addresses[filter_slot]);
    arrays[filter_slot] = plan.root->preparation ? plan.prepared_filter.get() : filter + plan.filter_shift;
  }
  run_root(plan, {.arrays = {const_cast<void* const*>(arrays.data()), arrays.size()},
                  .workspace = static_cast<std::byte*>(launch.workspace),
                  .stream = launch.stream});
}

void wait_for_arrays(std::span<const void* const> arrays, gpu::Stream stream, bool ignores_default_stream) {
  if (stream == nullptr && (ignores_default_stream || std::ranges::none_of(arrays, gpu::is_in_pinned_memory)))
    return;
  try {
    gpu::wait_for_caller(stream);
  } catch (const Error& error) {
    // Nothing more runs on a GPU that has failed, and the CPU is to finish without it.
    if (error.status() != Status::device_error || !gpu_is_given_up()) throw;
  }
}

void run_root(const tilefly_plan& plan, Run run) {
  const Place place = plan.request.target.place;
  if (place == Place::cpu) {
    run_on_cpu(plan, *plan.root, run);
  } else if (place == Place::gpu) {
    run_on_gpu(plan, run);
  } else if (!run_staged(plan, run)) {
    run.workspace = nullptr;
    const Plan& root = root_on_cpu(plan);
    run_on_cpu(plan, root,
               root.preparation ? run.on({run.input(), plan.prepared_on_cpu.get(), run.output()}) : run);
  }
}

}  // namespace tilefly::api

tilefly_status tilefly_run(const tilefly_plan* plan, const void* const* inputs, void* const* outputs,
                           const tilefly_launch* launch) {
  using namespace tilefly;
  return api::guarded(__func__, [&] {
    if (plan == nullptr) fail(Status::invalid, "plan is NULL; did planning fail?");
    const tilefly_launch given = api::read_launch(launch);
    if (!plan->root) return;
    const gpu::ArraysOnStream arrays(given.stream);
    if (plan->graph) {
      api::run_graph(*plan, inputs, outputs, given);
      return;
    }
    const api::Addresses addresses = api::checked_addresses(*plan, inputs, outputs);
    api::check_workspace(*plan, addresses, given);
    api::execute(*plan, addresses, given);
  });
}
