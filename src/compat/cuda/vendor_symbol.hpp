// The function of NVIDIA's that a caller would have reached without a drop-in. A process may have the
// libraries of both CUDA 12 and 13, so each caller has its own.
#pragma once

#include <array>
#include <span>

#include "compat/caller_bindings.hpp"
#include "compat/cuda/vendor_libraries.hpp"

namespace tilefly::compat::cuda {

/// Why a call is passed on, in words that follow "because". Null if there is no reason.
using Refusal = const char*;

struct NextFunction {
  bool operator==(const NextFunction&) const = default;

  const char* name = nullptr;
  void* address = nullptr;         ///< Null if the process has no such function.
  std::array<void*, 4> getters{};  ///< Of the same copy. All are there unless there is a refusal.
  Refusal refusal = nullptr;       ///< For every call of this caller.
  bool is_tallied = false;         ///< A report or the log was asked for, and these calls belong in it.
  bool is_forced = false;          ///< Tilefly is to take every call that it can.
};

/// One exported name.
struct VendorSymbol {
  const char* name;
  Vendor vendor;
  std::span<const char* const> getters;
  CallerBindings<NextFunction> preloaded{};
  CallerBindings<NextFunction> audited{};
};

/// Null if there is no such copy or function. It does without dlsym, whose answer the audit module changes if
/// a tool asks on our behalf.
void* in_audited_copy(Vendor vendor, const char* name);

}  // namespace tilefly::compat::cuda

/// In libtilefly-preload. `caller` is the call's return address, and `is_audited` says that it came through
/// the function that the audit module hands out. The first call from each library searches, and the copy that
/// it finds stays loaded.
extern "C" [[gnu::visibility("default")]] const tilefly::compat::cuda::NextFunction*
tilefly_private_next_function(tilefly::compat::cuda::VendorSymbol* symbol, const void* caller,
                              bool is_audited) noexcept;
