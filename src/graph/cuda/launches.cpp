#include "graph/cuda/launches.hpp"

#include <limits>

#include "base/checked.hpp"
#include "gpu/memory.hpp"
#include "kernels/graph/scratch.cuh"

namespace tilefly::graph {

std::size_t Launches::reserve(std::size_t bytes) {
  const std::size_t offset = bytes_;
  bytes_ = checked_add(offset, round_up(bytes, workspace_alignment));
  return offset;
}

void Launches::add(const Functions& functions, const Launch& launch) {
  if (launch.blocks > std::numeric_limits<int>::max()) {
    fail(Status::unsupported, "{} would need {} blocks, which no launch holds; split the array",
         launch.function, launch.blocks);
  }
  const std::string name = format("tilefly_{}", launch.function);
  const gpu::KernelInstance instance{
      .header = format("kernels/graph/{}.cuh", launch.header),
      .text = format("{}\n{}TILEFLY_KERNEL({}, StepArguments, {}, {}) {{ {}<{}>(arguments); }}\n",
                     functions.text(), launch.definitions, name, kernels::step_threads, launch.least_blocks,
                     launch.function, launch.template_arguments),
      .name = name};
  const gpu::BlockShape block{.threads = kernels::step_threads, .shared_bytes = launch.shared_bytes};
  kernels_.push_back({.kernel = gpu::compiled_kernel(*target_.device, instance, block),
                      .binder = functions.binder(),
                      .blocks = launch.blocks});
}

Plan Launches::plan(std::string solver, std::string variant) const {
  const auto run_all = [all = kernels_, cleared_bytes = cleared_bytes_](const Run& run) {
    if (cleared_bytes > 0) gpu::fill_bytes(run.workspace, 0, cleared_bytes, run.stream);
    for (const Compiled& next : all) {
      kernels::StepArguments arguments{.scratch = reinterpret_cast<char*>(run.workspace), .bindings = {}};
      next.binder(run, arguments.bindings);
      next.kernel.launch(next.blocks, arguments, run.stream);
    }
  };
  return {
      .run = run_all, .workspace_bytes = bytes_, .solver = std::move(solver), .variant = std::move(variant)};
}

std::string_view device_combine(Combine combine) {
  switch (combine) {
    case Combine::sum: return "Sum";
    case Combine::product: return "Product";
    case Combine::minimum: return "Minimum";
    case Combine::maximum: return "Maximum";
    case Combine::argmin: return "FirstMinimum";
    case Combine::argmax: return "FirstMaximum";
    case Combine::last: break;
  }
  fail(Status::internal, "only a scatter keeps the last of its values");
}

}  // namespace tilefly::graph
