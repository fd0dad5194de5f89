// The way out for the tiles of a product that `split` or `residue` cannot get right.
#pragma once

#include "solvers/gemm/plain_kernels.hpp"

namespace tilefly {

/// Any kernel is right on any values, but bf16x6 is slow on infinities.
enum class Inputs : bool { any, mostly_finite };

/// The quickest of our kernels for such inputs. Its tiles divide 128 by 128 real or 64 by 64 complex
/// outputs. k is from 32 to 2^30.
SelectedLaunch plain_way_launch(const gpu::Device& device, const GemmProblem& problem, Inputs inputs);

/// A part's members as that launch takes them.
kernels::PlainArguments selected(const kernels::Product& product, const kernels::Batch& batch,
                                 kernels::Selection selection);

}  // namespace tilefly
