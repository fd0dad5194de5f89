// Running a plan. All of this is paid for on every run, so it formats nothing unless it fails.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "api/boundary/guard.hpp"
#include "api/placement.hpp"
#include "api/plans/plan.hpp"
#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "base/host_ranges.hpp"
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

/// Up to this size, borrowing workspace from the pool would be a large part of a run. It holds a line of 256
/// c128, and still fits the least stack that a thread can have.
constexpr std::size_t most_stack_workspace_bytes = 4096 + 192;

/// Apart, so that no other run needs so much stack.
[[gnu::noinline]] void run_on_stack(const Plan& root, Run& run) {
  alignas(workspace_alignment) std::array<std::byte, most_stack_workspace_bytes> workspace;
  run.workspace = workspace.data();
  root.run(run);
  run.workspace = nullptr;
}

inline void run_in_host_workspace(const Plan& root, Run& run) {
  if (run.workspace != nullptr || root.workspace_bytes == 0) {
    root.run(run);
  } else if (root.workspace_bytes <= most_stack_workspace_bytes) {
    run_on_stack(root, run);
  } else {
    const BorrowedHostMemory borrowed(root.workspace_bytes);
    run.workspace = borrowed.data();
    root.run(run);
  }
}

void run_on_cpu(const tilefly_plan& plan, const Plan& root, Run run) {
  wait_for_arrays(run.arrays, run.stream, plan.ignores_default_stream);
  run_in_host_workspace(root, run);
}

gpu::PooledMemory borrow_workspace(const tilefly_plan& plan, const Run& run) {
  try {
    return {*plan.target.device, run.workspace == nullptr ? plan.root->workspace_bytes : 0, run.stream};
  } catch (const Error& error) {
    if (error.status() != Status::no_memory) throw;
    throw WorkspaceError(error);
  }
}

void run_with_workspace(const tilefly_plan& plan, Run run) {
  const gpu::PooledMemory borrowed = borrow_workspace(plan, run);
  if (run.workspace == nullptr) run.workspace = borrowed.data();
  plan.root->run(run);
}

