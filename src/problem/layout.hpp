// The arrays of any problem, as memory sees them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/dtype.hpp"
#include "base/inline_vector.hpp"
#include "problem/problem.hpp"

namespace tilefly {

struct Dimension {
  std::int64_t length = 1;
  std::int64_t stride = 0;  ///< In elements.

  bool operator==(const Dimension&) const = default;
};

/// Twice an array's rank, since solvers split axes.
inline constexpr std::size_t max_dimensions = 16;

struct Layout {
  DType type = DType::f32;
  InlineVector<Dimension, max_dimensions> dimensions{};
  Storage storage = Storage::native;

  bool operator==(const Layout&) const = default;
};

/// Byte offsets from the element whose indices are all 0. Both are 0 for an empty array.
struct Extent {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::size_t bytes() const { return static_cast<std::size_t>(end - begin); }
};

Extent extent_of(const Layout& layout);
Extent covering(Extent first, Extent second);

/// The same elements without gaps, in the same order of strides. A repeated value is still stored once.
Layout packed(Layout layout);

/// The copy of each stored value between two layouts of one shape.
CopyProblem copy_between(const Layout& from, const Layout& to);

/// {in, out} for a transform or a copy, {a, b, c} for a product, and {signal, filter, out} for a convolution.
/// The loops come first. After them a short-time transform's signal has its samples, and the other array its
/// frames and bins. An operand with a valid box has the lengths of that box.
std::vector<Layout> layouts_of(const Problem& problem);

/// The same work on arrays with other strides.
Problem with_layouts(Problem problem, const std::vector<Layout>& layouts);

/// Whether the indices of `problem.loops[index]` can be done one after another. In place, one's output must
/// not fall on another's input.
bool has_separate_parts(FftProblem problem, std::size_t index);

/// Where the first array of layouts_of is among a run's arrays: in a product, alpha comes before it.
inline std::size_t first_input_of(const Problem& problem) {
  return std::holds_alternative<GemmProblem>(problem) ? 1 : 0;
}

inline bool is_in_place(const Problem& problem) {
  const auto* transform = std::get_if<FftProblem>(&problem);
  return transform != nullptr && transform->in_place;
}

}  // namespace tilefly
