// What libtilefly-preload has besides the two drop-ins and its own copy of Tilefly.
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <string>

#include "base/shared_library.hpp"
#include "compat/loaded_objects.hpp"
#include "compat/placement.hpp"
#include "compat/tally.hpp"
#include "compat/tally_sheet.hpp"
#include "gpu/device.hpp"
#include "solvers/gemm/system_blas.hpp"

namespace tilefly::compat {
namespace {

/// The driver or the runtime. It searches only when more libraries have been loaded.
bool has_library_of_cuda() {
  constinit static std::atomic<bool> is_found = false;
  constinit static std::atomic<std::uint64_t> searched_loads = 0;
  const std::uint64_t loads = loader_counts().loads;
  if (loads == searched_loads) return is_found;
  is_found = std::ranges::any_of(loaded_libraries(), [](const std::string& path) {
    const std::string file = path.substr(path.rfind('/') + 1);
    return file.starts_with("libcuda.so") || file.starts_with("libcudart");
  });
  searched_loads = loads;
  return is_found;
}

/// So a report can tell a program that made no call from one that it could not see into.
[[gnu::constructor]] void sign_tally_sheet() {
  if (!environment_variable(tally_variable).empty()) tally_sheet();
}

bool program_has_started_cuda() {
  if (!gpu::driver_is_loaded()) return false;
  static auto* const get_context = SharedLibrary("libcuda.so.1").function<int(void**)>("cuCtxGetCurrent");
  void* context = nullptr;
  return get_context(&context) == 0;  // It succeeds even without a context, but only after cuInit.
}

}  // namespace

/// A program that has loaded CUDA means to use it, and may first set CUDA_VISIBLE_DEVICES or fork its
/// workers. Neither works once CUDA has started.
bool start_is_left_to_program() try {
  return !gpu::is_started() && has_library_of_cuda() && !program_has_started_cuda();
} catch (const std::exception&) {
  return true;
}

}  // namespace tilefly::compat

/// Our BLAS, and the Fortran library that it needs, would take sonames that the program may want later.
bool tilefly::has_system_blas() { return false; }

/// A module with another BLAS may be loaded where this one was, so what is known of callers must be renewed.
extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  const int status = reinterpret_cast<decltype(dlclose)*>(dlsym(RTLD_NEXT, "dlclose"))(handle);
  tilefly::compat::noted_unloads = tilefly::compat::loader_counts().unloads;
  return status;
}
