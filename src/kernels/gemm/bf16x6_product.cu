// The products of bf16 pieces that are built in, for tiles that other kernels hand over.
#include "kernels/gemm/bf16x6.cuh"

namespace tilefly::kernels {

#define TILEFLY_BF16X6(name, Value, along_depth)                                                         \
  TILEFLY_KERNEL(name, PlainArguments,                                                                   \
                 Bf16x6Block(selective_bf16x6_shape(parts_of<Value>, {}), parts_of<Value>).threads, 1) { \
    Bf16x6<Value, selective_bf16x6_shape(parts_of<Value>, along_depth)>::run(arguments,                  \
                                                                             NoEpilogue<Value>{});       \
  }

TILEFLY_EACH_ORIENTATION(TILEFLY_BF16X6, bf16x6_f32, float)
TILEFLY_EACH_ORIENTATION(TILEFLY_BF16X6, bf16x6_c64, Complex<float>)

}  // namespace tilefly::kernels
