// What the epilogue of a neural network's layer reads. It is the first of its bindings, so that one kernel
// serves every shape.
#pragma once

#include "kernels/gemm/arguments.cuh"

namespace tilefly::kernels {

enum class Activation : unsigned char { none, relu, gelu };

struct LayerArguments {
  const void* addend;  ///< It has c's layout.
  Scalar beta;         ///< The addend's factor.
  const void* bias;    ///< A value for each row.
  /// With a bias, c's offsets fit 32 bits, and leave their row as the remainder by this.
  unsigned leading;
  unsigned reciprocal;  ///< The largest unsigned, over `leading`.
};

}  // namespace tilefly::kernels
