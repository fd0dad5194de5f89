// The arguments of a graph's reductions, scans and scatters. Offsets into the scratch memory are constants.
#pragma once

#include "kernels/graph/bindings.cuh"

namespace tilefly::kernels {

/// Of each block of a reduction, a scan or a scatter.
inline constexpr int step_threads = 256;
inline constexpr int warp_lanes = 32;

struct StepArguments {
  char* scratch;
  Bindings bindings;
};

template <class Value>
TILEFLY_INLINE Value* scratch_at(const StepArguments& arguments, Uint64 offset) {
  return reinterpret_cast<Value*>(arguments.scratch + offset);
}

}  // namespace tilefly::kernels
