// The run time of generated functions. For device arrays it takes the first of these that it can build: the
// plan that was recorded, a fresh one from code that needs no compiler, and work on the CPU.
#include "api/generated/run.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "api/boundary/guard.hpp"
#include "api/generated/bundle.hpp"
#include "api/generated/call.hpp"
#include "api/generated/cpu_fallback.hpp"
#include "base/error.hpp"
#include "base/fork_safe.hpp"
#include "base/log.hpp"
#include "gpu/call.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"
#include "gpu/reference_gpus.hpp"

namespace tilefly::api {
namespace {

/// Machine code runs on later GPUs of its major architecture too.
std::optional<int> architecture_for(const gpu::DeviceProperties& found, const Bundle& bundle) {
  for (const int built : std::views::reverse(std::views::keys(bundle.code))) {
    const bool is_known =
        std::ranges::count(gpu::reference_gpus(), built, &gpu::DeviceProperties::architecture) > 0;
    if (is_known && built <= found.architecture && built / 10 == found.architecture / 10) return built;
  }
  return std::nullopt;
}

/// False if this library or this GPU cannot build such a plan.
bool try_plan(GeneratedPlan& prepared, const GeneratedCall& generated, const Script& script) {
  try {
    prepared.plan = generated.plan_on(prepared.device.value(), script);
    return true;
  } catch (const Error& error) {
    // Memory that is short today may be free for the next call, but the text's own limit will stay.
    const bool is_limit =
        error.status() == Status::no_memory && generated.call().options.max_device_bytes != 0;
    if (error.status() != Status::unsupported && !is_limit) throw;
    std::string reasons = error.what();
    std::ranges::replace(reasons, '\n', ';');
    log_line("{}: {}", script.empty() ? "no fresh plan" : "the recorded plan cannot be used", reasons);
    return false;
  }
}

void prepare_on_gpu(GeneratedPlan& prepared, Bundle& bundle, const GeneratedCall& generated,
                    const gpu::Device& device) {
  const int ordinal = device.ordinal();
  const gpu::DeviceProperties& found = device.properties();
  prepared.precompiled.device = &device;
  if (const std::optional<int> architecture = architecture_for(found, bundle)) {
    Bundle::Code& code = bundle.code.at(*architecture);
    prepared.precompiled.cubins = std::move(code.cubins);
    // Solvers must see what they saw then, to ask for the same kernels. No result depends on the number of
    // multiprocessors being true, and each kernel is held against the real limits as it is loaded.
    gpu::DeviceProperties assumed = gpu::reference_gpu(*architecture);
    assumed.name = found.name;
    assumed.memory_bytes = std::min(assumed.memory_bytes, found.memory_bytes);
    prepared.device.emplace(ordinal, assumed, &prepared.precompiled);
    prepared.is_as_recorded = !code.script.empty() && try_plan(prepared, generated, code.script);
    if (prepared.is_as_recorded) return;
  } else {
    log_line("{}: nothing was generated for architecture {}", bundle.problem, found.architecture);
  }
  prepared.device.emplace(ordinal, found, &prepared.precompiled);
  if (!try_plan(prepared, generated, {})) prepared.plan = plan_cpu_fallback(generated, *prepared.device);
}

/// A graph may have captured any of them, so none is dropped unless its context is gone. A program has only
/// so many generated functions.
class Plans {
 public:
  std::shared_ptr<const GeneratedPlan> find_or_prepare(std::string_view bundle, const gpu::Device* device,
                                                       gpu::Stream stream) {
    // Not the bundle's address, which another may have once its library is unloaded.
    Key key{{}, bundle.size(), device};
    bundle.copy(std::get<0>(key).data(), bundle_heading_bytes);
    std::shared_ptr<const GeneratedPlan> known = find(key);
    if (known && known->is_current()) return known;

    // Planning takes other locks, so threads that come first together each plan, and one plan is kept.
    std::optional<gpu::DeviceScope> scope;
    if (device != nullptr) scope.emplace(*device);
    std::shared_ptr<const GeneratedPlan> made =
        prepare_generated(bundle, device != nullptr ? std::optional(device->ordinal()) : std::nullopt);
    // A plan that was chosen for lack of memory serves this call alone.
    if (device != nullptr && gpu::has_lacked_memory() && !gpu::is_capturing(stream)) return made;
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const GeneratedPlan>& kept = plans_[key];
    if (kept == known) kept = made;
    return kept;
  }

  std::vector<std::shared_ptr<const GeneratedPlan>> take_all() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<const GeneratedPlan>> taken;
    for (auto& [key, plan] : std::exchange(plans_, {})) taken.push_back(std::move(plan));
    return taken;
  }

 private:
  using Key = std::tuple<std::array<char, bundle_heading_bytes>, std::size_t, const gpu::Device*>;

  std::shared_ptr<const GeneratedPlan> find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = plans_.find(key);
    return found == plans_.end() ? nullptr : found->second;
  }

  ForkSafeMutex mutex_;
  std::map<Key, std::shared_ptr<const GeneratedPlan>> plans_;
};

}  // namespace

std::shared_ptr<const GeneratedPlan> prepare_generated(std::string_view bytes, std::optional<int> ordinal) {
  Bundle bundle = read_bundle(bytes);
  const GeneratedCall generated(bundle.problem);
  const auto prepared = std::make_shared<GeneratedPlan>();
  if (ordinal) {
    prepare_on_gpu(*prepared, bundle, generated, gpu::open_device(*ordinal));
    prepared->precompiled.cubins.clear();
  } else {
    prepared->plan = generated.plan_on_cpu(PlacementReason::host_arrays);
  }
  return prepared;
}

std::vector<std::shared_ptr<const GeneratedPlan>> take_generated_plans() {
  return immortal<Plans>().take_all();
}

}  // namespace tilefly::api

tilefly_status tilefly_run_generated(const void* bundle, size_t bundle_bytes, const void* const* inputs,
                                     void* const* outputs, void* stream) {
  using namespace tilefly;
  return api::guarded(__func__, [&] {
    if (bundle == nullptr)
      fail(Status::invalid, "bundle is NULL; call the function that tilefly generate wrote");
    const gpu::ArraysOnStream arrays(stream);
    const std::optional<int> ordinal =
        outputs == nullptr || outputs[0] == nullptr ? std::nullopt : gpu::device_of(outputs[0]);
    const auto prepared = immortal<api::Plans>().find_or_prepare(
        {static_cast<const char*>(bundle), bundle_bytes},
        ordinal ? &gpu::open_device(ordinal, stream) : nullptr, stream);
    api::check_and_execute(*prepared->plan, inputs, outputs,
                           {.size = 0, .stream = stream, .workspace = nullptr, .workspace_bytes = 0});
  });
}
