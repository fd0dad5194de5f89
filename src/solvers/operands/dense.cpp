#include "solvers/operands/dense.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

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

}  // namespace

std::string_view DenseOperand::index_type() const {
  return count <= std::numeric_limits<std::int32_t>::max() ? "unsigned" : "Uint64";
}

FunctionPointer DenseOperand::as_function(bool is_load) const {
  const std::string_view role = is_load ? "Load" : "Store";
  FusedFunction whole = function ? *function : FusedFunction{.bytes = stored_bytes};
  if (!function) {
    whole.source = format("using {} = PlainArray<{}, Storage{{{}}}>;\n", role, gpu::device_type(layout.type),
                          static_cast<int>(shape.storage));
  }
  whole.source = format("namespace inner {{\n{0}}}\nstruct {1} : DenseView<inner::{1}, {2}, {3}> {{}};\n",
                        whole.source, role, text_of(shape), index_type());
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

double function_seconds(const FunctionPointer& function, std::int64_t count, double plain_bytes,
                        const gpu::Device& device) {
  if (!function) return 0;
  const double instruction_rate = plain_peak(device, DType::f32) / 2;  // That counts a multiply-add as two.
  return memory_seconds(device, std::max(function->bytes - plain_bytes, 0.0)) +
         function->instructions * static_cast<double>(count) / instruction_rate;
}

double function_seconds(const FftProblem& problem, const gpu::Device& device) {
  const std::int64_t in = input_count(problem);
  const std::int64_t out = output_count(problem);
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
