#include "solvers/host/pieces.hpp"

#include <algorithm>
#include <utility>

#include "base/checked.hpp"

namespace tilefly {

Pieces::Pieces(CopyProblem copy, Direction direction, std::int64_t most_elements) : inner_(std::move(copy)) {
  Axes& axes = inner_.axes;
  if (direction == Direction::to_host) axes = reversed(canonical_loops(reversed(axes)));
  while (element_count(axes) > most_elements) {
    outer_.push_back(std::exchange(cut_, axes.front()));
    axes.erase(axes.begin());
  }
  chunk_ = std::min(cut_.length, most_elements / element_count(axes));
  chunks_ = divide_up(cut_.length, chunk_);
}

CopyProblem Pieces::with_length(std::int64_t length) const {
  CopyProblem piece = inner_;
  piece.axes.insert(piece.axes.begin(), cut_)->length = length;
  return piece;
}

Offsets Pieces::start_of(std::int64_t piece) const {
  const Offsets outer = offsets_at(outer_, piece / chunks_);
  const std::int64_t first = piece % chunks_ * chunk_;
  const auto size = static_cast<std::int64_t>(size_of(inner_.type));
  return {.in = (outer.in + first * cut_.in_stride) * size,
          .out = (outer.out + first * cut_.out_stride) * size};
}

}  // namespace tilefly
