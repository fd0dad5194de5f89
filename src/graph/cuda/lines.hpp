// A node as lines along the axes that are reduced or scanned: the host's side of kernels/graph/lines.cuh.
#pragma once

#include <bit>
#include <string>

#include "graph/source/functions.hpp"

namespace tilefly::graph {

struct Lines {
  std::int64_t count = 1;
  std::int64_t inner = 1;  ///< How many lie side by side: a step across them is shorter than one along them.
  std::int64_t length = 1;
  std::int64_t largest_array = 1;  ///< In elements. It sets the type of all indices.
};

struct NodeLines {
  Lines lines;
  Digits digits;  ///< {line, index along it}, each in the order of memory.
};

NodeLines lines_of(const Fusion& fusion, NodeId id, std::uint32_t axes);

/// The arguments of kernels::LineLayout.
struct LineLayout {
  Lines lines;
  int columns = 1;
  int rows = 1;

  /// How many sets of lines there are, each as many as a block takes at once.
  [[nodiscard]] std::int64_t sets() const;

  /// Defines `Tiling` as this layout with more `constants`.
  [[nodiscard]] std::string definition(std::string_view constants) const;
};

/// How many neighbouring threads should take neighbouring lines: a power of two up to `most`.
int columns_for(const Lines& lines, DType type, int most);

/// The least power of two from `wanted` up, but no more than `most`, which is one too.
inline int power_of_two(std::int64_t wanted, int most) {
  return wanted >= most ? most : static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(wanted)));
}

}  // namespace tilefly::graph
