#include "compat/fftw3/direct.hpp"

namespace tilefly::fftw {

void append_axis(tilefly_array& view, std::int64_t length, std::int64_t stride) {
  view.shape[view.rank] = length;
  view.stride[view.rank] = stride;
  ++view.rank;
}

bool Direct::can_describe(const Transform& transform) {
  return !transform.is_split &&
         transform.problem.axes.size() + transform.problem.loops.size() <= TILEFLY_MAX_RANK;
}

// A halved axis comes last, which is where Tilefly looks for one that is too short to tell by its lengths.
Direct::Direct(const Transform& transform)
    : is_real_to_real_(transform.problem.kind == FftKind::real_to_real), is_backward_(transform.is_backward) {
  const FftProblem& problem = transform.problem;
  in_.dtype = static_cast<std::int32_t>(input_type(problem));
  out_.dtype = static_cast<std::int32_t>(output_type(problem));
  for (const Axis& loop : problem.loops) {
    append_axis(in_, loop.length, loop.in_stride);
    append_axis(out_, loop.length, loop.out_stride);
  }
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    axes_ |= TILEFLY_AXIS(in_.rank);
    if (is_real_to_real_) kinds_[in_.rank] = static_cast<std::int32_t>(problem.real_kinds[axis]);
    append_axis(in_, input_length(problem, axis), problem.axes[axis].in_stride);
    append_axis(out_, output_length(problem, axis), problem.axes[axis].out_stride);
  }
}

Direct::~Direct() {
  for (const auto& plan : cpu_plans_) tilefly_plan_destroy(plan);
}

tilefly_status Direct::call(tilefly_plan** plan, void* in, void* out, const tilefly_options& options) const {
  tilefly_array from = in_;
  tilefly_array to = out_;
  from.data = in;
  to.data = out;
  const auto either = [&](auto planner, auto operation, auto axes) {
    return plan != nullptr ? planner(plan, &from, &to, axes, TILEFLY_NORM_NONE, &options)
                           : operation(&from, &to, axes, TILEFLY_NORM_NONE, &options);
  };
  if (is_real_to_real_) return either(tilefly_plan_r2r, tilefly_r2r, kinds_.data());
  return is_backward_ ? either(tilefly_plan_ifft, tilefly_ifft, axes_)
                      : either(tilefly_plan_fft, tilefly_fft, axes_);
}

tilefly_status Direct::run(void* in, void* out, const tilefly_options& options) const {
  if (options.backend != TILEFLY_BACKEND_CPU) return call(nullptr, in, out, options);
  std::atomic<tilefly_plan*>& kept = cpu_plans_[in == out ? 1 : 0];
  if (kept == nullptr) {
    // Threads that race here each plan, and all but one throw theirs away. So a fork finds no lock held.
    tilefly_plan* made = nullptr;
    if (const tilefly_status status = call(&made, in, out, options); status != TILEFLY_OK) return status;
    if (tilefly_plan* none = nullptr; !kept.compare_exchange_strong(none, made)) tilefly_plan_destroy(made);
  }
  return tilefly_run(kept, &in, &out, nullptr);
}

}  // namespace tilefly::fftw
