// Fourier and real-to-real transforms, and copies: the operations that read one array and write another.
#include <algorithm>
#include <array>

#include "api/boundary/forms.hpp"
#include "api/operations/operations.hpp"
#include "base/error.hpp"
#include "problem/call_forms.hpp"

namespace tilefly::api {
namespace {

constexpr std::size_t no_axis = TILEFLY_MAX_RANK;

/// `in` and `out` have the arithmetic's shapes and types. Messages name the arrays as they were `given`.
struct Pair {
  explicit Pair(const Call& whole) : Pair(whole, whole) {}
  Pair(const Call& whole, const Call& as_given)
      : call(whole),
        given(as_given),
        in(call.inputs[0]),
        out(call.output),
        in_name(roles_of(call)[0].name),
        out_name(roles_of(call)[1].name) {
    if (in.rank != out.rank) refuse_shapes("their ranks must be equal");
  }

  [[nodiscard]] std::size_t rank() const { return shape_of(in).size(); }

  [[nodiscard]] Axis axis(std::size_t index) const {
    return {.length = std::max(in.shape[index], out.shape[index]),
            .in_stride = stride_of(in, index),
            .out_stride = stride_of(out, index)};
  }

  /// Their boxes run along the transformed axes, with the halved one last.
  [[nodiscard]] std::array<Operand, 2> operands(std::size_t halved = no_axis) const {
    InlineVector<std::size_t, TILEFLY_MAX_RANK> axes;
    for (std::size_t index = 0; index < rank(); ++index) {
      if (index != halved && call.transforms(static_cast<int>(index))) axes.push_back(index);
    }
    if (halved != no_axis) axes.push_back(halved);
    return {operand_along(call, 0, axes), operand_along(call, 1, axes)};
  }

  /// Throws if there is an output to compute, but no input.
  [[nodiscard]] bool has_work() const {
    if (is_empty(given.output)) return false;
    if (is_empty(given.inputs[0])) refuse_shapes("a transform needs at least one input value");
    return true;
  }

  void require_equal_shapes() const {
    if (!std::ranges::equal(shape_of(in), shape_of(out))) refuse_shapes("their shapes must be equal");
  }

  [[noreturn]] void refuse_shapes(const std::string& rule) const {
    fail(Status::invalid, "{} is {} but {} is {}; {}", in_name, shape_text(given.inputs[0]), out_name,
         shape_text(given.output), rule);
  }

  [[noreturn]] void refuse_types(const char* rule) const {
    fail(Status::invalid, "{} is {} and {} is {}; {}", in_name, name_of(type_of(given.inputs[0])), out_name,
         name_of(type_of(given.output)), rule);
  }

