// A filter with TILEFLY_FIXED, from the caller's array to what a plan keeps of it.
#pragma once

#include <tilefly/tilefly.h>

#include <cstddef>
#include <functional>
#include <memory>

#include "api/boundary/options.hpp"
#include "planner/plan.hpp"
#include "planner/solver.hpp"

namespace tilefly::api {

/// On the host or on a GPU.
using Memory = std::shared_ptr<std::byte>;

/// On the host if `device` is null.
Memory allocate_on(const gpu::Device* device, std::size_t bytes);

/// Completes work for `device`, or for the host if that is null, without waiting for the program's streams or
/// disturbing a capture.
void run_and_wait(const gpu::Device* device, const std::function<void(gpu::Stream)>& work);

/// The layout in which a fixed filter is planned: without gaps, so that moving it costs no more than its
/// values.
tilefly_array packed_view(tilefly_array filter);

/// Checks the filter, which may be anywhere, and gives its values in that layout on `device`, or on the host
/// if that is null. The copy is complete on return.
Memory packed_copy(const tilefly_array& filter, const gpu::Device* device, const Options& options);

/// What runs of `root` take in the filter's place, complete on return. `filter` is the problem's element 0.
Memory prepare_filter(const Plan& root, const Target& target, const void* filter);

}  // namespace tilefly::api
