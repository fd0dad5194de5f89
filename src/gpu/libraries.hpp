// NVIDIA's libraries, each opened on first need.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/shared_library.hpp"

namespace tilefly::gpu {

enum class Library : std::uint8_t { driver, nvrtc, cufft, cublas };

/// Opens the release that the build's headers describe, by its versioned soname: on the loader's path, then
/// in the folders that configure found. Throws unsupported with what was tried. Either outcome is remembered.
SharedLibrary open_library(Library library);

struct LibraryReport {
  std::string name;     ///< "driver", "NVRTC", "cuFFT" or "cuBLAS".
  std::string path;     ///< Empty if it cannot be used,
  std::string failure;  ///< and then this says why.
};

/// Tries to open all four, which takes about 0.2 s. Empty in a build without CUDA.
std::vector<LibraryReport> report_libraries();

/// The CUDA release that the library was built with, such as "13.0"; nothing in a build without CUDA.
std::optional<std::string> toolkit_version();

/// The newest CUDA release that the driver supports; nothing without a driver.
std::optional<std::string> driver_version();

}  // namespace tilefly::gpu
