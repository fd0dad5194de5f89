// Text formatting. fmt's implementation is compiled once, in format.cpp, so other files stay quick to build.
#pragma once

#include <fmt/core.h>

#include <string>

namespace tilefly {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

struct Format {
  template <class... Arguments>
  std::string operator()(fmt::format_string<const Arguments&...> pattern,
                         const Arguments&... arguments) const {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
  }
};

/// An object, because a call to a function of this name with a std::string would also find std::format.
inline constexpr Format format{};

}  // namespace tilefly
