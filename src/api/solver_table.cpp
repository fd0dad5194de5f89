#include "api/solver_table.hpp"

#include <array>

// One row a solver: the name of the constant that its file defines. A tie between estimates goes to the
// earlier row.
// clang-format off
#define TILEFLY_SOLVERS(ROW) \
  /* Copies and host data */ \
  ROW(cpu_copy_solver) \
  ROW(gpu_copy_solver) \
  ROW(cpu_no_axes_solver) \
  ROW(gpu_no_axes_solver) \
  ROW(cpu_buffered_solver) \
  ROW(gpu_buffered_solver) \
  ROW(gpu_loop_solver) \
  ROW(staging_solver) \
  ROW(staged_buffered_solver) \
  ROW(staged_by_axes_solver) \
  ROW(staged_four_step_solver) \
  ROW(staged_via_complex_solver) \
  ROW(staged_bluestein_solver) \
  ROW(staged_unwrapped_solver) \
  \
  /* Transforms on the CPU */ \
  ROW(cpu_fft_solver) \
  ROW(cpu_blocks_solver) \
  ROW(cpu_pruned_solver) \
  \
  /* Transforms on our kernels */ \
  ROW(built_in_pass_solver) \
  ROW(one_pass_solver) \
  ROW(through_l2_solver) \
  ROW(cluster_solver) \
  ROW(launches_solver) \
  \
  /* Convolutions and short-time transforms on our kernels */ \
  ROW(direct_solver) \
  ROW(overlap_save_solver) \
  ROW(whole_array_solver) \
  ROW(frames_solver) \
  ROW(added_frames_solver) \
  ROW(round_trip_solver) \
  \
  /* Transforms on cuFFT, and through other transforms */ \
  ROW(cufft_solver) \
  ROW(repack_solver) \
  ROW(gpu_pruned_solver) \
  ROW(by_axes_solver) \
  ROW(via_complex_solver) \
  ROW(bluestein_solver) \
  \
  /* Convolutions and short-time transforms in steps, after the fused ones, whose times spare them a search */ \
  ROW(cpu_sums_solver) \
  ROW(gpu_sums_solver) \
  ROW(cpu_segments_solver) \
  ROW(gpu_segments_solver) \
  ROW(cpu_swapped_solver) \
  ROW(gpu_swapped_solver) \
  ROW(staged_swapped_solver) \
  ROW(cpu_gathered_frames_solver) \
  ROW(gpu_gathered_frames_solver) \
  ROW(cpu_overlap_add_solver) \
  ROW(gpu_overlap_add_solver) \
  \
  /* Products */ \
  ROW(cpu_plain_product_solver) \
  ROW(cpu_tiny_product_solver) \
  ROW(blas_solver) \
  ROW(repacked_blas_solver) \
  ROW(cublas_solver) \
  ROW(split_product_solver) \
  ROW(split_mma_product_solver) \
  ROW(residue_product_solver) \
  ROW(residue_mma_product_solver) \
  ROW(fitted_product_solver) \
  ROW(bf16x6_product_solver) \
  ROW(dmma_product_solver) \
  ROW(repacked_product_solver) \
  ROW(plain_product_solver) \
  \
  /* Functions, storage and boxes as steps of their own, after the solvers that fuse them */ \
  ROW(cpu_two_transforms_solver) \
  ROW(gpu_two_transforms_solver) \
  ROW(staged_two_transforms_solver) \
  ROW(cpu_separate_operands_solver) \
  ROW(gpu_separate_operands_solver) \
  ROW(staged_separate_operands_solver)

// clang-format on

namespace tilefly {

#define TILEFLY_DECLARE(solver) extern const Solver solver;
TILEFLY_SOLVERS(TILEFLY_DECLARE)

std::span<const Solver* const> solver_table() {
#define TILEFLY_ADDRESS(solver) &(solver),
  static constexpr auto table = std::to_array<const Solver*>({TILEFLY_SOLVERS(TILEFLY_ADDRESS)});
  return table;
}

}  // namespace tilefly
