// The residue product's kernels before and after the tensor cores'; residue_layout.cuh has the idea.
#include "kernels/gemm/residue_pack.cuh"
#include "kernels/gemm/residue_rebuild.cuh"

#if __CUDA_ARCH__ >= 800
namespace tilefly::kernels {

#define TILEFLY_RESIDUE_STEPS(type, Value)                                                                 \
  TILEFLY_KERNEL(residue_summarize_##type, ResidueArguments, summary_threads, 2) {                         \
    summarize_lines<Value>(arguments);                                                                     \
  }                                                                                                        \
  TILEFLY_KERNEL(residue_decide_##type, ResidueArguments, decide_threads, 1) { decide<Value>(arguments); } \
  TILEFLY_KERNEL(residue_sample_##type, ResidueArguments, sample_threads, 1) {                             \
    sample_cosine<Value>(arguments);                                                                       \
  }                                                                                                        \
  TILEFLY_KERNEL(residue_pack_##type, ResiduePackArguments, residue_pack_threads, 4 / parts_of<Value>) {   \
    pack_residues<Value>(arguments);                                                                       \
  }                                                                                                        \
  TILEFLY_KERNEL(residue_rebuild_##type, RebuildArguments, rebuild_threads,                                \
                 rebuild_blocks(parts_of<Value>)) {                                                        \
    rebuild_outputs<Value>(arguments, NoEpilogue<Value>{});                                                \
  }

TILEFLY_RESIDUE_STEPS(f64, double)
TILEFLY_RESIDUE_STEPS(c64, Complex<float>)
TILEFLY_RESIDUE_STEPS(c128, Complex<double>)

}  // namespace tilefly::kernels
#endif
