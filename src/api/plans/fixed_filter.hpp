// A convolution's filter, from the caller's array to what a plan runs on.
#pragma once

#include <tilefly/tilefly.h>

#include <cstddef>
#include <functional>
#include <memory>

#include "api/plans/plan.hpp"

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

/// Makes the same roots, but they take the filter as the caller gives it. A fixed one is read now, for work
/// on `target` or on the CPU in its place. Each root then keeps it prepared, and ignores a run's pointer.
RootMaker binding_filter(RootMaker make_root, const Call& call, const ConvolutionProblem& problem,
                         const Target& target, const Options& options);

}  // namespace tilefly::api
