// Batches with tables of pointers, as cuBLAS takes them: three dense tables, whose entries are all aligned.
#pragma once

#include <cstddef>

#include "solvers/gemm/plain_kernels.hpp"

namespace tilefly {

/// The same members, with a dense table for each of a, b and c.
GemmProblem with_dense_tables(GemmProblem problem);

/// Whether the arrays that are no tables keep their members aligned, if the first is.
bool has_aligned_strides(const BlasProduct& product);

/// For the dense tables, and for what misaligned members point at.
std::size_t table_workspace_bytes(const BlasProduct& product);

/// The GPU writes the dense tables, and `multiply` gets them with the rest of the workspace. In them a
/// misaligned member points at scratch memory; the plain kernel computes it afterwards.
ProductLaunch through_dense_tables(const gpu::Device& device, const BlasProduct& product,
                                   ProductLaunch multiply);

}  // namespace tilefly
