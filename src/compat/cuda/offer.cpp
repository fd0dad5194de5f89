// One offered call from start to end. Most of it is paid for by calls that are passed on, so it formats
// nothing unless a report was asked for.
#include "compat/cuda/offer.hpp"

#include <algorithm>
#include <bit>
#include <exception>

#include "api/plans/captured_plans.hpp"
#include "api/plans/overlap.hpp"
#include "base/log.hpp"
#include "compat/cuda/route_cache.hpp"
#include "compat/cuda/shapes.hpp"
#include "compat/tally.hpp"
#include "gpu/caller.hpp"
#include "gpu/memory.hpp"
#include "gpu/trace.hpp"

namespace tilefly::compat::cuda {
namespace {

using Addresses = std::array<void*, most_problem_arrays>;

struct Verdict {
  Answer answer = Answer::declined;
  const char* because = nullptr;
};

/// The vendor knows what to make of an array that is anywhere else, or misaligned.
Refusal check_addresses(std::initializer_list<const void*> arrays, std::size_t alignment,
                        const gpu::Device& device) {
  for (const void* const address : arrays) {
    if (address == nullptr || gpu::device_of(address) != device.ordinal())
      return "an array is not in the memory of the stream's GPU";
    if (std::bit_cast<std::uintptr_t>(address) % alignment != 0) return "an array is misaligned";
  }
  return nullptr;
}

Refusal check_addresses(const OfferedTransform& call, const gpu::Device& device) {
  return check_addresses({call.in, call.out}, size_of(complex_of(call.shape.precision)), device);
}

Refusal check_addresses(const OfferedProduct& call, const gpu::Device& device) {
  const ProductShape& shape = call.shape;
  const std::size_t size = size_of(shape.type.value());
  Refusal refusal =
      check_addresses({call.a, call.b, call.c}, shape.c.is_table ? sizeof(void*) : size, device);
  if (refusal == nullptr && shape.has_device_scalars)
    refusal = check_addresses({call.alpha, call.beta}, size, device);
  if (refusal == nullptr && shape.has_addend) refusal = check_addresses({call.addend}, size, device);
  if (refusal == nullptr && shape.has_bias) refusal = check_addresses({call.bias}, size, device);
  return refusal;
}

bool overlap(const void* first, const Layout& first_layout, const void* second, const Layout& second_layout) {
  return api::overlap(first_layout, second_layout,
                      std::bit_cast<std::intptr_t>(second) - std::bit_cast<std::intptr_t>(first));
}

/// Whether an input shares a byte with `written`, which has this layout.
bool reads(const OfferedTransform& call, const Route& route, const void* written, const Layout& layout) {
  return overlap(call.in, route.layouts[0], written, layout);
}

bool reads(const OfferedProduct& call, const Route& route, const void* written, const Layout& layout) {
  if (call.shape.c.is_table) return false;
  const Layout bias{.type = layout.type, .dimensions = {{.length = call.shape.m, .stride = 1}}};
  return overlap(call.a, route.layouts[0], written, layout) ||
         overlap(call.b, route.layouts[1], written, layout) ||
         (call.shape.has_addend && overlap(call.addend, route.layouts[2], written, layout)) ||
         (call.shape.has_bias && overlap(call.bias, bias, written, layout));
}

void* output_of(const OfferedTransform& call) { return call.out; }
void* output_of(const OfferedProduct& call) { return call.c; }

bool is_in_place(const OfferedTransform& call) { return call.shape.in_place; }
bool is_in_place(const OfferedProduct& /*call*/) { return false; }

bool may_read_output(const OfferedTransform& call) { return call.shape.in_place; }
bool may_read_output(const OfferedProduct& call) {
  return !call.shape.has_addend &&
         (call.shape.has_device_scalars || !is_zero_at(call.beta, *call.shape.type));
}

void execute(const OfferedTransform& call, const tilefly_plan& plan, void* workspace) {
  Addresses addresses{call.in, call.out};
  api::execute(plan, addresses, call.stream, workspace);
}

void execute(const OfferedProduct& call, const tilefly_plan& plan, void* workspace) {
  const kernels::Bindings bindings = bindings_for(call);
  Addresses addresses{const_cast<void*>(call.alpha), const_cast<void*>(call.a), const_cast<void*>(call.b),
                      call.shape.has_addend ? nullptr : const_cast<void*>(call.beta), call.c};
  api::execute(plan, addresses, call.stream, workspace, &bindings);
}

/// The program's work area, if it will do. One that lies over an array has served only because the vendor did
/// not use it at the wrong moment.
template <class Call>
void* lent_workspace(const Call& call, const Route& route) {
  const std::size_t bytes = route.plan->root->workspace_bytes;
  void* const area = call.work_area.data();
  if (bytes == 0 || call.work_area.size() < bytes ||
      std::bit_cast<std::uintptr_t>(area) % workspace_alignment != 0 ||
      check_addresses({area}, 1, *route.plan->target.device) != nullptr)
    return nullptr;
  const Layout used{.type = DType::i8,
                    .dimensions = {{.length = static_cast<std::int64_t>(bytes), .stride = 1}}};
  const bool is_shared =
      reads(call, route, area, used) || overlap(output_of(call), route.layouts.back(), area, used);
  return is_shared ? nullptr : area;
}

/// Null if the run is to borrow its own.
template <class Call>
void* workspace_for(const Call& call, const Route& route) {
  void* const lent = lent_workspace(call, route);
  if (!gpu::may_be_captured(call.stream)) return lent;
  const gpu::Device& device = *route.plan->target.device;
  const gpu::DeviceScope scope(device);
  if (!gpu::is_capturing(call.stream)) return lent;
  api::keep_for_graph(call.stream, route.plan);
  const std::size_t bytes = route.plan->root->workspace_bytes;
  return lent != nullptr || bytes == 0 ? lent : api::workspace_for_graph(device, call.stream, bytes);
}

template <class Call>
Verdict run(const NextFunction& next, const Call& call, const RouteKey& key, const Route& route) {
  if (!is_in_place(call) && reads(call, route, output_of(call), route.layouts.back()))
    return {.because = "its output overlaps an input"};
  const gpu::Device& device = *route.plan->target.device;
  void* const workspace = workspace_for(call, route);
  try {
    const gpu::TraceRange range(next.name);
    execute(call, *route.plan, workspace);
  } catch (const api::WorkspaceError&) {
    keep_route(key, route.on_full_gpu(device), device);
    return {.because = lack_of_memory};
  } catch (const std::exception& error) {
    if (!may_read_output(call)) throw;
    log_line("{}: {}", next.name, error.what());
    return {.answer = Answer::failed, .because = "it failed there, too late to be passed on"};
  }
  route.count_call();
  return {.answer = Answer::queued,
          .because = next.is_forced ? "the back end is gpu" : "Tilefly expects to be faster"};
}

template <class Call>
Verdict serve(const NextFunction& next, const Call& call) {
  const gpu::Device* const device = gpu::device_of_stream(call.stream);
  if (device == nullptr) return {.because = "the thread has no CUDA context yet"};
  const RouteKey key{.shape = call.shape, .generation = device->generation()};
  SharedRoute route = find_route(key);
  const bool needs_route = !route || route->is_due(*device);
  if (needs_route || route->refusal == nullptr) {
    const gpu::ArraysOnStream arrays(call.stream);
    Refusal refusal = call.last_check ? call.last_check() : nullptr;
    if (refusal == nullptr) refusal = check_addresses(call, *device);
    if (refusal != nullptr) return {.because = refusal};
    if (needs_route) {
      const bool has_plan = route && route->plan;
      route = keep_route(
          key, has_plan ? route->with_room() : choose_route(call.shape, *device, next.is_forced), *device);
    }
    if (route->refusal == nullptr) return run(next, call, key, *route);
  }
  route->count_call();
  return {.because = route->refusal};
}

template <class Call>
Verdict judge(const NextFunction& next, const Call& call) noexcept try {
  Refusal refusal = call.refusal;
  if (refusal == nullptr && std::is_same_v<Call, OfferedTransform>) refusal = check_cufft_bindings();
  return refusal != nullptr ? Verdict{.because = refusal} : serve(next, call);
} catch (const Error& error) {
  if (error.status() == Status::no_memory) return {.because = lack_of_memory};
  log_line("{}: {}", next.name, error.what());
  return {.because = "Tilefly cannot use the GPU"};
} catch (const std::exception&) {
  return {.because = "the host is out of memory"};
}

template <class Call>
void count(const NextFunction& next, const Call& call, Verdict verdict) noexcept try {
  add_to_sheet(*tally_sheet(),
               {.routine = next.name,
                .shape = text_of(call.shape),
                .where = verdict.answer == Answer::declined ? "passed on" : "Tilefly",
                .because = verdict.because,
                .is_queued = true},
               operations_of(call.shape));
} catch (const std::bad_alloc&) {
  return;  // The report misses one call, which is better than failing it.
}

template <class Call>
Answer answer(const NextFunction& next, const Call& call) noexcept {
  const Verdict verdict = judge(next, call);
  if (next.is_tallied) count(next, call, verdict);
  return verdict.answer;
}

}  // namespace
}  // namespace tilefly::compat::cuda

using namespace tilefly::compat;

cuda::Answer tilefly_private_offer_transform(const cuda::NextFunction* next,
                                             const cuda::OfferedTransform* call) noexcept {
  return cuda::answer(*next, *call);
}

cuda::Answer tilefly_private_offer_product(const cuda::NextFunction* next,
                                           const cuda::OfferedProduct* call) noexcept {
  return cuda::answer(*next, *call);
}
