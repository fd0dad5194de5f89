// NVIDIA's libraries that the drop-ins stand in front of, and what the audit module tells of them.
#pragma once

#include <link.h>

#include <array>
#include <cstdint>
#include <string_view>

/// A drop-in has a second function for each of the vendor's, which the audit module hands to those who ask
/// the vendor's library itself.
#define TILEFLY_AUDITED(name) tilefly_private_audited_##name

namespace tilefly::compat::cuda {

inline constexpr std::string_view audited_prefix = "tilefly_private_audited_";

inline constexpr std::string_view preload_soname = "libtilefly-preload.so.1";

enum class Vendor : std::uint8_t { cufft, cublas, cublas_lt, driver };

struct VendorLibrary {
  [[nodiscard]] constexpr bool is_known_release(std::string_view soname) const {
    return soname == sonames[0] || soname == sonames[1];
  }

  std::array<std::string_view, 2> sonames;  ///< In CUDA 12 and 13.
  std::string_view drop_in;
  /// Whether a handle's settings can be read back. If not, the drop-in must see every call that sets one.
  bool has_getters;
};

/// In the order of Vendor.
inline constexpr std::array<VendorLibrary, 4> vendor_libraries{{
    {.sonames = {"libcufft.so.11", "libcufft.so.12"},
     .drop_in = "libtilefly-cufft.so.1",
     .has_getters = false},
    {.sonames = {"libcublas.so.12", "libcublas.so.13"},
     .drop_in = "libtilefly-cublas.so.1",
     .has_getters = true},
    {.sonames = {"libcublasLt.so.12", "libcublasLt.so.13"},
     .drop_in = "libtilefly-cublas.so.1",
     .has_getters = true},
    {.sonames = {"libcuda.so.1", "libcuda.so.1"}, .drop_in = preload_soname, .has_getters = true},
}};

/// For each Vendor, the one copy whose every binding reaches the drop-in, or null. The audit module writes
/// it.
using AuditedCopies = std::array<const link_map*, vendor_libraries.size()>;

/// The variable of libtilefly-preload that holds them.
inline constexpr std::string_view audited_copies_name = "tilefly_private_audited_copies";

}  // namespace tilefly::compat::cuda
