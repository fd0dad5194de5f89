// The single-precision product on Hopper's tensor cores; split_format.cuh has the idea.
#include "kernels/gemm/split_multiply.cuh"
#include "kernels/gemm/split_pack.cuh"

namespace tilefly::kernels {

/// A multiprocessor's blocks together hold this many slices a thread, which is half of its registers.
inline constexpr int pack_resident_slices = 16;

#define TILEFLY_PACK(name, Value, held)                                               \
  TILEFLY_KERNEL(name, SplitArguments, pack_threads, pack_resident_slices / (held)) { \
    pack_operands<Value, held>(arguments);                                            \
  }

TILEFLY_PACK(split_pack_short_f32, float, pack_short_slices)
TILEFLY_PACK(split_pack_short_c64, Complex<float>, pack_short_slices)
TILEFLY_PACK(split_pack_long_f32, float, pack_long_slices)
TILEFLY_PACK(split_pack_long_c64, Complex<float>, pack_long_slices)

TILEFLY_KERNEL(split_multiply_f32, SplitArguments, split_threads, 1) { multiply_packed<float>(arguments); }
TILEFLY_KERNEL(split_multiply_c64, SplitArguments, split_threads, 1) {
  multiply_packed<Complex<float>>(arguments);
}

}  // namespace tilefly::kernels
