#include "gpu/trace.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

namespace tilefly::gpu {

TraceRange::TraceRange(const char* name) {
  // NVTX would start itself, but with plain reads and writes that race on a first call from several threads.
  [[maybe_unused]] static const bool is_started = (nvtxInitialize(nullptr), true);
  nvtxRangePushA(name);
}

TraceRange::~TraceRange() { nvtxRangePop(); }

}  // namespace tilefly::gpu
#else
namespace tilefly::gpu {

TraceRange::TraceRange(const char* /*name*/) {}
TraceRange::~TraceRange() = default;

}  // namespace tilefly::gpu
#endif
