// NVIDIA's libraries that the drop-ins stand in front of, and what the audit module tells of them.
#pragma once

#include <link.h>

#include <array>
#include <cstdint>
#include <string_view>

/// A drop-in has a second function for each of the vendor's, which the audit module hands to those who ask
/// the vendor's library itself.
#define TILEFLY_AUDITED(name) tilefly_private_audited_##name

// These are the versions of their symbols too, which must be literals.
// NOLINTBEGIN(readability-identifier-naming)
#define TILEFLY_SONAME_12_cufft "libcufft.so.11"
#define TILEFLY_SONAME_13_cufft "libcufft.so.12"
#define TILEFLY_SONAME_12_cublas "libcublas.so.12"
#define TILEFLY_SONAME_13_cublas "libcublas.so.13"
#define TILEFLY_SONAME_12_cublas_lt "libcublasLt.so.12"
#define TILEFLY_SONAME_13_cublas_lt "libcublasLt.so.13"
// NOLINTEND(readability-identifier-naming)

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
    {.sonames = {TILEFLY_SONAME_12_cufft, TILEFLY_SONAME_13_cufft},
     .drop_in = "libtilefly-cufft.so.1",
     .has_getters = false},
    {.sonames = {TILEFLY_SONAME_12_cublas, TILEFLY_SONAME_13_cublas},
     .drop_in = "libtilefly-cublas.so.1",
     .has_getters = true},
    {.sonames = {TILEFLY_SONAME_12_cublas_lt, TILEFLY_SONAME_13_cublas_lt},
     .drop_in = "libtilefly-cublas.so.1",
     .has_getters = true},
    {.sonames = {"libcuda.so.1", "libcuda.so.1"}, .drop_in = preload_soname, .has_getters = true},
}};

/// What the audit module writes.
struct AuditNotes {
  /// For each Vendor, the one copy whose bindings it sees, or null.
  std::array<const link_map*, vendor_libraries.size()> copies{};
  /// Some module binds to cuFFT past the drop-in, as with RTLD_DEEPBIND. The loader tells nobody when such a
  /// module takes a setter's address.
  bool is_cufft_bypassed = false;
};

/// The variable of libtilefly-preload that holds them.
inline constexpr std::string_view audit_notes_name = "tilefly_private_audited_notes";

}  // namespace tilefly::compat::cuda
