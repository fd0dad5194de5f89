#include "faults/attempt.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "api/plans/cache.hpp"
#include "base/error.hpp"
#include "gpu/kernel.hpp"
#include "gpu/kernel_cache.hpp"
#include "solvers/host/copy_channel.hpp"

namespace tilefly::test {
namespace {

bool suits_the_fault(tilefly_status status) {
  const std::string_view function = struck_function();
  if (function.empty()) return false;
  if (status == TILEFLY_NO_GPU) return has_failed_to_start() || may_have_failed_to_list_gpus();
  if (fault_kind() != Fault::Kind::driver) return status == TILEFLY_NO_MEMORY;
  return status == TILEFLY_DEVICE_ERROR || (status == TILEFLY_UNSUPPORTED && function.starts_with("nvrtc"));
}

bool succeeds(const Step& step) {
  // A known last error, which the call must replace.
  tilefly_export_wisdom(nullptr);
  const std::string before = tilefly_last_error();
  resume_fault();
  const tilefly_status status = step();
  pause_fault();
  const standin::Census held = census();
  if (held.pushed_contexts != 0 || held.has_relaxed_capture_mode)
    fail(Status::internal, "the thread's context or capture mode was left changed");
  if (status == TILEFLY_OK) return true;
  if (!suits_the_fault(status) || tilefly_last_error() == before)
    fail(Status::internal, "the call gave status {} and \"{}\"", status, tilefly_last_error());
  return false;
}

}  // namespace

void call_under_fault(const Step& step) {
  if (!struck_function().empty() || !succeeds(step)) call_once(step);
}

void call_until_failure(const Step& step) {
  if (!succeeds(step)) fail(Status::device_error, "{}", gave_up);
}

void fail_each_call(Fault::Kind kind, bool lasts, const std::function<std::string(const Fault&)>& attempt) {
  for (Fault fault{.kind = kind, .lasts = lasts};; ++fault.index) {
    const std::string wrong = attempt(fault);
    if (wrong == never_struck && fault.index > 0) return;
    ASSERT_EQ(wrong, "") << "after " << fault;
  }
}

bool has_failed_to_start() {
  return struck_function() == "cuInit" || struck_function() == "cuDriverGetVersion";
}

bool may_have_failed_to_list_gpus() {
  return struck_function().starts_with("cuDeviceGet") || struck_function().starts_with("cuDeviceTotalMem");
}

bool release_may_have_been_refused() {
  return struck_function() == "cuCtxGetId" || struck_function() == "cuCtxPushCurrent_v2";
}

std::string forget_and_find_leak(const standin::Census& before, int threads) {
  tilefly_forget_wisdom();
  gpu::forget_loaded_kernels();
  gpu::clear_cached_kernels();
  const standin::Census held = census();
  const auto channels = static_cast<long>(staging::pinned_bytes() / staging::channel_bytes);
  const long strays = held.device_buffers + (held.events - before.events) + (held.modules - before.modules) +
                      std::max(held.pools - 1, 0L) + std::max(held.streams - channels, 0L) +
                      std::max(held.pinned_buffers - channels, 0L);
  if (strays <= (release_may_have_been_refused() ? 1 : 0) && channels <= threads + 1) return "";
  return format(
      "left over: {} device buffers, {} events, {} modules, {} pools, and {} streams and {} pinned "
      "buffers for {} channels",
      held.device_buffers, held.events, held.modules, held.pools, held.streams, held.pinned_buffers,
      channels);
}

}  // namespace tilefly::test
