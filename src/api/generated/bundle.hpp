// What a generated function embeds. docs/generate.md gives the format, which every later release must read.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "planner/script.hpp"

namespace tilefly::api {

struct Bundle {
  struct Code {
    Script script{};
    std::map<std::string, std::string> cubins{};  ///< As in gpu::PrecompiledKernels.

    bool operator==(const Code&) const = default;
  };

  std::string problem;
  std::map<int, Code> code{};  ///< By architecture.

  bool operator==(const Bundle&) const = default;
};

/// The length of the first line, which has the checksum of the rest and so tells bundles apart.
inline constexpr std::size_t bundle_heading_bytes = 50;

std::string write_bundle(const Bundle& bundle);

/// Throws invalid if it is damaged, and unsupported if it is of a later format.
Bundle read_bundle(std::string_view bytes);

}  // namespace tilefly::api
