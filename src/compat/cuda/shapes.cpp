#include "compat/cuda/shapes.hpp"

#include <cstring>
#include <limits>
#include <numeric>

#include "api/solver_table.hpp"
#include "base/text.hpp"
#include "gpu/source.hpp"
#include "planner/planner.hpp"
#include "problem/fused_function.hpp"
#include "problem/host_work.hpp"
#include "solvers/fft/cufft_cost.hpp"
#include "solvers/fft/cufft_shape.hpp"

namespace tilefly::compat::cuda {
namespace {

using kernels::Activation;

// For each element.
constexpr double layer_instructions = 10;
constexpr double gelu_instructions = 25;

std::span<const Axis> axes_of(const TransformShape& shape) {
  return std::span(shape.axes).first(static_cast<std::size_t>(shape.rank));
}

/// The stride along a length of 1 is 0.
MatrixLayout canonical(MatrixLayout matrix, std::int64_t rows, std::int64_t columns, DType type) {
  if (rows == 1) matrix.row_stride = 0;
  if (columns == 1) matrix.column_stride = 0;
  matrix.conjugate = matrix.conjugate && is_complex(type);
  return matrix;
}

GemmProblem plain_product(const ProductShape& shape) {
  const DType type = shape.type.value();
  return tilefly::canonical(GemmProblem{.input_type = type,
                                        .output_type = type,
                                        .m = shape.m,
                                        .n = shape.n,
                                        .k = shape.k,
                                        .a = canonical(shape.a, shape.m, shape.k, type),
                                        .b = canonical(shape.b, shape.k, shape.n, type),
                                        .c = canonical(shape.c, shape.m, shape.n, type),
                                        .batch = {shape.batch},
                                        .alpha = {.on_device = shape.has_device_scalars},
                                        .beta = {.on_device = shape.has_device_scalars}});
}

FunctionPointer epilogue_of(const ProductShape& shape) {
  if (!shape.has_addend && !shape.has_bias && shape.activation == Activation::none) return nullptr;
  const DType type = shape.type.value();
  const auto bytes = static_cast<double>(in_bytes(shape.m * shape.n * shape.batch.length, type));
  return share(
      {.source = format("using Store = LayerStore<{}, {}, {}, Activation{{{}}}>;\n", gpu::device_type(type),
                        shape.has_addend, shape.has_bias, static_cast<int>(shape.activation)),
       .includes = gpu::include_line("kernels/gemm/layer_store.cuh"),
       .instructions = layer_instructions + (shape.activation == Activation::gelu ? gelu_instructions : 0),
       .bytes = shape.has_addend ? 2 * bytes : bytes});
}

char letter_of(const MatrixLayout& matrix) {
  if (matrix.row_stride == 1 && !matrix.conjugate) return 'n';
  return matrix.conjugate ? 'c' : 't';
}

}  // namespace

Problem problem_of(const TransformShape& shape) {
  return tilefly::canonical(
      FftProblem{.kind = shape.kind,
                 .precision = shape.precision,
                 .axes = {axes_of(shape).begin(), axes_of(shape).end()},
                 .loops = {shape.batch},
                 .conjugate_input = shape.is_inverse || shape.kind == FftKind::complex_to_real,
                 .conjugate_output = shape.is_inverse,
                 .in_place = shape.in_place});
}

Problem problem_of(const ProductShape& shape) {
  GemmProblem problem = plain_product(shape);
  problem.operands[2].function = epilogue_of(shape);
  return problem;
}

kernels::Bindings bindings_for(const OfferedProduct& call) {
  const ProductShape& shape = call.shape;
  kernels::LayerArguments layer{
      .addend = call.addend, .beta = {}, .bias = call.bias, .leading = 1, .reciprocal = 1};
  if (shape.has_device_scalars) {
    layer.beta.address = call.beta;
  } else {
    const auto part = [&](int index) {
      if (index >= parts_of(*shape.type)) return 0.0;
      return is_double(*shape.type) ? static_cast<const double*>(call.beta)[index]
                                    : double{static_cast<const float*>(call.beta)[index]};
    };
    layer.beta.value = {part(0), part(1)};
  }
  if (shape.has_bias) {
    layer.leading = static_cast<unsigned>(shape.c.column_stride);
    layer.reciprocal = std::numeric_limits<unsigned>::max() / layer.leading;
  }
  kernels::Bindings bindings{};
  std::memcpy(bindings.words, &layer, sizeof layer);
  return bindings;
}

std::optional<double> vendor_seconds(const TransformShape& shape, const Target& target) {
  // cuFFT may overwrite such an input. We do not, since programs rely on the lengths for which it does not.
  auto problem = std::get<FftProblem>(problem_of(shape));
  problem.hermitian_scratch_input = shape.kind == FftKind::complex_to_real;
  if (!std::holds_alternative<gpu::CufftShape>(cufft_shape(problem))) return std::nullopt;
  const std::optional<double> in_one_kernel =
      shape.needs_work_area ? std::nullopt : cufft_seconds_if_single(problem, *target.device);
  return in_one_kernel.value_or(cufft_cost(problem, *target.device).seconds);
}

std::optional<double> vendor_seconds(const ProductShape& shape, const Target& target) {
  // To cuBLAS itself, tables, scalars on the device and epilogues cost next to nothing.
  ProductShape strided = shape;
  strided.has_device_scalars = false;
  if (std::exchange(strided.c.is_table, false)) {
    strided.a.is_table = strided.b.is_table = false;
    const auto span_of = [](const MatrixLayout& matrix, std::int64_t rows, std::int64_t columns) {
      return std::max(matrix.row_stride * rows, matrix.column_stride * columns);
    };
    strided.batch = {.length = shape.batch.length,
                     .a_stride = span_of(shape.a, shape.m, shape.k),
                     .b_stride = span_of(shape.b, shape.k, shape.n),
                     .c_stride = span_of(shape.c, shape.m, shape.n)};
  }
  const Target as_called{.place = Place::gpu, .device = target.device, .accuracy = Accuracy::ieee};
  const std::optional<Choice> choice =
      FreePlanner(solver_table(), Effort::estimate).choose(plain_product(strided), as_called, "cublas");
  return choice ? std::optional(choice->seconds) : std::nullopt;
}

std::size_t hash_of(const TransformShape& shape) {
  std::uint64_t hash = mixed(static_cast<std::uint64_t>(shape.kind), shape.batch.length);
  for (const Axis& axis : axes_of(shape)) hash = mixed(mixed(hash, axis.length), axis.in_stride);
  return hash;
}

std::size_t hash_of(const ProductShape& shape) {
  const auto strides = [](const MatrixLayout& matrix) {
    return matrix.row_stride + 2 * matrix.column_stride;
  };
  const std::array words{shape.m,          shape.n,          shape.k,          shape.batch.length,
                         strides(shape.a), strides(shape.b), strides(shape.c), shape.batch.a_stride};
  return std::accumulate(words.begin(), words.end(), std::uint64_t{0}, mixed);
}

double operations_of(const TransformShape& shape) {
  double points = 1;
  for (const Axis& axis : axes_of(shape)) points *= static_cast<double>(axis.length);
  return static_cast<double>(shape.batch.length) *
         transform_operations(points, shape.kind == FftKind::complex);
}

std::string text_of(const TransformShape& shape) {
  if (shape.rank == 0) return "unknown";
  const bool is_complex = shape.kind == FftKind::complex;
  const bool is_inverse = shape.is_inverse || shape.kind == FftKind::complex_to_real;
  return format("{}{}fft {} {}x{} axes={}{}", is_inverse ? "i" : "", is_complex ? "" : "r",
                name_of(is_complex ? complex_of(shape.precision) : shape.precision), shape.batch.length,
                join(axes_of(shape), 'x', &Axis::length),
                std::string_view("1,2,3").substr(0, 2 * shape.rank - 1), shape.in_place ? " place=in" : "");
}

std::string text_of(const ProductShape& shape) {
  std::string text = format("gemm {} {}x{}x{} trans={}{}", shape.type ? name_of(*shape.type) : "other",
                            shape.m, shape.n, shape.k, letter_of(shape.a), letter_of(shape.b));
  if (shape.batch.length != 1) text += format(" batch={}", shape.batch.length);
  if (shape.has_bias) text += " bias";
  if (shape.activation != Activation::none) text += shape.activation == Activation::relu ? " relu" : " gelu";
  return text;
}

}  // namespace tilefly::compat::cuda
