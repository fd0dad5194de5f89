// The single-precision product on Hopper's tensor cores; split_format.cuh has the idea.
#include "kernels/gemm/split_multiply.cuh"
#include "kernels/gemm/split_pack.cuh"

namespace tilefly::kernels {

TILEFLY_PACK(split_pack_short_f32, float, pack_short_slices, Packers::cluster)
TILEFLY_PACK(split_pack_short_c64, Complex<float>, pack_short_slices, Packers::cluster)
TILEFLY_PACK(split_pack_long_f32, float, pack_long_slices, Packers::cluster)
TILEFLY_PACK(split_pack_long_c64, Complex<float>, pack_long_slices, Packers::cluster)

TILEFLY_KERNEL(split_multiply_f32, SplitArguments, split_threads, 1) { multiply_packed<float>(arguments); }
TILEFLY_KERNEL(split_multiply_c64, SplitArguments, split_threads, 1) {
  multiply_packed<Complex<float>>(arguments);
}

}  // namespace tilefly::kernels
