// The products of bf16 pieces that are built in, for tiles that other kernels hand over.
#include "kernels/gemm/bf16x6.cuh"

namespace tilefly::kernels {

#define TILEFLY_BF16X6(name, Value)                                                                 \
  TILEFLY_KERNEL(name, PlainArguments, block_threads(selective_bf16x6_shape(parts_of<Value>)),      \
                 selective_resident_blocks) {                                                       \
    multiply_unpacked<Bf16x6, Value, selective_bf16x6_shape(parts_of<Value>)>(arguments,            \
                                                                              NoEpilogue<Value>{}); \
  }

TILEFLY_BF16X6(bf16x6_f32, float)
TILEFLY_BF16X6(bf16x6_c64, Complex<float>)

}  // namespace tilefly::kernels
