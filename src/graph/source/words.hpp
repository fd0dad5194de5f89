// The words of a kernel's Bindings: which function reads what, and where a run finds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "kernels/graph/bindings.cuh"
#include "planner/plan.hpp"
#include "problem/fused_function.hpp"
#include "problem/graph/graph.hpp"

namespace tilefly::graph {

struct Word {
  enum class Source : std::uint8_t { array, host_scalar, constant };

  Source source = Source::array;
  /// Among the run's arrays. A constant has its node's, so that equal values never share a word, and the
  /// source stays the same whatever they are.
  std::size_t number = 0;
  DType type = DType::f32;
  Constant constant{};
};

class Words {
 public:
  /// Where the word is in the bindings. It is added unless it is there.
  std::size_t place_of(const Word& word);

  /// Notes that a function reads or writes this much of the array whose word is at `place`.
  void reach(std::size_t place, Extent extent) { extents_[place] = covering(extents_[place], extent); }
  [[nodiscard]] std::vector<FusedFunction::BoundArray> arrays() const;

  void bind(const Run& run, kernels::Bindings& bindings) const;

 private:
  struct Entry {
    Word word;
    std::size_t place;
  };

  std::vector<Entry> entries_;
  std::size_t count_ = 0;
  std::map<std::size_t, Extent> extents_;
};

}  // namespace tilefly::graph
