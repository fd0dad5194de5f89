// tilefly matmul
#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "cli/compute.hpp"
#include "cli/npy.hpp"
#include "problem/gemm_problem.hpp"

namespace tilefly::cli {
namespace {

struct Arguments {
  std::string a;
  std::string b;
  std::string c;
  std::string backend;
};

/// Lengths or strides of a product's operand, as those of matrices with batch axes in front.
struct Stack {
  Sizes batch;
  std::int64_t rows;
  std::int64_t columns;
};

enum class VectorAs : std::uint8_t { row, column };

/// `filler` stands for the axes that `sizes` lacks.
Stack as_stack(Sizes sizes, VectorAs role, std::size_t batch_rank, std::int64_t filler) {
  if (sizes.size() == 1 && role == VectorAs::column) sizes.push_back(filler);
  sizes.insert(sizes.begin(), batch_rank + 2 - sizes.size(), filler);
  return {.batch = {sizes.begin(), sizes.end() - 2}, .rows = sizes[batch_rank], .columns = sizes.back()};
}

/// The shapes of a, b and c by numpy.matmul's rules.
struct Shapes {
  Stack a;
  Stack b;
  Sizes batch{};
  Sizes c{};
};

Shapes match(const Arguments& arguments, const Sizes& a, const Sizes& b) {
  const auto refuse = [&](std::string_view why) {
    fail(Status::invalid, "{} has the shape {} and {} has {}; {}", input_name(arguments.a), shape_text(a),
         input_name(arguments.b), shape_text(b), why);
  };
  if (a.empty() || b.empty()) refuse("each must be a vector, a matrix or a stack of matrices");
  const std::size_t batch_rank = std::max({a.size(), b.size(), std::size_t{2}}) - 2;
  Shapes shapes{.a = as_stack(a, VectorAs::row, batch_rank, 1),
                .b = as_stack(b, VectorAs::column, batch_rank, 1)};
  if (shapes.a.columns != shapes.b.rows) refuse("the first's columns must equal the second's rows");
  for (std::size_t axis = 0; axis < batch_rank; ++axis) {
    const std::int64_t left = shapes.a.batch[axis];
    const std::int64_t right = shapes.b.batch[axis];
    if (left != right && left != 1 && right != 1) refuse("their batch axes must be equal, or 1");
    shapes.batch.push_back(left == 1 ? right : left);
  }
  shapes.c = shapes.batch;
  if (a.size() > 1) shapes.c.push_back(shapes.a.rows);
  if (b.size() > 1) shapes.c.push_back(shapes.b.columns);
  return shapes;
}

/// Merging the batch axes lets a file have more axes than a view can.
Call call_for(const Shapes& shapes, const NpyArray& a, const NpyArray& b, const NpyArray& c) {
  const std::size_t batch_rank = shapes.batch.size();
  const Stack a_strides = as_stack(a.strides, VectorAs::row, batch_rank, 0);
  const Stack b_strides = as_stack(b.strides, VectorAs::column, batch_rank, 0);
  GemmProblem merged;
  for (std::size_t axis = 0; axis < batch_rank; ++axis) {
    merged.batch.push_back({.length = shapes.batch[axis],
                            .a_stride = shapes.a.batch[axis] == 1 ? 0 : a_strides.batch[axis],
                            .b_stride = shapes.b.batch[axis] == 1 ? 0 : b_strides.batch[axis],
                            .c_stride = c.strides[axis]});
  }
  merged = canonical(merged);
  const auto view = [&](const NpyArray& array, std::int64_t BatchAxis::* stride, Sizes shape, Sizes strides) {
    const Sizes batch_shape = column(merged.batch, &BatchAxis::length);
    const Sizes batch_strides = column(merged.batch, stride);
    shape.insert(shape.begin(), batch_shape.begin(), batch_shape.end());
    strides.insert(strides.begin(), batch_strides.begin(), batch_strides.end());
    return array.view(shape, strides);
  };
  const std::int64_t m = shapes.a.rows;
  const std::int64_t n = shapes.b.columns;
  const std::int64_t k = shapes.a.columns;
  const tilefly_array left = view(a, &BatchAxis::a_stride, {m, k}, {a_strides.rows, a_strides.columns});
  const tilefly_array right = view(b, &BatchAxis::b_stride, {k, n}, {b_strides.rows, b_strides.columns});
  const tilefly_array result = view(c, &BatchAxis::c_stride, {m, n}, {n, 1});
  // Without alpha and beta, which are then 1 and 0.
  Call call{.inputs = {{}, left, right, {}}, .output = result, .parameters = ProductParameters{}};
  call.omitted.set(0).set(3);
  return call;
}

int run(const Arguments& arguments) {
  check_separate_inputs(arguments.a, arguments.b);
  check_npy_name(arguments.c);
  NpyFile a_file(arguments.a);
  NpyFile b_file(arguments.b);
  const Shapes shapes = match(arguments, a_file.shape(), b_file.shape());
  const DType real = precision_for({&a_file, &b_file});
  const DType type = a_file.is_complex() || b_file.is_complex() ? complex_of(real) : real;

  const NpyArray c(type, shapes.c);
  const NpyArray a = a_file.read_as(type);
  const NpyArray b = b_file.read_as(type);
  if (!c.empty()) compute(call_for(shapes, a, b, c), arguments.backend);
  write_npy(arguments.c, c);
  return 0;
}

}  // namespace

Command matmul_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "matmul",
      .summary = "Multiply the arrays in two .npy files, as numpy.matmul does",
      .options =
          {
              {"A", &arguments->a, "The .npy file of the left factor, or - for standard input"},
              {"B", &arguments->b, "The .npy file of the right factor, or - for standard input"},
              {"C", &arguments->c, "The .npy file to write, which may be A or B, or - for standard output"},
              backend_option(arguments->backend),
          },
      .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
