// Converts, pads or crops an operand without NVRTC.
#include "kernels/common/primitives.cuh"
#include "kernels/copy/operand_shape.cuh"

namespace tilefly::kernels {

template <class Value>
TILEFLY_DEVICE_INLINE void copy_operand(const OperandCopy& copy) {
  const Int64 index = Int64{block_index()} * operand_copy_threads + thread_index();
  if (index >= copy.count) return;
  // A division in 64 bits takes longer than memory does for an element.
  const bool is_short = copy.count < Int64{1} << 32;
  const StoredPlace place =
      is_short ? find_stored(copy.shape, static_cast<unsigned>(index)) : find_stored(copy.shape, index);
  copy_operand_element<Value>(copy, index, place, [](Value value, Int64) { return value; });
}

#define TILEFLY_OPERAND_COPY(type, Value)                                     \
  TILEFLY_KERNEL(copy_operand_##type, OperandCopy, operand_copy_threads, 1) { \
    copy_operand<Value>(arguments);                                           \
  }

TILEFLY_OPERAND_COPY(f32, float)
TILEFLY_OPERAND_COPY(f64, double)
TILEFLY_OPERAND_COPY(c64, Complex<float>)
TILEFLY_OPERAND_COPY(c128, Complex<double>)

}  // namespace tilefly::kernels
