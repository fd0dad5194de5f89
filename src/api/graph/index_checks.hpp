// TILEFLY_CHECK_INDICES. It needs nothing of a back end: the least and the greatest value of each array of
// indices become further outputs, which a run waits for and checks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "planner/solver.hpp"
#include "problem/graph/builder.hpp"

namespace tilefly::api {

class IndexChecks {
 public:
  using Work = std::function<void(const Run&)>;

  /// Builder::extract, with the further outputs after all others.
  graph::Extract extract(const graph::Builder& given, std::vector<graph::Output> outputs);

  /// Takes the work of a plan for that graph. The result runs on the caller's arrays alone, and throws
  /// out_of_range.
  [[nodiscard]] Work around(Work work, const Target& target) const;

 private:
  struct Check {
    graph::NodeId node = 0;  ///< The builder's.
    graph::IndexRange range{};
    std::size_t minimum = 0;  ///< Among the further outputs. The maximum comes next.

    void require_in_range(std::int64_t index) const;
  };

  std::vector<Check> checks_;
  std::size_t output_count_ = 0;  ///< Each is one i64.
};

}  // namespace tilefly::api
