#include "compat/cuda/cufft_layout.hpp"

namespace tilefly::compat::cuda {
namespace {

constexpr Refusal odd_layout = "cuFFT's manual leaves the meaning of its layout open";

FftKind kind_of(cufftType type) {
  if (type == CUFFT_R2C || type == CUFFT_D2Z) return FftKind::real_to_complex;
  return type == CUFFT_C2R || type == CUFFT_Z2D ? FftKind::complex_to_real : FftKind::complex;
}

/// Sets one array's strides. `row` is how many elements its last axis has, and `pitch` how many it takes up
/// without an embedding.
bool set_strides(const CufftLayout& layout, const CufftLayout::Side& side, std::int64_t row,
                 std::int64_t pitch, std::int64_t Axis::* stride_of, TransformShape& shape) {
  std::int64_t stride = side.embedding ? side.stride : 1;
  for (auto axis = static_cast<std::size_t>(layout.rank); axis-- > 0;) {
    shape.axes[axis].*stride_of = stride;
    const bool is_last = axis + 1 == static_cast<std::size_t>(layout.rank);
    const std::int64_t length = is_last ? row : layout.lengths[axis];
    // The first entry of an embedding has no effect.
    const std::int64_t room = side.embedding && axis > 0 ? (*side.embedding)[axis] : is_last ? pitch : length;
    if (stride < 1 || room < length || __builtin_mul_overflow(stride, room, &stride)) return false;
  }
  if (layout.batch > 1) shape.batch.*stride_of = side.embedding ? side.distance : stride;
  return layout.batch == 1 || shape.batch.*stride_of > 0;
}

/// In place, each row must start at the same byte in both arrays, and a real one must be contiguous.
bool rows_coincide(const TransformShape& shape) {
  const std::int64_t in_parts = shape.kind == FftKind::real_to_complex ? 1 : 2;
  const std::int64_t out_parts = shape.kind == FftKind::complex_to_real ? 1 : 2;
  const auto coincides = [&](const Axis& axis) {
    return axis.in_stride * in_parts == axis.out_stride * out_parts;
  };
  const auto outer = std::span(shape.axes).first(static_cast<std::size_t>(shape.rank - 1));
  const Axis& row = shape.axes[outer.size()];
  return coincides(shape.batch) && std::ranges::all_of(outer, coincides) && row.in_stride == row.out_stride &&
         (shape.kind == FftKind::complex || row.in_stride == 1);
}

}  // namespace

std::optional<cufftType> type_of(cudaDataType in, cudaDataType out, cudaDataType arithmetic) {
  if (arithmetic != CUDA_C_32F && arithmetic != CUDA_C_64F) return std::nullopt;
  const bool is_single = arithmetic == CUDA_C_32F;
  const cudaDataType real = is_single ? CUDA_R_32F : CUDA_R_64F;
  if (in == arithmetic && out == arithmetic) return is_single ? CUFFT_C2C : CUFFT_Z2Z;
  if (in == real && out == arithmetic) return is_single ? CUFFT_R2C : CUFFT_D2Z;
  if (in == arithmetic && out == real) return is_single ? CUFFT_C2R : CUFFT_Z2D;
  return std::nullopt;
}

int usual_direction(cufftType type) {
  return kind_of(type) == FftKind::complex_to_real ? CUFFT_INVERSE : CUFFT_FORWARD;
}

Refusal read_shape(const CufftLayout& layout, int direction, bool in_place, TransformShape& shape) {
  if (layout.rank == 0) return "its plan was not made in a way that Tilefly knows";
  if (!layout.type) return "it is in half precision";
  const cufftType type = *layout.type;
  shape.kind = kind_of(type);
  shape.precision = type == CUFFT_C2C || type == CUFFT_R2C || type == CUFFT_C2R ? DType::f32 : DType::f64;
  shape.is_inverse = shape.kind == FftKind::complex && direction == CUFFT_INVERSE;
  shape.in_place = in_place;
  shape.rank = layout.rank;
  shape.batch.length = layout.batch;
  const auto lengths = std::span(layout.lengths).first(static_cast<std::size_t>(layout.rank));
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) shape.axes[axis].length = lengths[axis];
  if (layout.batch < 1 || std::ranges::min(lengths) < 1) return bad_arguments;
  if (direction != usual_direction(type) && !shape.is_inverse) return bad_arguments;
  if (layout.in.embedding.has_value() != layout.out.embedding.has_value()) return odd_layout;

  const std::int64_t full = lengths.back();
  const std::int64_t half = full / 2 + 1;
  const auto set_side = [&](const CufftLayout::Side& side, FftKind if_real, std::int64_t Axis::* stride) {
    if (shape.kind == FftKind::complex) return set_strides(layout, side, full, full, stride, shape);
    if (shape.kind == if_real)
      return set_strides(layout, side, full, in_place ? 2 * half : full, stride, shape);
    return set_strides(layout, side, half, half, stride, shape);
  };
  const bool is_clear = set_side(layout.in, FftKind::real_to_complex, &Axis::in_stride) &&
                        set_side(layout.out, FftKind::complex_to_real, &Axis::out_stride) &&
                        (!in_place || rows_coincide(shape));
  return is_clear ? nullptr : odd_layout;
}

}  // namespace tilefly::compat::cuda
