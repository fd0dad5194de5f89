// The single-precision product on Hopper's tensor cores; split_layout.cuh has the idea.
#include "kernels/gemm/pipeline_wgmma.cuh"
#include "kernels/gemm/split_format.cuh"
#include "kernels/gemm/split_pack.cuh"

namespace tilefly::kernels {

TILEFLY_PACK(split_pack_short_f32, float, pack_short_slices, Packers::cluster)
TILEFLY_PACK(split_pack_short_c64, Complex<float>, pack_short_slices, Packers::cluster)
TILEFLY_PACK(split_pack_long_f32, float, pack_long_slices, Packers::cluster)
TILEFLY_PACK(split_pack_long_c64, Complex<float>, pack_long_slices, Packers::cluster)

TILEFLY_KERNEL(split_multiply_f32, SplitArguments, WgmmaBlock<SplitLayout>::threads, 1) {
  run_pipeline<SplitFormat<float>, Wgmma>(arguments, NoEpilogue<float>{});
}
TILEFLY_KERNEL(split_multiply_c64, SplitArguments, WgmmaBlock<SplitLayout>::threads, 1) {
  run_pipeline<SplitFormat<Complex<float>>, Wgmma>(arguments, NoEpilogue<Complex<float>>{});
}

}  // namespace tilefly::kernels
