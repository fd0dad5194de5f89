// A BLAS may have its names changed, so that it can share a process with another.
#pragma once

#include <string>
#include <string_view>

#include "base/format.hpp"

namespace tilefly::blas {

/// That of PyPI's NumPy has "scipy_" and "64_", and SciPy's only the prefix. NumPy before 2.0 and Julia have
/// only the suffix.
struct Spelling {
  /// Of an exported name.
  static constexpr Spelling of(std::string_view name) {
    return {.prefix = name.starts_with("scipy_") ? "scipy_" : "",
            .suffix = name.ends_with("64_") ? "64_" : ""};
  }

  [[nodiscard]] std::string operator()(std::string_view usual_name) const {
    return format("{}{}{}", prefix, usual_name, suffix);
  }

  std::string_view prefix;
  std::string_view suffix;
};

}  // namespace tilefly::blas
