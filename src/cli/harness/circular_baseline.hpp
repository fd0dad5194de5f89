// A circular convolution as a careful user of another library writes it: a forward transform, one kernel that
// multiplies by the filter's spectrum, and a transform back.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "cli/harness/library.hpp"

namespace tilefly::harness {

class CircularBaseline {
 public:
  /// Plans the transforms with `solver`, and makes the spectrum of the call's random filter. There is no
  /// baseline unless the call is circular along its last axes, with dense arrays of one type and one fixed
  /// filter.
  static std::optional<CircularBaseline> plan(const Call& call, const std::string& solver);

  /// Queues the three steps. Both arrays are on the device, and aligned to 256 bytes.
  void run(const void* signal, void* out) const;

 private:
  CircularBaseline() = default;

  OwnedPlan forward_;
  OwnedPlan backward_;
  Memory filter_spectrum_;
  Memory half_spectra_;  ///< Of a real signal. A complex one's spectra are in the output.
  Memory workspace_;
  std::function<void(void* spectra, const void* factors)> multiply_;
};

}  // namespace tilefly::harness
