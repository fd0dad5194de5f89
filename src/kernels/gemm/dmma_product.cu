// The products on double-precision tensor cores that are built in, for tiles that other kernels hand over.
#include "kernels/gemm/dmma.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

#define TILEFLY_DMMA(name, Value)                                                                          \
  TILEFLY_KERNEL(name, PlainArguments, block_threads(selective_dmma_shape(parts_of<Value>)),               \
                 selective_resident_blocks) {                                                              \
    multiply_unpacked<Dmma, Value, selective_dmma_shape(parts_of<Value>)>(arguments, NoEpilogue<Value>{}); \
  }

TILEFLY_DMMA(dmma_f32, float)
TILEFLY_DMMA(dmma_f64, double)
TILEFLY_DMMA(dmma_c64, Complex<float>)
TILEFLY_DMMA(dmma_c128, Complex<double>)

}  // namespace tilefly::kernels
#endif
