// The way out for the tiles of a product that `split` or `residue` cannot get right.
#pragma once

#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gemm/unpacked/design.hpp"

namespace tilefly {

/// Every method is right on any values. The tiles of bf16x6 and dmma divide 128 by 128 real or 64 by 64
/// complex outputs, and so do those of plain arithmetic, which single precision gets where dmma would be
/// slower. k is under 2^30. dmma_hopper takes only selections of whole members.
SelectedLaunch plain_way_launch(const gpu::Device& device, const GemmProblem& problem,
                                unpacked::Method method);

/// A part's members as that launch takes them.
kernels::PlainArguments selected(const kernels::Product& product, const kernels::Batch& batch,
                                 kernels::Selection selection);

}  // namespace tilefly