/// Such work is complete on return, so it may follow a stream of any context.
void run_through_gpu(const tilefly_plan& plan, Run run) {
  const gpu::Device& device = *plan.target.device;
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

bool falls_to_cpu(const tilefly_plan& plan) { return plan.make_root && gpu::is_forked(); }

const Plan& root_on_cpu(const tilefly_plan& plan) {
  std::call_once(plan.planned_on_cpu, [&] {
    const Target cpu{.place = Place::cpu, .accuracy = plan.target.accuracy, .threads = plan.target.threads};
    plan.root_on_cpu = plan.make_root(cpu, Options{}).plan;
  });
  return *plan.root_on_cpu;
}

bool reads_output(const tilefly_plan& plan, const Run& run) {
  return std::ranges::any_of(plan.arrays, [&](const PlannedArray& array) {
    const void* const address = run.arrays[array.index];
    return array.in_place ||
           (array.role.scales_output && address != nullptr && !is_zero_at(address, array.layout.type));
  });
}

/// False if the CPU is to do it instead.
bool run_staged(const tilefly_plan& plan, Run run) {
  if (falls_to_cpu(plan)) return false;
  if (plan.may_fall_back) run.workspace = nullptr;
  bool wrote_to_host = false;
  run.wrote_to_host = &wrote_to_host;
  try {
    if (plan.may_fall_back && (gpu_is_given_up() || plan.target.device->generation() != plan.generation))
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

/// The part of the caller's workspace that the run will use.
std::span<std::byte> checked_workspace(const tilefly_plan& plan, const tilefly_launch& launch) {
  if (launch.workspace == nullptr || plan.may_fall_back || falls_to_cpu(plan)) return {};
  const std::size_t bytes = plan.root->workspace_bytes;
  if (std::bit_cast<std::uintptr_t>(launch.workspace) % workspace_alignment != 0) {
    fail(Status::invalid, "launch.workspace is at {}; align it to {} bytes", launch.workspace,
         workspace_alignment);
  }
  if (launch.workspace_bytes < bytes) {
    fail(Status::invalid, "launch.workspace_bytes is {}, but the plan needs {}", launch.workspace_bytes,
         bytes);
  }
  if (bytes != 0)
    check_memory("launch.workspace", launch.workspace, plan.target.device, plan.takes_ordinary_memory);
  return {static_cast<std::byte*>(launch.workspace), bytes};
}

/// `pointers` are tilefly_run's inputs or its outputs, whichever has this array's.
void* checked_pointer(const PlannedArray& array, const void* const* pointers, const tilefly_plan& plan) {
  const Target& target = plan.target;
  if (pointers == nullptr) {
    fail(Status::invalid, "{} is NULL; pass an array of data pointers",
         array.is_output ? "outputs" : "inputs");
  }
  void* const address = const_cast<void*>(pointers[array.position]);
  if (array.role.is_scalar && (address == nullptr || target.place != Place::gpu)) return address;
  if (array.is_read_early() && is_plainly_on_host(address)) return address;
  if (address == nullptr) fail(Status::invalid, "the pointer for {} is NULL", array.role.name);
  check_memory(array.role.name, address, array.on_device ? target.device : nullptr,
               plan.takes_ordinary_memory);
  return address;
}

struct Bytes {
  std::uintptr_t begin;
  std::uintptr_t end;

  Bytes(const void* address, Extent extent)
      : begin(std::bit_cast<std::uintptr_t>(address) + extent.begin),
        end(std::bit_cast<std::uintptr_t>(address) + extent.end) {}

  [[nodiscard]] bool meets(const Bytes& other) const { return begin < other.end && other.begin < end; }
};

bool is_aligned(const void* address, std::size_t alignment) {
  return address != nullptr && std::bit_cast<std::uintptr_t>(address) % alignment == 0;
}

/// The full checks take longer than a transform of 256 points. So a plan for the CPU with one input and one
/// output runs at once, if a glance shows that they would pass and that there is nothing to wait for.
/// Otherwise this returns false, and leaves every error to them.
bool run_at_once(const tilefly_plan& plan, const void* const* inputs, void* const* outputs,
                 const tilefly_launch* launch) {
  if (plan.target.place != Place::cpu || plan.address_count != 2 || plan.arrays.size() != 2) return false;
  const PlannedArray& in = plan.arrays.front();
  const PlannedArray& out = plan.arrays.back();
  if (in.is_output || in.role.is_scalar || inputs == nullptr || outputs == nullptr) return false;
  const std::array<void*, 2> addresses{const_cast<void*>(inputs[in.position]), outputs[out.position]};
  if (!is_aligned(addresses[0], alignof(double)) || !is_aligned(addresses[1], alignof(double))) return false;
  const Bytes read(addresses[0], in.extent);
  const Bytes written(addresses[1], out.extent);
  if (in.in_place ? addresses[0] != addresses[1] : read.meets(written)) return false;

  Run run{.arrays = addresses};
  if (launch != nullptr) {
    if ((launch->size != 0 && launch->size != sizeof *launch) || launch->stream != nullptr) return false;
    run.workspace = static_cast<std::byte*>(launch->workspace);
  }
  if (run.workspace != nullptr) {
    const std::size_t bytes = plan.root->workspace_bytes;
    const Bytes lent(run.workspace, {.end = static_cast<std::int64_t>(bytes)});
    if (!is_aligned(run.workspace, workspace_alignment) || launch->workspace_bytes < bytes ||
        lent.meets(read) || lent.meets(written))
      return false;
  }
  if (!gpu::has_only_ordinary_memory()) {
    // Even the heap may have been pinned, and a copy to it queued on the default stream.
    if (!plan.ignores_default_stream || !std::ranges::all_of(addresses, is_plainly_on_host) ||
        (run.workspace != nullptr && !is_plainly_on_host(run.workspace)))
      return false;
  }
  run_in_host_workspace(*plan.root, run);
  return true;
}

}  // namespace

void check_and_execute(const tilefly_plan& plan, const void* const* inputs, void* const* outputs,
                       const tilefly_launch& launch) {
  std::array<void*, few_arrays> few{};
  std::vector<void*> many(plan.address_count > few.size() ? plan.address_count : 0);
  const std::span<void*> addresses(many.empty() ? few.data() : many.data(), plan.address_count);
  for (const PlannedArray& array : plan.arrays)
    addresses[array.index] = checked_pointer(array, array.is_output ? outputs : inputs, plan);
  const bool in_place = plan.arrays.front().in_place;
  const bool may_be_in_place = (plan.arrays.back().role.flags & TILEFLY_IN_PLACE) != 0;
  if (may_be_in_place && in_place != (addresses.front() == addresses.back())) {
    fail(Status::invalid, "in and out are {}, but the plan is {}; make another for this",
         in_place ? "different" : "the same", in_place ? "in place" : "not in place");
  }
  check_addresses(plan.arrays, addresses, checked_workspace(plan, launch));
  execute(plan, addresses, launch.stream, launch.workspace);
}

void execute(const tilefly_plan& plan, std::span<void*> addresses, gpu::Stream stream, void* workspace,
             const kernels::Bindings* bindings) {
  const Place place = plan.target.place;
  std::array<ScalarValue, most_problem_arrays> scalars{};
  for (const PlannedArray& array : plan.arrays) {
    void*& address = addresses[array.index];
    if (!array.is_read_early() || address == nullptr) continue;
    if (place != Place::gpu) wait_for_arrays({&address, 1}, stream, plan.ignores_default_stream);
    fetch_scalar(scalars[array.index], address, array.layout.type, place != Place::gpu, stream);
    address = &scalars[array.index];
  }
  Run run{.arrays = addresses.first(plan.address_count),
          .workspace = static_cast<std::byte*>(workspace),
          .stream = stream,
          .bindings = bindings};
  if (place == Place::cpu) {
    run_on_cpu(plan, *plan.root, run);
  } else if (plan.workspace) {
    plan.workspace->queue_on(stream, [&](std::byte* kept) {
      run.workspace = kept;
      run_with_workspace(plan, run);
    });
  } else if (place == Place::gpu) {
    gpu::queue_on(*plan.target.device, plan.generation, stream, "plan",
                  [&] { run_with_workspace(plan, run); });
  } else if (!run_staged(plan, run)) {
    run.workspace = nullptr;
    run_on_cpu(plan, root_on_cpu(plan), run);
  }
}

void wait_for_arrays(std::span<void* const> arrays, gpu::Stream stream, bool ignores_default_stream) {
  if (stream == nullptr && (ignores_default_stream || std::ranges::none_of(arrays, gpu::is_in_pinned_memory)))
    return;
  try {
    gpu::wait_for_caller(stream);
  } catch (const Error& error) {
    // Nothing more runs on a GPU that has failed, and the CPU is to finish without it.
    if (error.status() != Status::device_error || !gpu_is_given_up()) throw;
  }
}

}  // namespace tilefly::api

tilefly_status tilefly_run(const tilefly_plan* plan, const void* const* inputs, void* const* outputs,
                           const tilefly_launch* launch) {
  using namespace tilefly;
  return api::guarded(__func__, [&] {
    if (plan == nullptr) fail(Status::invalid, "plan is NULL; did planning fail?");
    if (plan->root && api::run_at_once(*plan, inputs, outputs, launch)) return;
    const tilefly_launch given = api::read_launch(launch);
    if (!plan->root) return;
    const gpu::ArraysOnStream arrays(given.stream);
    api::check_and_execute(*plan, inputs, outputs, given);
  });
}
