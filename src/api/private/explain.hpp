// The library's half of `tilefly explain --arch`. It is private in the sense of common.hpp.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "api/private/common.hpp"

namespace tilefly {

struct Explanation {
  std::string gpu{};  ///< Empty until planning has begun.
  std::vector<OfferReport> offers{};
  std::vector<StepReport> steps{};
  std::string plan{};
  std::size_t workspace_bytes = 0;
};

}  // namespace tilefly

#pragma GCC visibility push(default)
/// Plans by estimate for device arrays on the reference GPU of `architecture`, without the driver or NVRTC.
/// If there is no plan it fails, but leaves the offers.
extern "C" tilefly_status tilefly_private_explain(const tilefly::Call* call, int architecture,
                                                  tilefly::Explanation* explanation);
#pragma GCC visibility pop
