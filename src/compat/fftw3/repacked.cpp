#include "compat/fftw3/repacked.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "base/checked.hpp"
#include "base/host_memory.hpp"

namespace tilefly::fftw {
namespace {

/// Leaves room in a view for a loop on either side.
constexpr std::size_t axes_per_step = TILEFLY_MAX_RANK - 2;

/// Loops over outer axes until Tilefly takes the rest. It refuses a view that is too deep, and an output in
/// which elements coincide.
tilefly_status copy(DType type, std::span<const Axis> axes, std::byte* from, std::byte* to,
                    const tilefly_options& options) {
  if (axes.size() <= TILEFLY_MAX_RANK) {
    tilefly_array source = tilefly_scalar(from, static_cast<std::int32_t>(type));
    tilefly_array target = tilefly_scalar(to, static_cast<std::int32_t>(type));
    for (const Axis& axis : axes) {
      append_axis(source, axis.length, axis.in_stride);
      append_axis(target, axis.length, axis.out_stride);
    }
    const tilefly_status status = tilefly_copy(&source, &target, &options);
    if (status != TILEFLY_INVALID || axes.empty()) return status;
  }
  const Axis& outer = axes.front();
  const auto size = static_cast<std::int64_t>(size_of(type));
  tilefly_status status = TILEFLY_OK;
  for (std::int64_t index = 0; index < outer.length && status == TILEFLY_OK; ++index) {
    status = copy(type, axes.subspan(1), from + index * outer.in_stride * size,
                  to + index * outer.out_stride * size, options);
  }
  return status;
}

/// The loops and then the axes, with the lengths that they have in the input or in the output.
Axes stored_axes(const FftProblem& problem, decltype(input_length) length_of) {
  Axes stored = problem.loops;
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    stored.push_back(problem.axes[axis]);
    stored.back().length = length_of(problem, axis);
  }
  return stored;
}

/// Gives both arrays row-major strides, with real rows padded to the size of their half spectra. Returns the
/// bytes that they share.
std::size_t make_dense(FftProblem& problem) {
  const DType widest =
      problem.kind == FftKind::real_to_real ? problem.precision : complex_of(problem.precision);
  const auto values_per_element = [&](DType type) { return type == widest ? 1 : 2; };
  std::int64_t stride = 1;
  const auto place = [&](Axis& axis, bool is_halved) {
    axis.in_stride = is_halved ? 1 : stride * values_per_element(input_type(problem));
    axis.out_stride = is_halved ? 1 : stride * values_per_element(output_type(problem));
    stride = checked_multiply(stride, is_halved ? axis.length / 2 + 1 : axis.length);
  };
  for (std::size_t axis = problem.axes.size(); axis-- > 0;) {
    place(problem.axes[axis], halves(problem) && axis + 1 == problem.axes.size());
  }
  for (std::size_t loop = problem.loops.size(); loop-- > 0;) place(problem.loops[loop], false);
  return checked_multiply(static_cast<std::size_t>(stride), size_of(widest));
}

/// The half spectrum of a real transform, as a complex problem in place.
FftProblem on_half_spectrum(FftProblem problem) {
  const bool is_input = problem.kind == FftKind::complex_to_real;
  problem.kind = FftKind::complex;
  problem.axes.back().length = problem.axes.back().length / 2 + 1;
  for (Axes* axes : {&problem.axes, &problem.loops}) {
    for (Axis& axis : *axes) axis.in_stride = axis.out_stride = is_input ? axis.in_stride : axis.out_stride;
  }
  return problem;
}

}  // namespace

void Repacked::check_size(Transform transform) { make_dense(transform.problem); }

Repacked::Repacked(const Transform& transform) {
  const FftProblem& given = transform.problem;
  Transform dense{.problem = given, .is_backward = transform.is_backward};
  bytes_ = make_dense(dense.problem);
  add_steps(dense);

  // `side` is the stride of the program's array. The dense array's takes the place of the other.
  const auto copy_of = [&](DType type, auto length_of, std::int64_t Axis::* side,
                           std::int64_t Axis::* other) {
    const bool has_two_parts = transform.is_split && is_complex(type);
    Axes axes = stored_axes(given, length_of);
    const Axes packed = stored_axes(dense.problem, length_of);
    for (std::size_t axis = 0; axis < axes.size(); ++axis)
      axes[axis].*other = packed[axis].*side * (has_two_parts ? 2 : 1);
    return Copy{.type = has_two_parts ? given.precision : type,
                .axes = canonical_loops(std::move(axes)),
                .has_two_parts = has_two_parts};
  };
  gather_ = copy_of(input_type(given), input_length, &Axis::in_stride, &Axis::out_stride);
  scatter_ = copy_of(output_type(given), output_length, &Axis::out_stride, &Axis::in_stride);
}

// The step with the halved axis comes first on the way to a half spectrum, and last on the way from one.
void Repacked::add_steps(const Transform& dense) {
  const FftProblem& whole = dense.problem;
  const FftProblem outer = halves(whole) ? on_half_spectrum(whole) : whole;
  for (std::size_t end = whole.axes.size(); end > 0;) {
    const std::size_t begin = end - std::min(end, axes_per_step);
    Transform step{.problem = along_axes(steps_.empty() ? whole : outer, begin, end),
                   .is_backward = dense.is_backward};
    step.problem.loops = canonical_loops(std::move(step.problem.loops));
    steps_.emplace(whole.kind == FftKind::complex_to_real ? steps_.begin() : steps_.end(), step);
    end = begin;
  }
}

compat::Attempt Repacked::run_in(std::byte* dense, const Arrays& arrays,
                                 const tilefly_options& options) const {
  tilefly_status status = TILEFLY_OK;
  const auto then_copy = [&](const Copy& part, void* from, void* to) {
    if (status != TILEFLY_OK) return;
    status = copy(part.type, part.axes, static_cast<std::byte*>(from), static_cast<std::byte*>(to), options);
  };
  then_copy(gather_, arrays.in, dense);
  if (gather_.has_two_parts) then_copy(gather_, arrays.in_imaginary, dense + size_of(gather_.type));
  for (const Direct& step : steps_) {
    if (status == TILEFLY_OK) status = step.run(dense, dense, options);
  }
  // So far only the dense array has been written to, however late the failure came.
  if (status != TILEFLY_OK) return {.status = status, .can_retry = true};
  then_copy(scatter_, dense, arrays.out);
  if (scatter_.has_two_parts) then_copy(scatter_, dense + size_of(scatter_.type), arrays.out_imaginary);
  return {.status = status};
}

compat::Attempt Repacked::run(const Arrays& arrays, const tilefly_options& options) const {
  if (options.device == 0) return run_in(BorrowedHostMemory(bytes_).data(), arrays, options);
  void* memory = nullptr;
  const tilefly_status status = tilefly_malloc(&memory, bytes_, TILEFLY_MEMORY_DEVICE, &options);
  const std::unique_ptr<void, decltype(&tilefly_free)> owner(memory, tilefly_free);
  return status == TILEFLY_OK ? run_in(static_cast<std::byte*>(memory), arrays, options)
                              : compat::Attempt{.status = status};
}

}  // namespace tilefly::fftw
