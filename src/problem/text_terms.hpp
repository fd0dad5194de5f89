// What the writer and the reader of problem text agree on: names, and the layouts that go without saying.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly {

/// Lengths or strides, one for each axis.
using Sizes = std::vector<std::int64_t>;

std::string_view name_of(RealKind kind);
std::optional<RealKind> real_kind_named(std::string_view name);

/// In the order of Storage.
inline constexpr std::array<std::string_view, 5> storage_names{"native", "f16", "bf16", "i8", "i16"};

/// One field of each of `axes`.
template <class AnyAxis>
Sizes column(const std::vector<AnyAxis>& axes, std::int64_t AnyAxis::* field) {
  Sizes values;
  for (const AnyAxis& axis : axes) values.push_back(axis.*field);
  return values;
}

/// Row-major.
Sizes dense_strides(const Sizes& shape);

/// Those of a batch of column-major matrices; if `transposed`, each is stored as its transpose.
Sizes matrix_strides(const Sizes& shape, bool transposed);

/// How many whole frames a signal holds with `padding` at both ends; at least 1.
std::int64_t frames_that_fit(std::int64_t samples, std::int64_t frame, std::int64_t hop,
                             std::int64_t padding);

/// Both arrays of a transform or a copy.
struct TransformLayout {
  Sizes in_shape;
  Sizes out_shape;
  Sizes in_strides;
  Sizes out_strides;
};

/// The layout of a line without stride keys. `halved` counts only for the two kinds that halve an axis.
TransformLayout default_layout(FftKind kind, const Sizes& shape, std::size_t halved, bool in_place);

}  // namespace tilefly
