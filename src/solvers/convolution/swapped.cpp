// A filter that is larger than its signal changes places with it, since every method cuts only the signal.
// Nor does any method look for outliers in its filter, so the child gets a copy of the signal without them.
#include <utility>

#include "base/checked.hpp"
#include "base/host_memory.hpp"
#include "solvers/convolution/outliers/cpu_repair.hpp"
#include "solvers/convolution/outliers/cpu_screen.hpp"
#include "solvers/convolution/outliers/guard.hpp"
#include "solvers/convolution/two_phases.hpp"

namespace tilefly::signal {
namespace {

ConvolutionProblem swapped(ConvolutionProblem problem) {
  std::swap(problem.signal_type, problem.filter_type);
  std::swap(problem.conjugate_signal, problem.conjugate_filter);
  for (FilterAxis& loop : problem.loops) std::swap(loop.signal_stride, loop.filter_stride);
  for (FilterAxis& axis : problem.axes) {
    std::swap(axis.signal_stride, axis.filter_stride);
    std::swap(axis.signal_length, axis.taps);
  }
  return problem;
}

struct SignalCopy : DenseSignal {
  outliers::Geometry geometry;
};

SignalCopy copy_of(const ConvolutionProblem& problem) {
  const DenseSignal dense = dense_signal(problem);
  std::vector<outliers::Segments> segments;
  segments.reserve(problem.axes.size());
  for (const FilterAxis& axis : problem.axes) segments.push_back(outliers::whole_axis(axis, false));
  return {dense, outliers::geometry_of(problem, segments, dense.shape.points())};
}

void run_child(const Plan& child, Run run, const std::byte* copy) {
  run.screen = nullptr;  // The copy has been screened.
  child.run(run.on({run.input(1), copy, run.output()}));
}

Plan on_gpu(const SignalCopy& copy, const PlanPointer& child, const Target& target) {
  const std::size_t own_bytes = copy.shape.buffer_bytes(copy.items);
  const auto run = [cut = copy.gather, all = Batch{.end = copy.items}, own_bytes, child,
                    gather = gather_step(copy.shape.type(), copy.shape, target)](Run given) {
    std::byte* const buffer = std::exchange(given.workspace, given.workspace + own_bytes);
    CutArguments arguments = for_batch(cut, all, given.input(), buffer);
    arguments.screen = *given.screen;
    gather(arguments, given.stream);
    run_child(*child, given, buffer);
  };
  return {.run = run, .workspace_bytes = own_bytes + child->workspace_bytes, .children = {child}};
}

/// The copy, whose room the repair then takes for its scratch; and after it each item's threshold.
struct HostBuffer {
  std::size_t thresholds_start;
  std::size_t bytes;
};

HostBuffer host_buffer_of(const SignalCopy& copy) {
  const std::size_t start =
      std::max(copy.shape.buffer_bytes(copy.items), outliers::repair_scratch_bytes(copy.geometry));
  return {start, round_up(start + copy.items * sizeof(outliers::Key), workspace_alignment)};
}

void repair_channels(const SignalCopy& copy, const Run& run, const outliers::Key* thresholds,
                     std::span<std::byte> scratch, int threads) {
  const outliers::Geometry& geometry = copy.geometry;
  for (kernels::Int64 channel = 0; channel < element_count(copy.problem.loops); ++channel) {
    outliers::CpuRepair repair{.signal = run.input(), .filter = run.input(1), .out = run.output()};
    std::int64_t item = 0;
    kernels::Int64 number = channel;
    for (int position = 0; position < geometry.channel_axis_count; ++position) {
      const std::int64_t index = kernels::take_index(number, geometry.channel_axes[position].length);
      repair.offsets.add(geometry.channel_axes[position], index);
      item += index * copy.problem.loops.rbegin()[position].signal_stride / copy.shape.points();
    }
    repair.threshold = thresholds[item];
    for (int axis = 0; axis < outliers::axis_count; ++axis)
      repair.outputs[axis] = {0, geometry.axes[axis].length};
    outliers::repair_on_cpu(geometry, output_type(copy.problem), repair, scratch, threads);
  }
}

/// A staged plan's workspace is on the GPU, so it borrows the buffer.
Plan on_host(const SignalCopy& copy, const PlanPointer& child, const Target& target) {
  const HostBuffer layout = host_buffer_of(copy);
  const bool is_staged = target.place == Place::staged;
  const Target cpu{.threads = target.threads};
  const auto run = [copy, layout, is_staged, child, threads = target.threads,
                    gather = gather_step(copy.shape.type(), copy.shape, cpu),
                    screen = outliers::CpuScreen(copy.geometry, copy.shape, cpu)](Run given) {
    if (is_staged) gpu::synchronize(given.stream);
    const BorrowedHostMemory borrowed(is_staged ? layout.bytes : 0);
    std::byte* const buffer =
        is_staged ? borrowed.data() : std::exchange(given.workspace, given.workspace + layout.bytes);
    auto* const thresholds = reinterpret_cast<outliers::Key*>(buffer + layout.thresholds_start);
    gather(for_batch(copy.gather, {.end = copy.items}, given.input(), buffer), nullptr);
    const bool has_outliers = screen(buffer, copy.items, thresholds);
    run_child(*child, given, buffer);
    if (has_outliers) repair_channels(copy, given, thresholds, {buffer, layout.thresholds_start}, threads);
  };
  return {.run = run,
          .workspace_bytes = (is_staged ? 0 : layout.bytes) + child->workspace_bytes,
          .children = {child}};
}

Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  if (problem.fixed_filter || problem.circular) return decline("the filter is fixed, or the signal repeats");
  if (tap_count(swapped(problem)) >= tap_count(problem))
    return decline("the filter is no larger than the signal");
  const SignalCopy copy = copy_of(problem);
  const bool is_on_gpu = target.place == Place::gpu;
  std::size_t own_bytes = 0;
  if (target.place != Place::staged)
    own_bytes = is_on_gpu ? copy.shape.buffer_bytes(copy.items) : host_buffer_of(copy).bytes;
  const ConvolutionProblem other = swapped(copy.problem);
  const std::optional<Choice> choice =
      planner.choose(other, without_workspace(outliers::within_guard(target), own_bytes));
  if (!choice) return decline("no solver takes {}", to_text(other));

  const Load copying{.rows = copy.items * copy.shape.rows(),
                     .bytes = 2 * static_cast<double>(copy.items * copy.shape.bytes())};
  const Candidate candidate{
      .variant = {},
      .seconds = choice->seconds + step_seconds(copying, is_on_gpu ? target : Target{}),
      .workspace_bytes = own_bytes + choice->workspace_bytes,
      .build = [build = choice->build, copy, target,
                is_on_gpu] { return (is_on_gpu ? on_gpu : on_host)(copy, build(), target); },
      .compiles = choice->compiles};
  return offer_one(is_on_gpu ? outliers::guarded(candidate, problem, copy.geometry, target) : candidate);
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver cpu_swapped_solver =
    make_solver<ConvolutionProblem, signal::offer>("cpu-swapped", Place::cpu);
extern const Solver gpu_swapped_solver =
    make_solver<ConvolutionProblem, signal::offer>("swapped", Place::gpu);
extern const Solver staged_swapped_solver =
    make_solver<ConvolutionProblem, signal::offer>("staged-swapped", Place::staged);

}  // namespace tilefly
