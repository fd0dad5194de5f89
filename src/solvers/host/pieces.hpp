// A copy between host and device, cut into pieces that each fit a buffer.
#pragma once

#include <cstdint>

#include "problem/copy_problem.hpp"

namespace tilefly {

enum class Direction : std::uint8_t { to_device, to_host };

/// A piece is a chunk of one axis, with the whole of all that are faster on the device. So the pieces of a
/// packed device array are runs of its bytes.
class Pieces {
 public:
  /// `copy` has no origins, and `most_elements` is at least 1.
  Pieces(CopyProblem copy, Direction direction, std::int64_t most_elements);

  [[nodiscard]] std::int64_t count() const { return element_count(outer_) * chunks_; }

  /// The two shapes that pieces have. Their axes are in the device's order, the fastest last.
  [[nodiscard]] CopyProblem full() const { return with_length(chunk_); }
  [[nodiscard]] CopyProblem last() const { return with_length((cut_.length - 1) % chunk_ + 1); }
  [[nodiscard]] bool is_last(std::int64_t piece) const { return piece % chunks_ == chunks_ - 1; }

  /// In bytes.
  [[nodiscard]] Offsets start_of(std::int64_t piece) const;

 private:
  [[nodiscard]] CopyProblem with_length(std::int64_t length) const;

  CopyProblem inner_;
  Axes outer_;
  Axis cut_;
  std::int64_t chunk_ = 1;
  std::int64_t chunks_ = 1;
};

}  // namespace tilefly
