// The interpreter's Gather and Scatter.
#include <cstdlib>
#include <optional>

#include "graph/interpreter/loops.hpp"
#include "graph/interpreter/values.hpp"
#include "kernels/graph/combine.cuh"
#include "problem/graph/placement.hpp"

namespace tilefly::graph::interpreter {
namespace {

/// The axis that indices choose from.
struct IndexedAxis {
  std::int64_t length;
  std::int64_t stride;
  DType index_type;

  /// In bytes, to the element that the index at this address names, if there is one.
  [[nodiscard]] std::optional<std::int64_t> distance(const std::byte* address) const {
    const std::int64_t index = load_integer(address, index_type);
    if (index < -length || index >= length) return std::nullopt;
    return (index < 0 ? index + length : index) * stride;
  }
};

/// For each axis of a gather's result, the stride of an array with `axis` in the place of the indices' axes.
std::int64_t stride_around(const StridedArray& array, std::size_t axis, std::size_t index_rank,
                           std::size_t wanted) {
  if (wanted < axis) return byte_stride(array, wanted);
  return wanted < axis + index_rank ? 0 : byte_stride(array, wanted + 1 - index_rank);
}

bool is_of_indices(std::size_t axis, std::size_t index_rank, std::size_t wanted) {
  return wanted >= axis && wanted < axis + index_rank;
}

template <class Value>
void gather_row(const Addresses& arrays, Row row, IndexedAxis axis) {
  std::byte* const to = arrays.result + row.start[0];
  const std::byte* const from = arrays.operand(0, row);
  const std::byte* const indices = arrays.operand(1, row);
  for (std::int64_t index = 0; index < row.length; ++index) {
    const auto distance = axis.distance(indices + index * row.strides[2]);
    store(to + index * row.strides[0],
          distance ? load<Value>(from + index * row.strides[1] + *distance) : Value{});
  }
}

struct Last {
  template <class Value>
  static Value apply(Value /*earlier*/, Value later) {
    return later;
  }
};

/// `terms` runs along the indices, and `lanes` along the other axes.
template <class Combiner, class Value, class Total = Value>
void scatter_rows(const Addresses& arrays, Row terms, Row lanes, IndexedAxis axis) {
  const std::byte* const indices = arrays.operand(1, terms);
  const std::byte* const values = arrays.operand(2, terms) + lanes.start[3];
  std::byte* const result = arrays.result + lanes.start[0];
  for (std::int64_t term = 0; term < terms.length; ++term) {
    const auto distance = axis.distance(indices + term * terms.strides[2]);
    if (!distance) continue;
    for (std::int64_t lane = 0; lane < lanes.length; ++lane) {
      std::byte* const element = result + *distance + lane * lanes.strides[0];
      const auto value = load<Value>(values + term * terms.strides[3] + lane * lanes.strides[3]);
      store(element, Combiner::apply(load<Total>(element), kernels::operations::cast<Total>(value)));
    }
  }
}

template <class Combiner, Kinds Wanted>
auto scatter_rows_of(DType type) {
  return with_type<Wanted>(type, []<class Value>(Value) { return &scatter_rows<Combiner, Value>; });
}

auto scatter_rows_of(Combine combine, DType type) {
  using kernels::Complex;
  if (combine == Combine::sum && type == DType::f32) return &scatter_rows<kernels::Sum, float, double>;
  if (combine == Combine::sum && type == DType::c64)
    return &scatter_rows<kernels::Sum, Complex<float>, Complex<double>>;
  switch (combine) {
    case Combine::sum: return scatter_rows_of<kernels::Sum, numbers>(type);
    case Combine::minimum: return scatter_rows_of<kernels::Minimum, comparable>(type);
    case Combine::maximum: return scatter_rows_of<kernels::Maximum, comparable>(type);
    default: return scatter_rows_of<Last, anything>(type);
  }
}

/// A sum in single precision would stop growing at 2^24 equal terms, which it does not on a GPU.
Plan plan_in_double(const Scatter& scatter, const Task& task) {
  const StridedArray totals{.type = is_complex(task.result.type) ? DType::c128 : DType::f64,
                            .shape = task.result.shape,
                            .strides = dense_strides(task.result.shape)};
  return {.run =
              [add = plan_node(scatter, {task.operands, totals, task.threads}),
               round = plan_node(Cast{}, {{totals}, task.result, task.threads})](const Run& run) {
                add.run(run.on({run.input(0), run.input(1), run.input(2), run.workspace}));
                round.run(run.on({run.workspace, run.output()}));
              },
          .workspace_bytes = static_cast<std::size_t>(in_bytes(element_count(totals.shape), totals.type))};
}

}  // namespace

Plan plan_node(const Gather& gather, const Task& task) {
  const StridedArray& operand = task.operands[0];
  const StridedArray& indices = task.operands[1];
  const std::size_t index_rank = indices.shape.size();
  std::vector<Loop> loops;
  loops.reserve(task.result.shape.size());
  for (std::size_t axis = 0; axis < task.result.shape.size(); ++axis) {
    loops.push_back(
        {.length = task.result.shape[axis],
         .strides = {
             byte_stride(task.result, axis), stride_around(operand, gather.axis, index_rank, axis),
             is_of_indices(gather.axis, index_rank, axis) ? byte_stride(indices, axis - gather.axis) : 0}});
  }
  const IndexedAxis axis{operand.shape[gather.axis], byte_stride(operand, gather.axis), indices.type};
  const auto function =
      with_type<anything>(operand.type, []<class Value>(Value) { return &gather_row<Value>; });
  return {.run = [function, axis, all = Loops::following(0, loops),
                  threads = useful_threads(task)](const Run& run) {
    const Addresses arrays(run);
    all.share(threads, all.count(), [&](const Row& row) { function(arrays, row, axis); });
  }};
}

/// Threads share only the other axes, so each element meets its values in row-major order.
Plan plan_node(const Scatter& scatter, const Task& task) {
  if (scatter.combine == Combine::sum && real_of(task.result.type) == DType::f32)
    return plan_in_double(scatter, task);
  const StridedArray& indices = task.operands[1];
  const StridedArray& values = task.operands[2];
  const std::size_t index_rank = indices.shape.size();
  std::vector<Loop> term_loops;
  std::vector<Loop> lane_loops;
  for (std::size_t axis = 0; axis < values.shape.size(); ++axis) {
    const bool is_term = is_of_indices(scatter.axis, index_rank, axis);
    (is_term ? term_loops : lane_loops)
        .push_back({.length = values.shape[axis],
                    .strides = {stride_around(task.result, scatter.axis, index_rank, axis), 0,
                                is_term ? byte_stride(indices, axis - scatter.axis) : 0,
                                byte_stride(values, axis)}});
  }
  const Loops terms = Loops::in_order(term_loops);
  const Loops lanes = Loops::following(0, lane_loops);
  const IndexedAxis axis{task.result.shape[scatter.axis], byte_stride(task.result, scatter.axis),
                         indices.type};
  const Task original{{task.operands[0]}, task.result, task.threads};
  const bool lanes_are_close = std::abs(lanes.innermost().strides[0]) < std::abs(axis.stride);
  return {.run = [copy = values.type == task.result.type ? plan_copy(task) : plan_node(Cast{}, original),
                  function = scatter_rows_of(scatter.combine, values.type), terms, lanes, axis,
                  longest = lanes_are_close ? lanes.count() : 1,
                  threads = useful_threads(task)](const Run& run) {
    copy.run(run);
    const Addresses arrays(run);
    lanes.share(threads, longest, [&](const Row& lane_row) {
      terms.walk(0, terms.count(), terms.count(),
                 [&](const Row& term_row) { function(arrays, term_row, lane_row, axis); });
    });
  }};
}

}  // namespace tilefly::graph::interpreter
