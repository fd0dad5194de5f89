// The host's version of kernels/gemm/ampere.cuh. A fragment is read only when it is used, and the arithmetic
// is Hopper's.
#pragma once

#include "standin/primitives_model.hpp"
#include "standin/tensor_core_model.hpp"

namespace tilefly::kernels {

using Fragment = standin::HalfMatrix;

inline Fragment load_fragment(const char* start, int depth_pitch) { return {start, depth_pitch}; }

inline void mma_sync(float* sums, Fragment a, Fragment b) {
  standin::add_tensor_product(sums, fragment_sums, a, b, thread_index() % warp_threads);
}

}  // namespace tilefly::kernels
