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

/// How a call has reached the drop-in: by a reference with the version that its function has in a release of
/// CUDA, by one without, or through the function that the audit module hands out. The first two are in
/// the order of VendorLibrary::sonames.
enum class Entry : std::uint8_t { cuda_12, cuda_13, unversioned, audited };

/// One exported name.
struct VendorSymbol {
  const char* name;
  Vendor vendor;
  std::span<const char* const> getters;
  std::array<CallerBindings<NextFunction>, 4> bindings{};  ///< For each Entry.
};

/// Null if there is no such copy or function. It does without dlsym, whose answer the audit module changes if
/// a tool asks on our behalf.
void* in_audited_copy(Vendor vendor, const char* name);

/// A refusal for all transforms, once a plan could have changed unseen.
Refusal check_cufft_bindings();

}  // namespace tilefly::compat::cuda

/// In libtilefly-preload. `caller` is the call's return address. The first call from each library searches,
/// and the copy that it finds stays loaded.
extern "C" [[gnu::visibility("default")]] const tilefly::compat::cuda::NextFunction*
tilefly_private_next_function(tilefly::compat::cuda::VendorSymbol* symbol, const void* caller,
                              tilefly::compat::cuda::Entry entry) noexcept;
