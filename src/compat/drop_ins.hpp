// The drop-ins that `tilefly exec --only` chooses among.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "base/format.hpp"
#include "base/settings.hpp"

namespace tilefly::compat {

inline constexpr std::array<std::string_view, 4> drop_in_names{"blas", "cublas", "cufft", "fftw"};

/// Holds the names of those that were left out, with commas between. It is no interface: `tilefly exec` sets
/// it.
inline constexpr const char* left_out_variable = "TILEFLY_PRIVATE_LEFT_OUT";

/// libtilefly-preload holds the drop-ins for FFTW and the BLAS together, so one that is left out is still
/// called, and passes everything on.
inline bool is_left_out(std::string_view name) {
  return format(",{},", environment_variable(left_out_variable)).find(format(",{},", name)) !=
         std::string::npos;
}

}  // namespace tilefly::compat
