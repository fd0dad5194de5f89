// The products of bf16 pieces that are built in, for tiles that other kernels hand over.
#include "kernels/gemm/bf16x6.cuh"

namespace tilefly::kernels {

#define TILEFLY_BF16X6(name, Value, parts)                                                             \
  TILEFLY_KERNEL(name, PlainArguments, Bf16x6Block(selective_bf16x6_shape(parts), parts).threads, 1) { \
    Bf16x6<Value, selective_bf16x6_shape(parts)>::run(arguments, NoEpilogue<Value>{});                 \
  }

TILEFLY_BF16X6(bf16x6_f32, float, 1)
TILEFLY_BF16X6(bf16x6_c64, Complex<float>, 2)

}  // namespace tilefly::kernels
