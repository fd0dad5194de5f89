// The products of residues on the tensor cores of any GPU from compute capability 8.0; residue_layout.cuh has
// the idea.
#include "kernels/gemm/pipeline_mma.cuh"
#include "kernels/gemm/residue_format.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

TILEFLY_KERNEL(residue_multiply, ResidueArguments, MmaSyncBlock<ResidueLayout>::threads, 1) {
  run_pipeline<ResidueFormat, MmaSync>(arguments, NoEpilogue<double>{});
}

}  // namespace tilefly::kernels
#endif
