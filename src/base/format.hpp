// Text formatting. fmt's implementation is compiled once, in format.cpp, so other files stay quick to build.
#pragma once

#include <fmt/core.h>

#include <string>

namespace tilefly {

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

/// fmt 9 has only the conversion, which fmt 12 deprecates.
template <class Pattern>
fmt::string_view pattern_text(const Pattern& pattern) {
#if FMT_VERSION >= 100000
  return pattern.get();
#else
  return pattern;
#endif
}

struct Format {
  template <class... Arguments>
  std::string operator()(fmt::format_string<const Arguments&...> pattern,
                         const Arguments&... arguments) const {
    return format_arguments(pattern_text(pattern), fmt::make_format_args(arguments...));
  }
};

/// An object, because a call to a function of this name with a std::string would also find std::format.
inline constexpr Format format{};

}  // namespace tilefly
