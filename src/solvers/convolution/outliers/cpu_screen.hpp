// The CPU finds a segment's outliers before it transforms it, and takes them out of its buffer.
#pragma once

#include "solvers/convolution/outliers/geometry.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::outliers {

class CpuScreen {
 public:
  CpuScreen(const Geometry& geometry, signal::ItemShape segment, const Target& target);

  /// Zeroes the outliers among `count` segments, whose rows' padding must be 0. Sets each one's threshold:
  /// the key from which samples were removed, or no_outliers. Returns whether any were.
  bool operator()(std::byte* segments, std::int64_t count, Key* thresholds) const;

 private:
  template <class Real, class Value>
  bool screen(std::byte* segments, std::int64_t count, Key* thresholds) const;
  template <class Real, class Value>
  Key remove_outliers(Value* segment) const;

  Geometry geometry_;
  signal::ItemShape segment_;
  signal::RowKernel measure_;
  int threads_;
};

}  // namespace tilefly::outliers
