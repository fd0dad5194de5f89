// One call's data and reference, against which any plan for that call can be run and judged.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/harness/image.hpp"
#include "cli/harness/library.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {

/// What is to be judged. It has tilefly_run's arguments.
using Runner =
    std::function<void(const void* const* inputs, void* const* outputs, const tilefly_launch& launch)>;

struct Verdict {
  std::string fault{};  ///< Empty if there is none.
  double error = 0;
};

/// Every byte that is not an input's element starts as NaN: outputs, gaps, workspace, and a band on either
/// side of each. So reading what should not be read spoils the result, and writing it is seen afterwards.
class Trial {
 public:
  Trial(Call call, const Sampling& sampling);

  /// Runs twice: aligned and with a workspace of ours, then aligned only to the real type and without.
  /// `placed` is the call with its memory chosen. May be called from many threads at once.
  [[nodiscard]] Verdict judge(const Call& placed, std::size_t workspace_bytes, const Runner& run) const;
  [[nodiscard]] Verdict judge(const Call& placed, const tilefly_plan& plan) const;

 private:
  Verdict run_once(const Call& placed, std::size_t workspace_bytes, const Runner& run, bool misaligned) const;
  [[nodiscard]] Verdict judge_output(Image output) const;

  Call call_;
  Expected expected_;
  std::vector<Image> inputs_;  ///< None if in place, and none for a fixed filter.
  Image output_;
};

}  // namespace tilefly::harness
