// The problems that read one array and write another.
#include <algorithm>

#include "api/operations/operations.hpp"
#include "base/error.hpp"

namespace tilefly::api {
namespace {

constexpr std::size_t no_axis = TILEFLY_MAX_RANK;

struct Pair {
  explicit Pair(const Arguments& arguments)
      : in(*arguments.arrays[in_slot]),
        out(arguments.output()),
        in_name(name_of(arguments.routine, in_slot)),
        out_name(name_of(arguments.routine, out_slot)) {
    if (in.rank != out.rank) refuse_shapes("their ranks must be equal");
  }

  [[nodiscard]] std::size_t rank() const { return shape_of(in).size(); }

  [[nodiscard]] Axis axis(std::size_t index) const {
    return {.length = std::max(in.shape[index], out.shape[index]),
            .in_stride = stride_of(in, index),
            .out_stride = stride_of(out, index)};
  }

  void require_equal_shapes() const {
    if (!std::ranges::equal(shape_of(in), shape_of(out))) refuse_shapes("their shapes must be equal");
  }

  [[noreturn]] void refuse_shapes(const std::string& rule) const {
    fail(Status::invalid, "{} is {} but {} is {}; {}", in_name, shape_text(in), out_name, shape_text(out),
         rule);
  }

  [[noreturn]] void refuse_types(const char* rule) const {
    fail(Status::invalid, "{} is {} and {} is {}; {}", in_name, name_of(type_of(in)), out_name,
         name_of(type_of(out)), rule);
  }

