// The tiling of one stage of a reduction. Segments use it too, for their summaries.
#pragma once

#include "graph/cuda/launches.hpp"
#include "graph/cuda/lines.hpp"

namespace tilefly::graph {

/// See reduce_lines.
struct ReduceTiling {
  LineLayout layout;
  int items = 1;
  int batches = 1;
  int repeats = 1;

  /// How many blocks share each line.
  [[nodiscard]] std::int64_t parts() const;
  [[nodiscard]] std::string description() const;

  /// It defines `Tiling`, and lacks only the template's name and arguments.
  [[nodiscard]] Launch launch(std::size_t state_bytes) const;
};

/// With each line in one block.
ReduceTiling tile_whole_lines(const Lines& lines, DType type);

}  // namespace tilefly::graph
