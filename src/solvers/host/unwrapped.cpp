// A circular convolution that the GPU cannot hold. The CPU repeats the signal's ends in a buffer, which
// leaves an ordinary convolution, and that can be cut into tiles.
#include <ranges>

#include "base/checked.hpp"
#include "base/host_memory.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::signal {
namespace {

struct Unwrapping {
  ConvolutionProblem linear;  ///< With the buffer as its signal.
  CutArguments gather{};
  std::int64_t signals = 1;
  std::size_t bytes = 0;
};

Unwrapping unwrapping_of(const ConvolutionProblem& problem) {
  Unwrapping result{.linear = problem};
  result.linear.circular = false;
  std::vector<std::int64_t> sizes;
  std::vector<Span> spans;
  std::int64_t stride = 1;
  for (FilterAxis& axis : result.linear.axes | std::views::reverse) {
    const std::int64_t size = sizes.emplace_back(axis.length + axis.taps - 1);
    spans.push_back({.size = size,
                     .end = size,
                     .start = axis.offset - (axis.taps - 1),
                     .length = axis.length,
                     .stride = axis.signal_stride});
    axis.signal_length = size;
    axis.offset = axis.taps - 1;
    axis.signal_stride = std::exchange(stride, checked_multiply(stride, size));
  }
  std::vector<ItemLoop> loops;
  for (FilterAxis& loop : result.linear.loops | std::views::reverse) {
    if (loop.signal_stride == 0) continue;
    loops.push_back({.length = loop.length, .stride = loop.signal_stride});
    loop.signal_stride = std::exchange(stride, checked_multiply(stride, loop.length));
    result.signals *= loop.length;
  }
  const ItemShape shape(problem.signal_type, sizes, false);
  result.gather = shape.cut(loops);
  result.gather.wraps = true;
  std::ranges::copy(spans, result.gather.spans);
  result.bytes = shape.buffer_bytes(result.signals);
  return result;
}

Plan build(const Unwrapping& unwrapping, const PlanPointer& child, const Target& cpu) {
  const RowKernel gather(format("gather_{0}_{0}", name_of(unwrapping.linear.signal_type)), cpu);
  return {.run =
              [unwrapping, child, gather](const Run& run) {
                const BorrowedHostMemory buffer(unwrapping.bytes);
                gather(for_batch(unwrapping.gather, {.end = unwrapping.signals}, run.input(), buffer.data()),
                       nullptr);
                child->run(run.on({buffer.data(), run.input(1), run.output()}));
              },
          .workspace_bytes = child->workspace_bytes,
          .children = {child},
          .preparation = child->preparation,
          .prepared_bytes = child->prepared_bytes};
}

Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  if (!problem.circular) return decline("the convolution is not circular");
  const Unwrapping unwrapping = unwrapping_of(problem);
  const std::optional<Choice> choice = planner.choose(unwrapping.linear, target);
  if (!choice) return decline("no solver takes its step {}", to_text(unwrapping.linear));
  const Target cpu{.place = Place::cpu, .threads = target.threads};
  const double copying =
      step_seconds({.bytes = 2 * static_cast<double>(unwrapping.bytes)}, cpu) / cpu.threads;
  return offer_one({.variant = "",
                    .seconds = copying + choice->seconds,
                    .workspace_bytes = choice->workspace_bytes,
                    .build = [=] { return build(unwrapping, choice->build(), cpu); },
                    .compiles = choice->compiles});
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver staged_unwrapped_solver =
    as_last_resort(make_solver<ConvolutionProblem, signal::offer>("staged-unwrapped", Place::staged));

}  // namespace tilefly