  const tilefly_array& in;
  const tilefly_array& out;
  const char* in_name;
  const char* out_name;
};

bool is_inverse(const Arguments& arguments) {
  return arguments.routine == Routine::ifft || arguments.routine == Routine::ir2r;
}

double scale_for(const Arguments& arguments, double period) {
  return arguments.scale.value_or(tilefly::scale_for(arguments.norm, is_inverse(arguments), period));
}

FftProblem bare_transform(const Arguments& arguments, const Pair& arrays) {
  check_norm(arguments.norm);
  const DType precision = real_of(type_of(arrays.in));
  if (precision != real_of(type_of(arrays.out))) arrays.refuse_types("their precisions must be equal");
  if (is_half(precision)) {
    fail(Status::unsupported, "in is {}; transforms need single or double precision", name_of(precision));
  }
  return {.kind = FftKind::real_to_real, .precision = precision, .in_place = arguments.in_place()};
}

/// Nothing if no axis is transformed.
std::optional<std::size_t> halved_axis(const Pair& arrays, std::uint32_t axes) {
  const bool real_input = !is_complex(type_of(arrays.in));
  const auto real = shape_of(real_input ? arrays.in : arrays.out);
  const auto half = shape_of(real_input ? arrays.out : arrays.in);
  std::optional<std::size_t> differing;
  std::optional<std::size_t> highest_short;
  for (std::size_t axis = 0; axis < real.size(); ++axis) {
    const bool transformed = (axes & TILEFLY_AXIS(axis)) != 0;
    if (real[axis] == half[axis]) {
      if (transformed && real[axis] <= 2) highest_short = axis;
    } else if (!transformed || differing) {
      arrays.refuse_shapes("only one axis may differ, and it must be a transformed one");
    } else if (half[axis] != real[axis] / 2 + 1) {
      arrays.refuse_shapes(
          format("{} real values have a half spectrum of {}", real[axis], real[axis] / 2 + 1));
    } else {
      differing = axis;
    }
  }
  if (axes != 0 && !differing && !highest_short) {
    arrays.refuse_shapes("one transformed axis must be n long in the real array and n/2 + 1 in the complex");
  }
  return differing ? differing : highest_short;
}

FftKind fourier_kind(const Pair& arrays, std::uint32_t axes) {
  const bool complex_output = is_complex(type_of(arrays.out));
  if (is_complex(type_of(arrays.in))) return complex_output ? FftKind::complex : FftKind::complex_to_real;
  if (complex_output) return FftKind::real_to_complex;
  if (axes != 0) arrays.refuse_types("make one of them complex, or call tilefly_r2r");
  return FftKind::real_to_real;
}

Axis transformed_axis(const Pair& arrays, std::size_t index, bool is_halved) {
  Axis axis = arrays.axis(index);
  const auto origin_in = [&](const tilefly_array& array) {
    const bool is_half_spectrum = is_halved && is_complex(type_of(array));
    return has_flag(array, TILEFLY_CENTERED) && !is_half_spectrum ? axis.length / 2 : 0;
  };
  axis.in_origin = origin_in(arrays.in);
  axis.out_origin = origin_in(arrays.out);
  return axis;
}

}  // namespace

std::optional<Problem> fourier_problem(const Arguments& arguments) {
  const Pair arrays(arguments);
  FftProblem problem = bare_transform(arguments, arrays);
  const std::uint32_t axes = resolve_axes(arguments.axes, arrays.rank());
  problem.kind = fourier_kind(arrays, axes);
  const bool has_half = arrays.in.dtype != arrays.out.dtype;
  if (!has_half) arrays.require_equal_shapes();
  const std::size_t halved = has_half ? halved_axis(arrays, axes).value_or(no_axis) : no_axis;
  if (is_empty(arrays.out)) return std::nullopt;
  if (is_empty(arrays.in)) arrays.refuse_shapes("a transform needs at least one input value");

  for (std::size_t index = 0; index < arrays.rank(); ++index) {
    if ((axes & TILEFLY_AXIS(index)) == 0) {
      problem.loops.push_back(arrays.axis(index));
    } else if (index != halved) {
      problem.axes.push_back(transformed_axis(arrays, index, false));
    }
  }
  if (has_half) problem.axes.push_back(halved == no_axis ? Axis{} : transformed_axis(arrays, halved, true));
  problem.scale = scale_for(arguments, static_cast<double>(element_count(problem.axes)));
  problem.conjugate_input = is_inverse(arguments) != has_flag(arrays.in, TILEFLY_CONJUGATE);
  problem.conjugate_output = is_inverse(arguments);
  problem.hermitian_scratch_input = arguments.hermitian_scratch_input;
  return canonical(std::move(problem));
}

std::optional<Problem> real_to_real_problem(const Arguments& arguments) {
  const Pair arrays(arguments);
  FftProblem problem = bare_transform(arguments, arrays);
  if (is_complex(type_of(arrays.in)) || is_complex(type_of(arrays.out))) {
    arrays.refuse_types("both must be real");
  }
  arrays.require_equal_shapes();
  for (std::size_t index = 0; index < arrays.rank(); ++index) {
    const bool transformed = arguments.kinds[index] != TILEFLY_KIND_NONE;
    (transformed ? problem.axes : problem.loops).push_back(arrays.axis(index));
    if (!transformed) continue;
    problem.real_kinds.push_back(
        real_kind_of(arguments.kinds[index], index, arrays.out.shape[index], is_inverse(arguments)));
  }
  if (is_empty(arrays.out)) return std::nullopt;

  double period = 1;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    period *= static_cast<double>(period_of(problem.real_kinds[axis], problem.axes[axis].length));
  }
  problem.scale = scale_for(arguments, period);
  problem.orthogonalize = arguments.norm == TILEFLY_NORM_ORTHO;
  return canonical(std::move(problem));
}

std::optional<Problem> copy_problem(const Arguments& arguments) {
  const Pair arrays(arguments);
  if (arrays.in.dtype != arrays.out.dtype) arrays.refuse_types("a copy does not convert");
  arrays.require_equal_shapes();
  if (is_empty(arrays.out)) return std::nullopt;
  CopyProblem problem{.type = type_of(arrays.in),
                      .scale = arguments.scale.value_or(1),
                      .conjugate = has_flag(arrays.in, TILEFLY_CONJUGATE)};
  for (std::size_t index = 0; index < arrays.rank(); ++index) problem.axes.push_back(arrays.axis(index));
  return canonical(std::move(problem));
}

}  // namespace tilefly::api
