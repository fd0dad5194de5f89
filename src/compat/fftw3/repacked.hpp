// A transform in any layout at all: gathered into a dense array, transformed there in place, and scattered.
// Dense axes that are not transformed merge into two loops, so a few axes at a time always fit in a view.
#pragma once

#include <list>

#include "compat/fftw3/direct.hpp"
#include "compat/placement.hpp"

namespace tilefly::fftw {

class Repacked {
 public:
  /// `transform` is simplified, and not empty.
  explicit Repacked(const Transform& transform);

  /// Throws as the constructor would if the dense array's size overflows.
  static void check_size(Transform transform);

  /// The dense array is on the GPU that options.device names, and otherwise on the host. Throws no_memory.
  compat::Attempt run(const Arrays& arrays, const tilefly_options& options) const;

 private:
  /// Between one of the program's arrays and the dense one.
  struct Copy {
    DType type = DType::f32;
    Axes axes{};
    bool has_two_parts = false;
  };

  void add_steps(const Transform& dense);
  compat::Attempt run_in(std::byte* dense, const Arrays& arrays, const tilefly_options& options) const;

  std::size_t bytes_ = 0;
  Copy gather_;
  std::list<Direct> steps_;
  Copy scatter_;
};

}  // namespace tilefly::fftw
