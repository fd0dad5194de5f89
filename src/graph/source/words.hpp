// The words of a kernel's Bindings: which function reads what, and where a run finds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/graph/bindings.cuh"
#include "planner/plan.hpp"
#include "problem/graph/graph.hpp"

namespace tilefly::graph {

struct Word {
  enum class Source : std::uint8_t { array, host_scalar, constant, run_input, run_output };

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

  void bind(const Run& run, kernels::Bindings& bindings) const;

 private:
  struct Entry {
    Word word;
    std::size_t place;
  };

  std::vector<Entry> entries_;
  std::size_t count_ = 0;
};

}  // namespace tilefly::graph
