#include "api/generated/cpu_fallback.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "gpu/memory.hpp"
#include "solvers/host/transfer.hpp"

namespace tilefly::api {
namespace {

/// Room on the host for the bytes that an array spans on the device, gaps included.
class HostCopy {
 public:
  HostCopy() = default;

  /// The copy is complete on return.
  HostCopy(const void* address, Extent extent, gpu::Stream stream)
      : memory_(allocate_host(extent.bytes())), origin_(memory_.get() - extent.begin) {
    gpu::copy_bytes(memory_.get(), static_cast<const std::byte*>(address) + extent.begin, extent.bytes(),
                    stream);
    gpu::synchronize(stream);
  }

  [[nodiscard]] std::byte* origin() const { return origin_; }

 private:
  HostMemory memory_;
  std::byte* origin_ = nullptr;
};

void compute_on_host(const tilefly_plan& on_cpu, const Plan& upload, const Run& run) {
  if (gpu::is_capturing(run.stream)) {
    fail(Status::unsupported,
         "there is no code for this GPU, and work on the CPU cannot be captured; run tilefly generate again");
  }
  const PlannedArray& first = on_cpu.arrays.front();
  const Extent written = on_cpu.arrays.back().extent;
  const HostCopy output(run.output(), first.in_place ? covering(written, first.extent) : written, run.stream);
  std::array<HostCopy, most_problem_arrays> inputs;
  std::array<void*, most_problem_arrays> addresses{};
  for (const PlannedArray& array : on_cpu.arrays) {
    void*& address = addresses[array.index] = run.arrays[array.index];
    if (array.is_output || array.in_place) {
      address = output.origin();
    } else if (!array.role.is_scalar) {
      address = (inputs[array.index] = HostCopy(address, array.extent, run.stream)).origin();
    }
  }
  execute(on_cpu, addresses, run.stream);
  upload.run(run.on({output.origin(), run.output()}));
}

}  // namespace

std::unique_ptr<tilefly_plan> plan_cpu_fallback(const GeneratedCall& generated, const gpu::Device& device) {
  const std::shared_ptr<const tilefly_plan> on_cpu = generated.plan_on_cpu(PlacementReason::no_code);
  if (std::ranges::any_of(on_cpu->arrays, &PlannedArray::is_table)) {
    fail(Status::unsupported, "there is no code for {}; run tilefly generate again with --arch {}",
         device.properties().name, device.properties().architecture);
  }
  auto plan = std::make_unique<tilefly_plan>();
  const Residence residence = residence_on(device, generated.call(), generated.options());
  plan->arrays = on_cpu->arrays;
  for (PlannedArray& array : plan->arrays) array.on_device = residence.on_device[array.index];
  plan->address_count = on_cpu->address_count;
  plan->target = residence.target;
  plan->generation = device.generation();

  // Value by value, since the gaps in the output may be another array's.
  const Layout& output = plan->arrays.back().layout;
  const gpu::DeviceScope scope(device);
  const Plan upload =
      plan_transfer(canonical(copy_between(output, output)), Direction::to_device, residence.target);
  plan->root = std::make_shared<const Plan>(
      Plan{.run = [on_cpu, upload](const Run& run) { compute_on_host(*on_cpu, upload, run); },
           .workspace_bytes = upload.workspace_bytes,
           .solver = "cpu-fallback"});
  return plan;
}

}  // namespace tilefly::api
