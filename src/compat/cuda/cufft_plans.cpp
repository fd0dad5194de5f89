#include "compat/cuda/cufft_plans.hpp"

#include <mutex>
#include <new>
#include <unordered_map>

namespace tilefly::compat::cuda {
namespace {

using Plans = std::unordered_map<cufftHandle, CufftPlan>;

constinit std::mutex mutex;

/// Never destroyed, since programs destroy their plans in static destructors.
constinit Plans* plans = nullptr;

/// Needs the lock.
CufftPlan* find_plan(cufftHandle handle) {
  if (plans == nullptr) return nullptr;
  const auto found = plans->find(handle);
  return found != plans->end() ? &found->second : nullptr;
}

Refusal read_plan(cufftHandle handle, std::optional<cufftType> type, int direction, OfferedTransform& call) {
  const std::scoped_lock lock(mutex);
  const CufftPlan* const plan = find_plan(handle);
  if (plan == nullptr) return bad_arguments;
  const Refusal of_shape = read_shape(plan->layout, direction, call.in == call.out, call.shape);
  if (plan->refusal != nullptr) return plan->refusal;
  if (of_shape != nullptr) return of_shape;
  call.shape.needs_work_area = plan->work_bytes > 0;
  call.stream = plan->stream;
  if (plan->work_area != nullptr)
    call.work_area = {static_cast<std::byte*>(plan->work_area), plan->work_bytes};
  const bool lacks_work_area = plan->work_bytes > 0 && plan->work_area == nullptr && !plan->has_own_work_area;
  return lacks_work_area || (type && type != plan->layout.type) ? bad_arguments : nullptr;
}

}  // namespace

void add_plan(const NextFunction& next, cufftHandle handle) noexcept try {
  if (next.refusal != nullptr) return;
  const std::scoped_lock lock(mutex);
  if (plans == nullptr) plans = new Plans;
  (*plans)[handle] = {};
} catch (const std::bad_alloc&) {
  return;  // An unknown plan stays with cuFFT.
}

void forget_plan(const NextFunction& next, cufftHandle handle) {
  const std::scoped_lock lock(mutex);
  if (next.refusal == nullptr && plans != nullptr) plans->erase(handle);
}

void change_plan(const NextFunction& next, cufftHandle handle,
                 const std::function<void(CufftPlan&)>& change) {
  const std::scoped_lock lock(mutex);
  if (CufftPlan* const plan = next.refusal == nullptr ? find_plan(handle) : nullptr) change(*plan);
}

void set_layout(const NextFunction& next, cufftHandle handle, const CufftLayout& layout) {
  std::size_t bytes = 0;
  if (next.refusal != nullptr ||
      reinterpret_cast<decltype(&cufftGetSize)>(next.getters[0])(handle, &bytes) != CUFFT_SUCCESS)
    return;
  change_plan(next, handle, [&](CufftPlan& plan) {
    plan.layout = layout;
    plan.has_own_work_area = plan.allocates_work_area;
    // One that was lent before this may be of any size.
    plan.work_area = nullptr;
    plan.work_bytes = bytes;
  });
}

Answer offer_execution(const NextFunction& next, cufftHandle handle, std::optional<cufftType> type, void* in,
                       void* out, int direction) {
  OfferedTransform call;
  call.in = in;
  call.out = out;
  call.refusal = next.refusal != nullptr ? next.refusal : read_plan(handle, type, direction, call);
  return tilefly_private_offer_transform(&next, &call);
}

}  // namespace tilefly::compat::cuda
