#include "problem/text_terms.hpp"

#include <algorithm>
#include <array>

#include "base/checked.hpp"

namespace tilefly {
namespace {

/// In the order of RealKind, which starts at 1.
constexpr auto real_kind_names = std::to_array<std::string_view>(
    {"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4", "hartley", "r2hc", "hc2r"});

}  // namespace

std::string_view name_of(RealKind kind) { return real_kind_names.at(static_cast<std::size_t>(kind) - 1); }

std::optional<RealKind> real_kind_named(std::string_view name) {
  const auto* const found = std::ranges::find(real_kind_names, name);
  if (found == real_kind_names.end()) return std::nullopt;
  return static_cast<RealKind>(found - real_kind_names.begin() + 1);
}

Sizes dense_strides(const Sizes& shape) {
  Sizes strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis > 1; --axis) {
    strides[axis - 2] = checked_multiply(strides[axis - 1], std::max<std::int64_t>(shape[axis - 1], 1));
  }
  return strides;
}

Sizes matrix_strides(const Sizes& shape, bool transposed) {
  if (transposed) return dense_strides(shape);
  const auto swap_last_two = [](Sizes sizes) {
    std::iter_swap(sizes.rbegin(), sizes.rbegin() + 1);
    return sizes;
  };
  return swap_last_two(dense_strides(swap_last_two(shape)));
}

std::int64_t frames_that_fit(std::int64_t samples, std::int64_t frame, std::int64_t hop,
                             std::int64_t padding) {
  return std::max<std::int64_t>(samples + 2 * padding - frame, 0) / hop + 1;
}

TransformLayout default_layout(FftKind kind, const Sizes& shape, std::size_t halved, bool in_place) {
  if (kind == FftKind::complex || kind == FftKind::real_to_real) {
    const Sizes strides = dense_strides(shape);
    return {.in_shape = shape, .out_shape = shape, .in_strides = strides, .out_strides = strides};
  }
  Sizes complex_shape = shape;
  complex_shape[halved] = shape[halved] / 2 + 1;
  Sizes stored_real_shape = shape;
  // FFTW's padding, which starts each real row where its complex row does.
  if (in_place) stored_real_shape[halved] = checked_multiply<std::int64_t>(complex_shape[halved], 2);

  TransformLayout layout{.in_shape = shape,
                         .out_shape = complex_shape,
                         .in_strides = dense_strides(stored_real_shape),
                         .out_strides = dense_strides(complex_shape)};
  if (kind == FftKind::complex_to_real) {
    std::swap(layout.in_shape, layout.out_shape);
    std::swap(layout.in_strides, layout.out_strides);
  }
  return layout;
}

}  // namespace tilefly
