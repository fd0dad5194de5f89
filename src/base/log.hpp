// The lines that TILEFLY_LOG asks for.
#pragma once

#include <cstdio>
#include <string>

#include "base/format.hpp"
#include "base/settings.hpp"

namespace tilefly {

/// One write a line, so that threads and processes do not mix theirs.
template <class... Arguments>
void log_line(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  if (!log_enabled()) return;
  const std::string line =
      "tilefly: " + format_arguments(pattern_text(pattern), fmt::make_format_args(arguments...)) + "\n";
  static_cast<void>(std::fputs(line.c_str(), stderr));
}

}  // namespace tilefly
