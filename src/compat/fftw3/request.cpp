#include "compat/fftw3/request.hpp"

#include <algorithm>
#include <cstring>

#include "base/checked.hpp"

namespace tilefly::fftw {
namespace {

std::size_t checked_rank(int rank) {
  if (rank < 0) fail(Status::invalid, "the rank is {}", rank);
  return static_cast<std::size_t>(rank);
}

/// In C's order.
std::vector<int> list_of(const void* values, int count, Order order) {
  std::vector<int> list(checked_rank(count));
  if (count > 0) std::memcpy(list.data(), values, list.size() * sizeof(int));
  if (order == Order::fortran) std::ranges::reverse(list);
  return list;
}

/// `row` is what the last axis takes up if the embedding does not say.
std::vector<std::int64_t> strides_of(const Batch& batch, const Embedding& embedding, std::int64_t row,
                                     Order order) {
  const bool is_embedded = embedding.lengths != nullptr;
  const std::vector<int> lengths =
      list_of(is_embedded ? embedding.lengths : batch.lengths, batch.rank, order);
  std::vector<std::int64_t> strides(lengths.size(), embedding.stride);
  for (std::size_t axis = lengths.size(); axis-- > 1;) {
    const bool is_row = axis + 1 == lengths.size() && !is_embedded;
    strides[axis - 1] = checked_multiply<std::int64_t>(strides[axis], is_row ? row : lengths[axis]);
  }
  return strides;
}

void add_batch(FftProblem& problem, const Batch& batch, Order order, bool in_place) {
  const std::vector<int> lengths = list_of(batch.lengths, batch.rank, order);
  const std::int64_t last = lengths.empty() ? 1 : lengths.back();
  const auto row_of = [&](DType type) {
    if (!halves(problem)) return last;
    if (is_complex(type)) return last / 2 + 1;
    return in_place ? 2 * (last / 2 + 1) : last;
  };
  const auto in_strides = strides_of(batch, batch.in, row_of(input_type(problem)), order);
  const auto out_strides = strides_of(batch, batch.out, row_of(output_type(problem)), order);
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    problem.axes.push_back(
        {.length = lengths[axis], .in_stride = in_strides[axis], .out_stride = out_strides[axis]});
  }
  problem.loops = {{.length = batch.count, .in_stride = batch.in.distance, .out_stride = batch.out.distance}};
}

template <class Entry>
Axis axis_at(const Entry* entries, std::size_t index) {
  return {.length = entries[index].n, .in_stride = entries[index].is, .out_stride = entries[index].os};
}

Axis axis_at(const AxisList::Columns& columns, std::size_t index) {
  return {.length = columns.lengths[index],
          .in_stride = columns.in_strides[index],
          .out_stride = columns.out_strides[index]};
}

Axes axes_of(const AxisList& list) {
  Axes axes(checked_rank(list.count));
  for (std::size_t index = 0; index < axes.size(); ++index) {
    axes[index] = std::visit([&](const auto& entries) { return axis_at(entries, index); }, list.entries);
  }
  return axes;
}

void add_real_kinds(FftProblem& problem, const Request& request) {
  static_assert(sizeof(fftw_r2r_kind) == sizeof(int));
  for (const int number : list_of(request.kinds, static_cast<int>(problem.axes.size()), request.order)) {
    const std::optional<RealKind> kind = real_kind_of(number);
    if (!kind) fail(Status::invalid, "{} is no real-to-real kind", number);
    problem.real_kinds.push_back(*kind);
  }
}

/// FFTW has no way to do this, and programs may count on being told so.
bool asks_to_keep_half_spectrum(const Transform& transform, unsigned flags, bool in_place) {
  const Axes& axes = transform.problem.axes;
  return transform.problem.kind == FftKind::complex_to_real && (flags & FFTW_PRESERVE_INPUT) != 0 &&
         !in_place && !is_empty(transform) && !axes.empty() && element_count(axes) > axes.back().length;
}

}  // namespace

Transform transform_of(const Request& request, bool in_place) {
  const FftKind kind = request.family.kind;
  Transform transform{.problem = {.kind = kind, .precision = request.precision},
                      .is_split = request.family.is_split,
                      .is_backward = kind == FftKind::complex_to_real || request.sign != FFTW_FORWARD};
  if (const auto* guru = std::get_if<Guru>(&request.shape)) {
    transform.problem.axes = axes_of(guru->axes);
    transform.problem.loops = axes_of(guru->loops);
  } else {
    add_batch(transform.problem, std::get<Batch>(request.shape), request.order, in_place);
  }
  if (kind == FftKind::real_to_real) add_real_kinds(transform.problem, request);

  if (!is_defined(transform)) fail(Status::invalid, "a length of {} is too short", text_of(transform));
  if (asks_to_keep_half_spectrum(transform, request.flags, request.arrays.in == request.arrays.out)) {
    fail(Status::invalid, "FFTW_PRESERVE_INPUT is not for complex-to-real transforms of several axes");
  }
  return transform;
}

}  // namespace tilefly::fftw
