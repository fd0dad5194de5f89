// Matrix products, by the rules of numpy.matmul.
#include <algorithm>
#include <vector>

#include "api/boundary/forms.hpp"
#include "api/operations/operations.hpp"
#include "api/plans/overlap.hpp"
#include "base/error.hpp"
#include "problem/layout.hpp"

namespace tilefly::api {
namespace {

constexpr std::size_t a_index = 1;
constexpr std::size_t b_index = 2;

/// An array as a batch of matrices. An axis that it lacks has length 1.
struct Matrices {
  Matrices(const tilefly_array& array, bool has_rows, bool has_columns) {
    for (std::size_t axis = 0; axis < shape_of(array).size(); ++axis) {
      batch.push_back({.length = array.shape[axis], .stride = stride_of(array, axis)});
    }
    if (has_columns) columns = take_last();
    if (has_rows) rows = take_last();
    layout = {.row_stride = rows.stride,
              .column_stride = columns.stride,
              .conjugate = has_flag(array, TILEFLY_CONJUGATE) && is_complex(type_of(array)),
              .is_table = has_flag(array, TILEFLY_POINTER_TABLE)};
  }

  Dimension take_last() {
    const Dimension last = batch.back();
    batch.pop_back();
    return last;
  }

  std::vector<Dimension> batch;
  Dimension rows;
  Dimension columns;
  MatrixLayout layout;
};

[[noreturn]] void refuse_factors(const Call& call, const char* rule) {
  fail(Status::invalid, "a is {} but b is {}; {}", shape_text(call.inputs[a_index]),
       shape_text(call.inputs[b_index]), rule);
}

/// Gives both the same number of batch axes, and returns the lengths that those broadcast to.
std::vector<std::int64_t> broadcast(const Call& call, Matrices& a, Matrices& b) {
  const std::size_t rank = std::max(a.batch.size(), b.batch.size());
  a.batch.insert(a.batch.begin(), rank - a.batch.size(), Dimension{});
  b.batch.insert(b.batch.begin(), rank - b.batch.size(), Dimension{});
  std::vector<std::int64_t> lengths;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const std::int64_t in_a = a.batch[axis].length;
    const std::int64_t in_b = b.batch[axis].length;
    if (in_a != in_b && in_a != 1 && in_b != 1) {
      refuse_factors(call, "the lengths of a batch axis must be equal, or one of them 1");
    }
    lengths.push_back(in_a == 1 ? in_b : in_a);
  }
  return lengths;
}

GemmProblem typed_product(const Call& call) {
  const DType a = type_of(call.inputs[a_index]);
  const DType b = type_of(call.inputs[b_index]);
  const DType c = type_of(call.output);
  if (a != b || (c != a && (!is_half(a) || c != DType::f32))) {
    fail(Status::invalid,
         "a is {}, b is {} and c is {}; they must be equal, or c may be f32 for f16 and bf16", name_of(a),
         name_of(b), name_of(c));
  }
  return {.input_type = a, .output_type = c};
}

ScalarLayout scalar_layout(const Call& call, std::size_t index, DType type) {
  if (call.omitted[index]) return {};
  const tilefly_array& scalar = call.inputs[index];
  const char* name = roles_of(call)[index].name;
  if (type_of(scalar) != type) {
    fail(Status::invalid, "{} is {}; for these matrices it must be {}", name, name_of(type_of(scalar)),
         name_of(type));
  }
  if (std::ranges::any_of(shape_of(scalar), [](std::int64_t length) { return length != 1; })) {
    fail(Status::invalid, "{} is {}; it must have one element", name, shape_text(scalar));
  }
  return {.conjugate = has_flag(scalar, TILEFLY_CONJUGATE) && is_complex(type)};
}

}  // namespace

Roles roles_of(const ProductParameters& /*product*/) {
  static constexpr std::array<Role, 5> roles{
      {{.name = "alpha", .flags = TILEFLY_CONJUGATE, .is_scalar = true},
       {"a", TILEFLY_CONJUGATE | TILEFLY_POINTER_TABLE},
       {"b", TILEFLY_CONJUGATE | TILEFLY_POINTER_TABLE},
       {.name = "beta", .flags = TILEFLY_CONJUGATE, .is_scalar = true, .scales_output = true},
       {"c", TILEFLY_POINTER_TABLE}}};
  return roles;
}

