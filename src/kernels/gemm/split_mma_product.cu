// The single-precision product on the tensor cores of any GPU from compute capability 8.0; split_format.cuh
// has the idea.
#include "kernels/gemm/split_mma_multiply.cuh"
#include "kernels/gemm/split_pack.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

TILEFLY_PACK(split_pack_short_f32, float, pack_short_slices, Packers::one_block)
TILEFLY_PACK(split_pack_short_c64, Complex<float>, pack_short_slices, Packers::one_block)

TILEFLY_KERNEL(split_multiply_f32, SplitArguments, mma_threads, 1) {
  multiply_packed_by_warps<float>(arguments);
}
TILEFLY_KERNEL(split_multiply_c64, SplitArguments, mma_threads, 1) {
  multiply_packed_by_warps<Complex<float>>(arguments);
}

}  // namespace tilefly::kernels
#endif
