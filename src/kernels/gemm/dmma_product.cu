// The products on double-precision tensor cores that are built in, for tiles that other kernels hand over.
#include "kernels/gemm/dmma.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

template <class Value>
constexpr UnpackedShape dmma_shape = selective_dmma_shape(parts_of<Value>);

#define TILEFLY_DMMA(name, Value)                                                                     \
  TILEFLY_KERNEL(name, PlainArguments, dmma_threads(dmma_shape<Value>), dmma_shape<Value>.resident) { \
    multiply_dmma<Value, dmma_shape<Value>>(arguments, NoEpilogue<Value>{});                          \
  }

TILEFLY_DMMA(dmma_f32, float)
TILEFLY_DMMA(dmma_f64, double)
TILEFLY_DMMA(dmma_c64, Complex<float>)
TILEFLY_DMMA(dmma_c128, Complex<double>)

}  // namespace tilefly::kernels
#endif
