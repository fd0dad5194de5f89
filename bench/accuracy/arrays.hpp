// Copies on the host of a product's arrays, and what the study fills them with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "cli/harness/library.hpp"
#include "cli/harness/values.hpp"

namespace tilefly::accuracy {

/// One real number of a matrix, with random numbers that follow from its place alone. The lines of a and c
/// are their rows, and those of b its columns.
class Place {
 public:
  Place(std::uint64_t seed, std::int64_t of_line, std::int64_t at_index, int of_part)
      : line(of_line),
        index(at_index),
        part(of_part),
        seed_(seed),
        state_(seed * 0xD6E8FEB86659FD93U + static_cast<std::uint64_t>(line) * 0xA0761D6478BD642FU +
               static_cast<std::uint64_t>(2 * index + part) * 0xE7037ED1A0B428DBU) {}

  /// The same part of the entry across the diagonal.
  [[nodiscard]] Place mirrored() const { return {seed_, index, line, part}; }

  /// From (-1, 1).
  double uniform() { return uniform_from(next()); }
  double normal();

  std::int64_t line;
  std::int64_t index;  ///< Along the line.
  int part;            ///< 1 for the imaginary one.

 private:
  static double uniform_from(std::uint64_t bits) {
    return (static_cast<double>(static_cast<std::int64_t>(bits) >> 11) + 0.5) * 0x1p-52;
  }

  /// SplitMix64.
  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
  }

  std::uint64_t seed_;
  std::uint64_t state_;
};

using Draw = std::function<double(Place& place)>;

/// The whole extent of an array, gaps included. Its loops use all cores. Lines and indices mean what they say
/// only in one dense matrix; in other layouts they still tell the elements apart.
class HostArray {
 public:
  /// Keeps its memory if that is large enough.
  void lay_out(const tilefly_array& view, bool lines_are_columns = false);

  void fill(const Draw& draw, std::uint64_t seed);
  void upload(std::span<std::byte> to) const;
  void download(std::span<const std::byte> from);

  [[nodiscard]] const tilefly_array& view() const { return view_; }

  /// Part of the element at `offset` from the view's `data`, as it is stored.
  [[nodiscard]] double part(std::int64_t offset, int part) const {
    return real((extent_.before + offset) * parts_ + part);
  }
  [[nodiscard]] harness::Value at(std::int64_t offset) const {
    return {.re = part(offset, 0), .im = parts_ == 2 ? part(offset, 1) : 0};
  }

  /// The lines that the last fill gave an Inf or a NaN, in rising order.
  [[nodiscard]] const std::vector<std::int64_t>& non_finite_lines() const { return non_finite_lines_; }

  /// Whether its Inf and NaN fill just those rows and columns in which a and b have any.
  [[nodiscard]] bool is_finite_as_product_of(const HostArray& a, const HostArray& b) const;
  [[nodiscard]] bool has_bits_of(const HostArray& other) const;
  [[nodiscard]] bool has_values_of(const HostArray& other) const;

 private:
  [[nodiscard]] double real(std::int64_t position) const {
    const void* const data = memory_.data();
    return is_double_ ? static_cast<const double*>(data)[position]
                      : static_cast<const float*>(data)[position];
  }

  /// Whether `test(element, line, index)` holds everywhere.
  template <class Test>
  bool all_elements(const Test& test) const;

  /// No line or index reaches this.
  [[nodiscard]] std::size_t longest_side() const;
  [[nodiscard]] std::vector<char> non_finite_flags(std::size_t least_count) const;
  [[nodiscard]] tilefly_array as_vector(const std::byte* data) const;

  tilefly_array view_{};
  harness::Extent extent_;
  int parts_ = 1;
  bool is_double_ = false;
  std::int64_t run_length_ = 1;  ///< Of a contiguous row or column.
  bool runs_are_lines_ = true;
  harness::Memory memory_;
  std::vector<std::int64_t> non_finite_lines_;
};

}  // namespace tilefly::accuracy
