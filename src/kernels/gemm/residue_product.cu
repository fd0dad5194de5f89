// The products of residues on Hopper's tensor cores; residue_layout.cuh has the idea.
#include "kernels/gemm/pipeline_wgmma.cuh"
#include "kernels/gemm/residue_format.cuh"

namespace tilefly::kernels {

TILEFLY_KERNEL(residue_multiply, ResidueArguments, WgmmaBlock<ResidueLayout>::threads, 1) {
  run_pipeline<ResidueFormat, Wgmma>(arguments, NoEpilogue<double>{});
}

}  // namespace tilefly::kernels
