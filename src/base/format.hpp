// Text formatting. fmt's implementation is compiled once, in format.cpp, so other files stay quick to build.
#pragma once

#include <fmt/core.h>

#include <string>

namespace tilefly {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

template <class... Arguments>
std::string format(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

}  // namespace tilefly
