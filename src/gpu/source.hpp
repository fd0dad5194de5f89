// What the run-time compiler is given.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/dtype.hpp"
#include "base/error.hpp"
#include "gpu/embedded.hpp"

namespace tilefly::gpu {

struct Source {
  std::string text;
  std::vector<EmbeddedSource> headers;  ///< All that the text includes, at any depth.
  std::vector<std::string> options;
  int architecture = 0;  ///< The one that the options name.
};

/// Starts the option that names what to compile for.
inline constexpr std::string_view architecture_option = "--gpu-architecture=";

/// `architecture` is as in DeviceProperties.
Source make_source(std::string text, int architecture);

/// Changes with anything that the machine code depends on.
std::string checksum_of(const Source& source);

/// As kernels spell it, such as "float" or "Complex<double>". Not for half precision.
inline std::string_view device_type(DType type) {
  switch (type) {
    case DType::f32: return "float";
    case DType::f64: return "double";
    case DType::c64: return "Complex<float>";
    case DType::c128: return "Complex<double>";
    case DType::i32: return "int";
    case DType::i64: return "Int64";
    case DType::boolean: return "bool";
    default: fail(Status::internal, "no compiled kernel takes {}", name_of(type));
  }
}

inline std::string include_line(std::string_view path) {
  return std::string("#include \"").append(path).append("\"\n");
}

}  // namespace tilefly::gpu
