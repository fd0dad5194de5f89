// What the program has told cuFFT about each plan. The handle and the plan stay cuFFT's own, so any execution
// can still go there.
#pragma once

#include <functional>

#include "compat/cuda/cufft_layout.hpp"

namespace tilefly::compat::cuda {

struct CufftPlan {
  CufftLayout layout{};
  Refusal refusal = nullptr;
  cudaStream_t stream = nullptr;
  bool allocates_work_area = true;  ///< It counts when the plan is made.
  bool has_own_work_area = false;
  void* work_area = nullptr;
  std::size_t work_bytes = 0;
};

/// Among NextFunction::getters.
inline constexpr std::array cufft_getters{"cufftGetSize"};

// These do nothing for a caller whose calls are all refused, since its handles may be another copy's.

void add_plan(const NextFunction& next, cufftHandle handle) noexcept;
void forget_plan(const NextFunction& next, cufftHandle handle);
void change_plan(const NextFunction& next, cufftHandle handle, const std::function<void(CufftPlan&)>& change);

/// For when cuFFT has made the plan.
void set_layout(const NextFunction& next, cufftHandle handle, const CufftLayout& layout);

/// `type` is that of the function which was called, unless that takes any.
Answer offer_execution(const NextFunction& next, cufftHandle handle, std::optional<cufftType> type, void* in,
                       void* out, int direction);

}  // namespace tilefly::compat::cuda