  const Call& call;
  const Call& given;
  const tilefly_array& in;
  const tilefly_array& out;
  const char* in_name;
  const char* out_name;
};

double scale_for(const TransformParameters& transform, std::int32_t norm, double period) {
  return transform.scale.value_or(tilefly::scale_for(norm, transform.inverse, period));
}

FftProblem bare_transform(const Pair& arrays, bool in_place) {
  const DType precision = real_of(type_of(arrays.in));
  if (precision != real_of(type_of(arrays.out))) {
    arrays.refuse_types("their precisions must be equal, and a narrow type's is single");
  }
  if (in_place && !arrays.call.operands.empty()) {
    fail(Status::unsupported,
         "in and out have the same data, but a padded, cropped or narrow transform cannot be in place; give "
         "out memory of its own");
  }
  return {.kind = FftKind::real_to_real, .precision = precision, .in_place = in_place};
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
    return has_flag(array, TILEFLY_CENTERED) && !is_half_spectrum ? array.shape[index] / 2 : 0;
  };
  axis.in_origin = origin_in(arrays.call.stored_array(0));
  axis.out_origin = origin_in(arrays.call.stored_array(1));
  return axis;
}

std::optional<Problem> fourier_problem(FftProblem problem, const Pair& arrays,
                                       const TransformParameters& transform) {
  check_norm(transform.norm);
  const std::uint32_t axes = resolve_axes(transform.axes, arrays.rank());
  problem.kind = fourier_kind(arrays, axes);
  const bool has_half = arrays.in.dtype != arrays.out.dtype;
  if (!has_half) arrays.require_equal_shapes();
  const std::size_t halved = has_half ? halved_axis(arrays, axes).value_or(no_axis) : no_axis;
  if (!arrays.has_work()) return std::nullopt;

  for (std::size_t index = 0; index < arrays.rank(); ++index) {
    if ((axes & TILEFLY_AXIS(index)) == 0) {
      problem.loops.push_back(arrays.axis(index));
    } else if (index != halved) {
      problem.axes.push_back(transformed_axis(arrays, index, false));
    }
  }
  if (has_half) problem.axes.push_back(halved == no_axis ? Axis{} : transformed_axis(arrays, halved, true));
  problem.scale = scale_for(transform, transform.norm, static_cast<double>(element_count(problem.axes)));
  problem.conjugate_input = transform.inverse != has_flag(arrays.in, TILEFLY_CONJUGATE);
  problem.conjugate_output = transform.inverse;
  problem.hermitian_scratch_input = transform.scratch_input;
  problem.operands = arrays.operands(halved);
  return canonical(std::move(problem));
}

std::optional<Problem> real_to_real_problem(FftProblem problem, const Pair& arrays,
                                            const TransformParameters& transform) {
  const auto [norm, orthogonalize] = real_norm_of(transform.norm);
  if (is_complex(type_of(arrays.in)) || is_complex(type_of(arrays.out))) {
    arrays.refuse_types("both must be real");
  }
  arrays.require_equal_shapes();
  for (std::size_t index = 0; index < arrays.rank(); ++index) {
    const std::int32_t kind = transform.kinds.value()[index];
    const bool transformed = kind != TILEFLY_KIND_NONE;
    (transformed ? problem.axes : problem.loops).push_back(arrays.axis(index));
    if (!transformed) continue;
    problem.real_kinds.push_back(real_kind_of(kind, index, arrays.out.shape[index], transform.inverse));
  }
  if (!arrays.has_work()) return std::nullopt;

  problem.scale = scale_for(transform, norm, period_of(problem));
  problem.orthogonalize = orthogonalize;
  problem.operands = arrays.operands();
  return canonical(std::move(problem));
}

std::optional<Problem> round_trip_problem(FftProblem forward, const Pair& arrays,
                                          const TransformParameters& trip) {
  const bool is_real = !is_complex(type_of(arrays.in));
  const tilefly_array spectrum = spectrum_of(arrays.call);
  FftProblem inverse = forward;
  forward.kind = is_real ? FftKind::real_to_complex : FftKind::complex;
  inverse.kind = is_real ? FftKind::complex_to_real : FftKind::complex;
  for (std::size_t index = 0; index < arrays.rank(); ++index) {
    const auto list =
        arrays.call.transforms(static_cast<int>(index)) ? &FftProblem::axes : &FftProblem::loops;
    (forward.*list).emplace_back(arrays.axis(index)).out_stride = stride_of(spectrum, index);
    (inverse.*list).emplace_back(arrays.axis(index)).in_stride = stride_of(spectrum, index);
  }
  forward.conjugate_input = !is_real && has_flag(arrays.in, TILEFLY_CONJUGATE);
  forward.operands.front() = arrays.operands().front();
  inverse.conjugate_input = true;
  inverse.conjugate_output = !is_real;
  inverse.scale = trip.scale.value_or(1 / static_cast<double>(element_count(forward.axes)));
  inverse.operands.back() = arrays.operands().back();
  return RoundTripProblem{forward, inverse, trip.middle};
}

std::optional<Problem> transform_problem(const Pair& arrays) {
  const auto& transform = arrays.call.as<TransformParameters>();
  if (transform.middle) return round_trip_problem(bare_transform(arrays, false), arrays, transform);
  return (transform.kinds ? real_to_real_problem : fourier_problem)(
      bare_transform(arrays, arrays.call.in_place()), arrays, transform);
}

/// A list with an entry for each axis of `out`.
template <class List>
List by_axis(const typename List::value_type* given, const tilefly_array& out, const char* name,
             const char* entry) {
  List list{};
  // check_arrays refuses any other rank.
  if (out.rank > 0 && out.rank <= TILEFLY_MAX_RANK) {
    if (given == nullptr) fail(Status::invalid, "{} is NULL; pass {} for each axis", name, entry);
    std::copy_n(given, out.rank, list.begin());
  }
  return list;
}

auto fourier(bool inverse, const tilefly_array* in, const tilefly_array* out, std::uint32_t axes,
             std::int32_t norm) {
  return [=] { return transform_call({.inverse = inverse, .axes = axes, .norm = norm}, in, out); };
}

auto real_to_real(bool inverse, const tilefly_array* in, const tilefly_array* out, const std::int32_t* kinds,
                  std::int32_t norm) {
  return [=] {
    Call call = transform_call({.inverse = inverse, .norm = norm}, in, out);
    std::get<TransformParameters>(call.parameters).kinds =
        by_axis<TransformParameters::Kinds>(kinds, call.output, "kinds", "a TILEFLY_KIND_* value");
    return call;
  };
}

/// Adds lengths to either of those two.
auto sized(auto describe, const std::int64_t* lengths) {
  return [=] {
    Call call = describe();
    std::get<TransformParameters>(call.parameters).lengths =
        by_axis<TransformParameters::Lengths>(lengths, call.output, "lengths", "a length, or 0,");
    return call;
  };
}

}  // namespace

