// What a cuFFT plan's arguments say of its arrays.
#pragma once

#include <cufftXt.h>

#include <algorithm>
#include <array>
#include <optional>

#include "compat/cuda/offer.hpp"

namespace tilefly::compat::cuda {

struct CufftLayout {
  using Lengths = std::array<std::int64_t, 3>;

  /// Element (b, i, j, k) is at b * distance + ((i * embedding[1] + j) * embedding[2] + k) * stride.
  struct Side {
    std::optional<Lengths> embedding{};  ///< Without one, the stride and the distance do not count.
    std::int64_t stride = 1;
    std::int64_t distance = 0;
  };

  std::optional<cufftType> type{};  ///< Nothing for half precision.
  int rank = 0;                     ///< 0 until the plan is made.
  Lengths lengths{};
  Side in{};
  Side out{};
  std::int64_t batch = 1;
};

/// From the arguments of a call that has succeeded.
template <class Integer>
CufftLayout layout_of(int rank, const Integer* lengths, const Integer* in_embedding, Integer in_stride,
                      Integer in_distance, const Integer* out_embedding, Integer out_stride,
                      Integer out_distance, std::optional<cufftType> type, Integer batch) {
  if (rank < 1 || rank > std::ssize(CufftLayout::Lengths{})) return {};
  const auto copied = [rank](const Integer* given) -> std::optional<CufftLayout::Lengths> {
    if (given == nullptr) return std::nullopt;
    CufftLayout::Lengths copy{};
    std::copy_n(given, rank, copy.begin());
    return copy;
  };
  return {.type = type,
          .rank = rank,
          .lengths = *copied(lengths),
          .in = {.embedding = copied(in_embedding), .stride = in_stride, .distance = in_distance},
          .out = {.embedding = copied(out_embedding), .stride = out_stride, .distance = out_distance},
          .batch = batch};
}

/// Of cufftXtMakePlanMany's three types.
std::optional<cufftType> type_of(cudaDataType in, cudaDataType out, cudaDataType arithmetic);

/// The only one that a real transform may be given. For a complex one, forward.
int usual_direction(cufftType type);

/// Sets the shape of one execution, since only then is it known whether the arrays are the same. It refuses
/// any layout whose meaning cuFFT's manual leaves open.
Refusal read_shape(const CufftLayout& layout, int direction, bool in_place, TransformShape& shape);

}  // namespace tilefly::compat::cuda
