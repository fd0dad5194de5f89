#include "solvers/operands/dense.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

#include "base/checked.hpp"
#include "gpu/source.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

static_assert(static_cast<int>(Storage::i16) == static_cast<int>(kernels::Storage::i16));
static_assert(max_dimensions == kernels::max_operand_axes);

/// To find an element along one axis: a division by a constant, a remainder and two comparisons.
constexpr double instructions_per_axis = 6;

std::string text_of(const kernels::OperandShape& shape) {
  std::string axes;
  for (const auto [length, stride, head, tail] : std::span(shape.axes, static_cast<std::size_t>(shape.rank)))
    axes += format("{{{}, {}, {}, {}}}, ", length, stride, head, tail);
  return format("OperandShape{{Storage{{{}}}, {}, {{{}}}}}", static_cast<int>(shape.storage), shape.rank,
                axes);
}

/// Merges the axis with the one before if it continues that, which saves a division for each element.
void append(kernels::OperandShape& shape, const kernels::OperandAxis& axis) {
  if (shape.rank > 0) {
    kernels::OperandAxis& last = shape.axes[shape.rank - 1];
    if (last.head == last.length && axis.stride == last.stride * last.length) {
      last = {axis.length * last.length, last.stride, axis.head * last.length, axis.tail * last.length};
      return;
    }
  }
  shape.axes[shape.rank++] = axis;
}

std::string_view role_of(bool is_load) { return is_load ? "Load" : "Store"; }

/// The function that only converts.
FusedFunction plain_array(DType type, Storage storage, bool is_load, double bytes) {
  return {.source = format("struct {} : PlainArray<{}, Storage{{{}}}, {}> {{}};\n", role_of(is_load),
                           gpu::device_type(type), static_cast<int>(storage), is_load),
          .bytes = bytes};
}

DType type_of(const FftProblem& problem, std::size_t index) {
  return index == 0 ? input_type(problem) : output_type(problem);
}

double stored_bytes(const FftProblem& problem, std::size_t index) {
  return static_cast<double>(stored_count(problem, index)) *
         static_cast<double>(size_of(type_of(problem, index), problem.operands[index].storage));
}

}  // namespace

std::string_view DenseOperand::index_type() const {
  return count <= std::numeric_limits<std::int32_t>::max() ? "unsigned" : "Uint64";
}

FunctionPointer DenseOperand::as_function(bool is_load) const {
  FusedFunction whole =
      function ? *function
               : plain_array(layout.type, static_cast<Storage>(shape.storage), is_load, stored_bytes);
  whole.source = format("namespace inner {{\n{0}}}\nstruct {1} : DenseView<inner::{1}, {2}, {3}> {{}};\n",
                        whole.source, role_of(is_load), text_of(shape), index_type());
  whole.instructions += instructions_per_axis * std::max(shape.rank - 1, 0);
  whole.on_host = nullptr;
  return share(std::move(whole));
}

DenseOperand dense_operand(const Problem& problem, std::size_t index) {
  const Operand& operand = operand_of(problem, index);
  const Layout stored = layouts_of(problem)[index];
  DenseOperand dense{
      .layout = layouts_of(with_plain_operands(problem))[index],
      .count = 1,
      .shape = {.storage = static_cast<kernels::Storage>(operand.storage), .rank = 0, .axes = {}},
      .function = operand.function,
      .stored_bytes = static_cast<double>(extent_of(packed(stored)).bytes())};
  auto& dimensions = dense.layout.dimensions;
  const std::size_t first_boxed = dimensions.size() - operand.valid.size();
  std::vector<std::size_t> order;
  for (std::size_t axis = dimensions.size(); axis-- > 0;) {
    if (dimensions[axis].stride != 0 || axis >= first_boxed || dimensions[axis].length == 0)
      order.push_back(axis);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t axis) { return std::abs(dimensions[axis].stride); });
  for (const std::size_t axis : order) {
    auto& [length, stride] = dimensions[axis];
    const ValidRange range =
        axis < first_boxed ? ValidRange{.head = length} : operand.valid[axis - first_boxed];
    if (length > 1) append(dense.shape, {length, stride, range.head, range.tail});
    stride = dense.count;
    dense.count *= length;
  }
  return dense;
}

Problem with_plain_operands(Problem problem) {
  std::visit(
      [](auto& kind) {
        if constexpr (requires { kind.operands; }) kind.operands = {};
      },
      problem);
  return problem;
}

FftProblem with_only_functions(const FftProblem& problem) {
  if ((features_of(problem) & ~fused_functions) == 0) return problem;
  FftProblem result = problem;
  std::vector<Layout> layouts = layouts_of(problem);
  for (const std::size_t index : {0U, 1U}) {
    if ((features_of(problem.operands[index]) & ~fused_functions) == 0) continue;
    const DenseOperand dense = dense_operand(problem, index);
    layouts[index] = dense.layout;
    result.operands[index] = {.function = dense.as_function(index == 0)};
  }
  return std::get<FftProblem>(with_layouts(result, layouts));
}

FftProblem with_storage_as_functions(FftProblem problem) {
  for (const std::size_t index : {0U, 1U}) {
    Operand& operand = problem.operands[index];
    if (operand.storage == Storage::native) continue;
    operand.function = share(
        plain_array(type_of(problem, index), operand.storage, index == 0, stored_bytes(problem, index)));
    operand.storage = Storage::native;
  }
  return problem;
}

ValidRange range_of(const FftProblem& problem, std::size_t index, std::size_t axis) {
  const std::vector<ValidRange>& valid = problem.operands[index].valid;
  if (!valid.empty()) return valid[axis];
  return {.head = index == 0 ? input_length(problem, axis) : output_length(problem, axis)};
}

std::int64_t stored_count(const FftProblem& problem, std::size_t index) {
  std::int64_t count = element_count(problem.loops);
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis)
    count = checked_multiply(count, range_of(problem, index, axis).length());
  return count;
}

double stored_bytes(const FftProblem& problem) { return stored_bytes(problem, 0) + stored_bytes(problem, 1); }

double function_seconds(const FunctionPointer& function, std::int64_t count, double plain_bytes,
                        const gpu::Device& device) {
  if (!function) return 0;
  const double instruction_rate = plain_peak(device, DType::f32) / 2;  // That counts a multiply-add as two.
  return memory_seconds(device, std::max(function->bytes - plain_bytes, 0.0)) +
         function->instructions * static_cast<double>(count) / instruction_rate;
}

double function_seconds(const FftProblem& problem, const gpu::Device& device) {
  const std::int64_t in = stored_count(problem, 0);
  const std::int64_t out = stored_count(problem, 1);
  return function_seconds(problem.operands[0].function, in, bytes_of(in, input_type(problem)), device) +
         function_seconds(problem.operands[1].function, out, bytes_of(out, output_type(problem)), device);
}

kernels::Bindings bindings_of(const Run& run) {
  kernels::Bindings bindings = run.bindings != nullptr ? *run.bindings : kernels::Bindings{};
  bindings.in = run.input();
  bindings.out = run.output();
  return bindings;
}

}  // namespace tilefly
