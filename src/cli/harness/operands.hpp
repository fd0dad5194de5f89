// Calls with narrow storage, valid boxes or functions. Their reference is that of a plain call on dense
// arrays.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cli/harness/image.hpp"
#include "cli/harness/reference.hpp"

namespace tilefly::harness {

/// One array of a call, as memory holds it.
class StoredArray {
 public:
  StoredArray(const Call& call, std::size_t index);

  /// With the lengths of its valid box, and the dtype of the arithmetic.
  [[nodiscard]] const tilefly_array& view() const { return view_; }
  [[nodiscard]] std::size_t element_bytes() const { return size_of(type_of(view_), storage_); }
  [[nodiscard]] std::byte* element(Image& image, std::int64_t offset) const;

  /// The real part if `part` is 0, else the imaginary one.
  [[nodiscard]] double load(const std::byte* element, int part) const;

  /// Stores a random number from -1 to 1, which an integer scales to most of its range.
  void store_random(double value, std::byte* element, int part) const;

  /// The value nearest to `wanted` that the storage would round to `got`.
  [[nodiscard]] long double before_rounding(long double got, long double wanted) const;

 private:
  tilefly_array view_;
  Storage storage_ = Storage::native;
};

/// For a call that has operands or a middle function.
Expected expected_with_operands(const Call& call, int draw, const Sampling& sampling);

}  // namespace tilefly::harness
