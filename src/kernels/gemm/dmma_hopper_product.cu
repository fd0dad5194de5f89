// The plain way of `residue`.
#include "kernels/gemm/dmma_hopper.cuh"

namespace tilefly::kernels {

#define TILEFLY_DMMA(name, Value, along_depth)                                                            \
  TILEFLY_KERNEL(name, PlainArguments, hopper_dmma_threads, 1) {                                          \
    multiply_dmma_on_hopper<Value, hopper_dmma_shape(parts_of<Value>, along_depth)>(arguments,            \
                                                                                    NoEpilogue<Value>{}); \
  }

TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_hopper_f64, double)
TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_hopper_c64, Complex<float>)
TILEFLY_EACH_ORIENTATION(TILEFLY_DMMA, dmma_hopper_c128, Complex<double>)

template <class Value, Orientations AlongDepth>
constexpr UnpackedShape tail_shape = tail_dmma_shape(sizeof(Value), parts_of<Value>, AlongDepth);

#define TILEFLY_TAIL(name, Value, along_depth) \
  TILEFLY_DMMA_KERNEL(name, Value, (tail_shape<Value, along_depth>))

TILEFLY_EACH_ORIENTATION(TILEFLY_TAIL, dmma_tail_f64, double)
TILEFLY_EACH_ORIENTATION(TILEFLY_TAIL, dmma_tail_c64, Complex<float>)
TILEFLY_EACH_ORIENTATION(TILEFLY_TAIL, dmma_tail_c128, Complex<double>)

}  // namespace tilefly::kernels
