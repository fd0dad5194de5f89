// The moduli of the residue product, and the constants that its kernels derive from them.
#pragma once

#include "base/dtype.hpp"
#include "kernels/gemm/residue_layout.cuh"

namespace tilefly::residue {

/// With fewer terms, the usual bound has no room for the rounding to integers.
inline constexpr std::int64_t least_depth = 128;

/// Each kernel's arguments, with only those constants filled in.
struct Constants {
  kernels::ResiduePackArguments pack;
  kernels::RebuildArguments rebuild;
};

/// For f64, c64 or c128.
const Constants& constants_for(DType type);

// How many planes dense data takes, and how many any may.
int usual_planes(DType type);
int most_planes(DType type);

}  // namespace tilefly::residue
