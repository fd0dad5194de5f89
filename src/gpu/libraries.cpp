#include "gpu/libraries.hpp"

#include <cuda.h>
#include <cufft.h>

#include <array>
#include <mutex>
#include <sstream>

#include "base/config.h"
#include "base/error.hpp"
#include "base/fork_safe.hpp"

namespace tilefly::gpu {
namespace {

struct Description {
  const char* name;
  const char* stem;
  int major;
  const char* function;  ///< One that every release has.
};

constexpr int cuda_major = CUDA_VERSION / 1000;

/// In the order of Library.
constexpr std::array<Description, 4> descriptions{{
    {.name = "driver", .stem = "libcuda", .major = 1, .function = "cuInit"},
    {.name = "NVRTC", .stem = "libnvrtc", .major = cuda_major, .function = "nvrtcVersion"},
    {.name = "cuFFT", .stem = "libcufft", .major = CUFFT_VER_MAJOR, .function = "cufftGetVersion"},
    {.name = "cuBLAS", .stem = "libcublas", .major = cuda_major, .function = "cublasGetProperty"},
}};

SharedLibrary search(Library library, const std::string& soname) {
  try {
    return SharedLibrary(soname);
  } catch (const Error& error) {
    // The driver comes with the kernel's module. One among the toolkit's files could only be a stub.
    if (library == Library::driver) throw;
    std::istringstream folders(TILEFLY_CUDA_LIBRARY_PATH);
    folders.exceptions(std::ios::badbit);  // Else a passing lack of memory would lose the library for good.
    for (std::string folder; std::getline(folders, folder, ':');) {
      if (const auto found = SharedLibrary::try_open(format("{}/{}", folder, soname))) return *found;
    }
    fail(Status::unsupported, "{}; nor is it in {}; add its folder to LD_LIBRARY_PATH", error.what(),
         TILEFLY_CUDA_LIBRARY_PATH);
  }
}

struct Outcome {
  std::once_flag tried;
  std::optional<SharedLibrary> library;
  std::string failure;
};

const Outcome& outcome_of(Library library) {
  const auto index = static_cast<std::size_t>(library);
  Outcome& outcome = immortal<std::array<Outcome, descriptions.size()>>()[index];
  std::call_once(outcome.tried, [&] {
    const Description& description = descriptions[index];
    try {
      const SharedLibrary found = search(library, format("{}.so.{}", description.stem, description.major));
      static_cast<void>(found.symbol(description.function));
      outcome.library = found;
    } catch (const Error& error) {
      outcome.failure = format("{} is not available: {}", description.name, error.what());
    }
  });
  return outcome;
}

}  // namespace

SharedLibrary open_library(Library library) {
  const Outcome& outcome = outcome_of(library);
  if (!outcome.library) throw Error(Status::unsupported, outcome.failure);
  return *outcome.library;
}

std::vector<LibraryReport> report_libraries() {
  std::vector<LibraryReport> reports;
  for (std::size_t index = 0; index < descriptions.size(); ++index) {
    const Outcome& outcome = outcome_of(static_cast<Library>(index));
    reports.push_back({.name = descriptions[index].name,
                       .path = outcome.library ? outcome.library->path() : "",
                       .failure = outcome.failure});
  }
  return reports;
}

}  // namespace tilefly::gpu