Layout table_layout(const Call& product, std::size_t index) {
  const std::size_t rows = product.inputs[a_index].rank > 1 ? 1 : 0;
  const std::size_t columns = product.inputs[b_index].rank > 1 ? 1 : 0;
  const std::size_t matrix_axes = (index == b_index ? 1 : rows) + (index == a_index ? 1 : columns);
  Layout layout = layout_of(product.array(index));
  layout.type = sizeof(void*) == size_of(DType::f64) ? DType::f64 : DType::f32;
  layout.dimensions.resize(layout.dimensions.size() - matrix_axes);
  return layout;
}

std::optional<Problem> problem_of(const Call& call, const ProductParameters& /*product*/) {
  GemmProblem problem = typed_product(call);
  problem.alpha = scalar_layout(call, alpha_index, scalar_type(problem));
  problem.beta = scalar_layout(call, beta_index, scalar_type(problem));

  const tilefly_array& left = call.inputs[a_index];
  const tilefly_array& right = call.inputs[b_index];
  if (left.rank == 0 || right.rank == 0) refuse_factors(call, "each needs at least one axis");
  const bool has_rows = left.rank > 1;
  const bool has_columns = right.rank > 1;
  Matrices a(left, has_rows, true);
  Matrices b(right, true, has_columns);
  if (a.columns.length != b.rows.length) refuse_factors(call, "a's columns must equal b's rows");

  std::vector<std::int64_t> shape = broadcast(call, a, b);
  if (has_rows) shape.push_back(a.rows.length);
  if (has_columns) shape.push_back(b.columns.length);
  if (!std::ranges::equal(shape, shape_of(call.output))) {
    fail(Status::invalid, "c is {}, but the product of a ({}) and b ({}) is {}", shape_text(call.output),
         shape_text(left), shape_text(right), shape_text(shape));
  }
  if (is_empty(call.output)) return std::nullopt;
  const std::array sides{shape.size() - 2, shape.size() - 1};  // Problem text has no vectors.
  problem.operands = {operand_along(call, a_index, sides), operand_along(call, b_index, sides),
                      operand_along(call, call.inputs.size(), sides)};

  const Matrices c(call.output, has_rows, has_columns);
  if (c.layout.is_table &&
      overlaps_itself({.type = problem.output_type, .dimensions = {c.rows, c.columns}})) {
    fail(Status::invalid, "c overlaps itself: its strides give two elements of a matrix one address");
  }
  problem.m = a.rows.length;
  problem.n = b.columns.length;
  problem.k = a.columns.length;
  problem.a = a.layout;
  problem.b = b.layout;
  problem.c = c.layout;
  for (std::size_t axis = 0; axis < c.batch.size(); ++axis) {
    problem.batch.push_back({.length = c.batch[axis].length,
                             .a_stride = a.batch[axis].stride,
                             .b_stride = b.batch[axis].stride,
                             .c_stride = c.batch[axis].stride});
  }
  return canonical(std::move(problem));
}

}  // namespace tilefly::api

using namespace tilefly;
using namespace tilefly::api;

tilefly_status tilefly_gemm(const tilefly_array* alpha, const tilefly_array* a, const tilefly_array* b,
                            const tilefly_array* beta, const tilefly_array* c,
                            const tilefly_options* options) {
  return one_call_form(__func__, options,
                       [=] { return call_of(ProductParameters{}, {alpha, a, b, beta}, c); });
}

tilefly_status tilefly_plan_gemm(tilefly_plan** plan, const tilefly_array* alpha, const tilefly_array* a,
                                 const tilefly_array* b, const tilefly_array* beta, const tilefly_array* c,
                                 const tilefly_options* options) {
  return planning_form(__func__, plan, options,
                       [=] { return call_of(ProductParameters{}, {alpha, a, b, beta}, c); });
}

tilefly_status tilefly_matmul(const tilefly_array* a, const tilefly_array* b, const tilefly_array* c,
                              const tilefly_options* options) {
  return one_call_form(__func__, options,
                       [=] { return call_of(ProductParameters{}, {nullptr, a, b, nullptr}, c); });
}
