// How the host describes a batch to the kernel that lists its matrices for cuBLAS.
#pragma once

#include "kernels/gemm/plain_shape.cuh"

namespace tilefly::kernels {

inline constexpr int pointer_array_threads = 256;

struct PointerArrayArguments {
  PlainArguments whole;  ///< But the batch strides of an array that is no table count bytes.
  // What the addresses of a member's matrices must be multiples of: powers of two.
  unsigned a_alignment;
  unsigned b_alignment;
  unsigned c_alignment;

  const void** pointers;    ///< Gets one for each member's a, then for each b, and then for each c.
  unsigned* is_misaligned;  ///< Gets a flag for each member.
  const void* scratch;      ///< Takes the place of all three matrices of a misaligned member.
};

}  // namespace tilefly::kernels
