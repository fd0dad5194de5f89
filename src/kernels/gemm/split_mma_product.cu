// The single-precision product on the tensor cores of any GPU from compute capability 8.0; split_layout.cuh
// has the idea.
#include "kernels/gemm/pipeline_mma.cuh"
#include "kernels/gemm/split_format.cuh"
#include "kernels/gemm/split_pack.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

TILEFLY_PACK(split_pack_short_f32, float, pack_short_slices, Packers::one_block)
TILEFLY_PACK(split_pack_short_c64, Complex<float>, pack_short_slices, Packers::one_block)

TILEFLY_KERNEL(split_multiply_f32, SplitArguments, MmaSyncBlock<SplitLayout>::threads, 1) {
  run_pipeline<SplitFormat<float>, MmaSync>(arguments, NoEpilogue<float>{});
}
TILEFLY_KERNEL(split_multiply_c64, SplitArguments, MmaSyncBlock<SplitLayout>::threads, 1) {
  run_pipeline<SplitFormat<Complex<float>>, MmaSync>(arguments, NoEpilogue<Complex<float>>{});
}

}  // namespace tilefly::kernels
#endif
