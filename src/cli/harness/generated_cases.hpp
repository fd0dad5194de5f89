// Problems that are made up: sweeps over lengths, and random ones.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/dtype.hpp"
#include "cli/harness/case.hpp"

namespace tilefly::harness {

struct CaseChoices {
  std::vector<std::string> operations{};  ///< As in problem text. Empty for the usual ones.
  std::vector<DType> precisions{DType::f32, DType::f64};
  /// Whether the usual random ones include convolutions and short-time transforms.
  bool with_signals = false;
  /// Whether some random ones are then padded, cropped, narrow, orthogonalized or reflected. All else about
  /// them stays as it is without this.
  bool with_variations = false;
};

/// Each operation (usually fft, rfft and irfft) in each precision, on `batch` rows of every length.
std::vector<Case> sweep_cases(std::int64_t first, std::int64_t last, std::int64_t batch,
                              const CaseChoices& choices);

/// Any rank, axes, strides, kinds, norm and flags, of about `most_elements` at most. The first problems of a
/// seed do not depend on `count`.
std::vector<Case> random_cases(std::int64_t count, std::uint64_t seed, std::int64_t most_elements,
                               const CaseChoices& choices);

}  // namespace tilefly::harness
