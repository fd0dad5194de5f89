#include "api/generated/cpu_fallback.hpp"

#include <algorithm>

#include "api/private/arguments.hpp"
#include "base/error.hpp"
#include "base/host_memory.hpp"
#include "gpu/memory.hpp"
#include "solvers/host/transfer.hpp"

namespace tilefly::api {
namespace {

/// Room on the host for the bytes that an array spans on the device, gaps included.
class Mirror {
 public:
  Mirror() = default;

  /// The copy is complete on return.
  Mirror(const void* address, Extent extent, gpu::Stream stream)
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
  const bool in_place = is_in_place(on_cpu.request.problem);
  const Extent written = on_cpu.operands[out_slot].extent;
  const Mirror output(run.output(), in_place ? covering(written, on_cpu.operands[in_slot].extent) : written,
                      run.stream);
  BySlot<Mirror> inputs;
  Addresses addresses{};
  addresses[out_slot] = output.origin();
  for (std::size_t slot = 0; slot < out_slot; ++slot) {
    const Operand& operand = on_cpu.operands[slot];
    if (operand.name == nullptr) continue;
    if (in_place || is_scalar(on_cpu.routine, slot)) {
      addresses[slot] = in_place ? output.origin() : run.input(slot);
      continue;
    }
    inputs[slot] = Mirror(run.input(slot), operand.extent, run.stream);
    addresses[slot] = inputs[slot].origin();
  }
  execute(on_cpu, addresses, {.size = 0, .stream = run.stream, .workspace = nullptr, .workspace_bytes = 0});
  upload.run(run.on({output.origin(), run.output()}));
}

}  // namespace

std::unique_ptr<tilefly_plan> plan_detour(const GeneratedCall& generated, const gpu::Device& device) {
  const std::shared_ptr<const tilefly_plan> on_cpu = generated.plan_on_cpu(PlacementReason::no_code);
  if (std::ranges::any_of(on_cpu->operands, &Operand::is_table)) {
    fail(Status::unsupported, "there is no code for {}; run tilefly generate again with --arch {}",
         device.properties().name, device.properties().architecture);
  }
  auto plan = std::make_unique<tilefly_plan>();
  plan->routine = on_cpu->routine;
  plan->operands = on_cpu->operands;
  const Residence residence = residence_on(device, generated.call(), generated.options());
  for (std::size_t slot = 0; slot < slot_count; ++slot)
    plan->operands[slot].on_device = residence.on_device[slot];
  plan->request = generated.request_on(device);
  plan->generation = device.generation();

  // Value by value, since the gaps in the output may be another array's.
  const Layout& output = plan->operands[out_slot].layout;
  const gpu::DeviceScope scope(device);
  const Plan upload =
      plan_transfer(canonical(copy_between(output, output)), Direction::to_device, residence.target);
  plan->root = std::make_shared<const Plan>(
      Plan{.run = [on_cpu, upload](const Run& run) { compute_on_host(*on_cpu, upload, run); },
           .workspace_bytes = upload.workspace_bytes,
           .solver = "detour"});
  return plan;
}

}  // namespace tilefly::api
