// The order in which a box's axes are transformed, and which of them share a pass.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "solvers/convolution/fused/cuts.hpp"

namespace tilefly::fused {

/// An axis of the box, or one factor of a long axis.
struct Part {
  std::size_t axis = 0;
  std::int64_t length = 1;
  std::int64_t weight = 1;  ///< In the axis's index: the product of its later factors.
  std::int64_t done = 1;    ///< The product of its earlier factors.
};

/// Each group is a forward pass and an inverse one, but for the last, which does both.
struct Scheme {
  Cuts cuts;
  std::vector<Part> parts{};
  std::vector<std::size_t> group_ends{};
};

/// Those in the fewest passes that have a chance, and in the next fewest.
std::vector<Scheme> schemes_of(const Cuts& cuts, DType type, const gpu::DeviceProperties& device);

/// Such as "y64 x128, hops 50x112" or "x256 | x256". The fastest axis is x.
std::string describe(const Scheme& scheme);

}  // namespace tilefly::fused
