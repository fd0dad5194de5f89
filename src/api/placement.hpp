// The automatic back end's choice between the CPU and a GPU, for host arrays. It must be made without
// starting CUDA or planning, so its model of the costs is a closed form.
#pragma once

#include "api/boundary/options.hpp"
#include "base/error.hpp"
#include "problem/host_work.hpp"

namespace tilefly::api {

/// What one run would take on a GPU that is set up, with the link. A null device is one that has not been
/// looked at yet, and is taken to be an H100.
double gpu_seconds(const HostWork& work, const Options& options, const gpu::Device* device);

/// What that saves, in seconds; negative if the CPU is faster, or nearly as fast.
double saving_on_gpu(const HostWork& work, const Options& options, const gpu::Device* device);

/// PlacementReason::gpu_is_faster, with the options' GPU open, or why the work stays on the CPU. The saving
/// of `runs` runs counts toward the cost of setting up the GPU: see SetupBudget.
PlacementReason choose_backend(const HostWork& work, const Options& options, int runs);

/// Whether the CPU could do what a GPU failed at with this error. If so, later work keeps off the GPU: for
/// good after a fault, and otherwise until its savings would repay another set-up.
bool note_gpu_failure(const Error& error);

/// Whether a failure keeps work off the GPU for good.
bool gpu_is_given_up();

}  // namespace tilefly::api
