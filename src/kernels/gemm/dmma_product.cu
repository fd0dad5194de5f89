// The products on double-precision tensor cores that are built in, for tiles that other kernels hand over.
#include "kernels/gemm/dmma.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

template <class Value, Orientations AlongDepth>
constexpr UnpackedShape dmma_shape = selective_dmma_shape(sizeof(Value), parts_of<Value>, AlongDepth);

#define TILEFLY_DMMA(name, Value, along_depth) \
  TILEFLY_DMMA_KERNEL(name, Value, (dmma_shape<Value, along_depth>))

TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_f32, float)
TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_f64, double)
TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_c64, Complex<float>)
TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_c128, Complex<double>)

}  // namespace tilefly::kernels
#endif