Call transform_call(const TransformParameters& transform, const tilefly_array* in, const tilefly_array* out) {
  Call call = call_of(transform, {in}, out);
  if (in == out) {
    call.inputs[0].flags &= ~std::uint32_t{TILEFLY_IN_PLACE};
    call.output.flags &= ~std::uint32_t{TILEFLY_CONJUGATE};
  }
  return call;
}

Roles roles_of(const TransformParameters& transform) {
  static constexpr std::array<Role, 2> real{{{"in", TILEFLY_CONJUGATE}, {"out", TILEFLY_IN_PLACE}}};
  static constexpr std::array<Role, 2> fourier{
      {{"in", TILEFLY_CONJUGATE | TILEFLY_CENTERED}, {"out", TILEFLY_IN_PLACE | TILEFLY_CENTERED}}};
  static constexpr std::array<Role, 2> with_lengths{
      {{"in", fourier[0].flags | TILEFLY_AROUND_ZERO}, {"out", fourier[1].flags | TILEFLY_AROUND_ZERO}}};
  if (transform.kinds) return real;
  return transform.lengths ? with_lengths : fourier;
}

std::optional<Problem> problem_of(const Call& call, const TransformParameters& transform) {
  const Pair arrays(call);
  if (!needs_operands(call)) return transform_problem(arrays);
  if (transform.middle) arrays.refuse_types("a round trip needs single or double precision");
  if (is_narrow_integer(type_of(arrays.out))) arrays.refuse_types("only the input may hold integers");
  return transform_problem(Pair(with_operands(call), call));
}

Roles roles_of(const CopyParameters& /*copy*/) {
  static constexpr std::array<Role, 2> roles{{{"from", TILEFLY_CONJUGATE}, {"to"}}};
  return roles;
}

std::optional<Problem> problem_of(const Call& call, const CopyParameters& copy) {
  const Pair arrays(call);
  if (arrays.in.dtype != arrays.out.dtype) arrays.refuse_types("a copy does not convert");
  arrays.require_equal_shapes();
  if (is_narrow(type_of(arrays.in)) && is_complex(type_of(arrays.in)) &&
      has_flag(arrays.in, TILEFLY_CONJUGATE)) {
    fail(Status::unsupported, "from is {}, which a copy cannot conjugate; clear TILEFLY_CONJUGATE",
         name_of(type_of(arrays.in)));
  }
  if (is_empty(arrays.out)) return std::nullopt;
  CopyProblem problem{.type = type_of(arrays.in),
                      .scale = copy.scale.value_or(1),
                      .conjugate = has_flag(arrays.in, TILEFLY_CONJUGATE)};
  for (std::size_t index = 0; index < arrays.rank(); ++index) problem.axes.push_back(arrays.axis(index));
  return canonical(std::move(problem));
}

}  // namespace tilefly::api

using namespace tilefly;
using namespace tilefly::api;

tilefly_status tilefly_fft(const tilefly_array* in, const tilefly_array* out, uint32_t axes, int32_t norm,
                           const tilefly_options* options) {
  return one_call_form(__func__, options, fourier(false, in, out, axes, norm));
}

tilefly_status tilefly_plan_fft(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                uint32_t axes, int32_t norm, const tilefly_options* options) {
  return planning_form(__func__, plan, options, fourier(false, in, out, axes, norm));
}

tilefly_status tilefly_ifft(const tilefly_array* in, const tilefly_array* out, uint32_t axes, int32_t norm,
                            const tilefly_options* options) {
  return one_call_form(__func__, options, fourier(true, in, out, axes, norm));
}

tilefly_status tilefly_plan_ifft(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                 uint32_t axes, int32_t norm, const tilefly_options* options) {
  return planning_form(__func__, plan, options, fourier(true, in, out, axes, norm));
}

tilefly_status tilefly_r2r(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                           int32_t norm, const tilefly_options* options) {
  return one_call_form(__func__, options, real_to_real(false, in, out, kinds, norm));
}

tilefly_status tilefly_plan_r2r(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                const int32_t* kinds, int32_t norm, const tilefly_options* options) {
  return planning_form(__func__, plan, options, real_to_real(false, in, out, kinds, norm));
}

tilefly_status tilefly_ir2r(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                            int32_t norm, const tilefly_options* options) {
  return one_call_form(__func__, options, real_to_real(true, in, out, kinds, norm));
}

tilefly_status tilefly_plan_ir2r(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                 const int32_t* kinds, int32_t norm, const tilefly_options* options) {
  return planning_form(__func__, plan, options, real_to_real(true, in, out, kinds, norm));
}

tilefly_status tilefly_fft_sized(const tilefly_array* in, const tilefly_array* out, const int64_t* lengths,
                                 int32_t norm, const tilefly_options* options) {
  return one_call_form(__func__, options, sized(fourier(false, in, out, 0, norm), lengths));
}

tilefly_status tilefly_plan_fft_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                      const int64_t* lengths, int32_t norm, const tilefly_options* options) {
  return planning_form(__func__, plan, options, sized(fourier(false, in, out, 0, norm), lengths));
}

tilefly_status tilefly_ifft_sized(const tilefly_array* in, const tilefly_array* out, const int64_t* lengths,
                                  int32_t norm, const tilefly_options* options) {
  return one_call_form(__func__, options, sized(fourier(true, in, out, 0, norm), lengths));
}

tilefly_status tilefly_plan_ifft_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                       const int64_t* lengths, int32_t norm, const tilefly_options* options) {
  return planning_form(__func__, plan, options, sized(fourier(true, in, out, 0, norm), lengths));
}

tilefly_status tilefly_r2r_sized(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                                 const int64_t* lengths, int32_t norm, const tilefly_options* options) {
  return one_call_form(__func__, options, sized(real_to_real(false, in, out, kinds, norm), lengths));
}

tilefly_status tilefly_plan_r2r_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                      const int32_t* kinds, const int64_t* lengths, int32_t norm,
                                      const tilefly_options* options) {
  return planning_form(__func__, plan, options, sized(real_to_real(false, in, out, kinds, norm), lengths));
}

tilefly_status tilefly_ir2r_sized(const tilefly_array* in, const tilefly_array* out, const int32_t* kinds,
                                  const int64_t* lengths, int32_t norm, const tilefly_options* options) {
  return one_call_form(__func__, options, sized(real_to_real(true, in, out, kinds, norm), lengths));
}

tilefly_status tilefly_plan_ir2r_sized(tilefly_plan** plan, const tilefly_array* in, const tilefly_array* out,
                                       const int32_t* kinds, const int64_t* lengths, int32_t norm,
                                       const tilefly_options* options) {
  return planning_form(__func__, plan, options, sized(real_to_real(true, in, out, kinds, norm), lengths));
}

tilefly_status tilefly_copy(const tilefly_array* from, const tilefly_array* to,
                            const tilefly_options* options) {
  return one_call_form(__func__, options, [=] { return call_of(CopyParameters{}, {from}, to); });
}
