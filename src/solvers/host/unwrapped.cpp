// A circular convolution that the GPU cannot hold. The CPU repeats the signal's ends in a buffer, which
// leaves an ordinary convolution, and that can be cut into tiles.

#include "base/host_memory.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::signal {
namespace {

Plan build(const DenseSignal& dense, const PlanPointer& child, const Target& cpu) {
  return {.run =
              [dense, child, gather = gather_step(dense.shape.type(), dense.shape, cpu)](const Run& run) {
                const BorrowedHostMemory buffer(dense.shape.buffer_bytes(dense.items));
                gather(for_batch(dense.gather, {.end = dense.items}, run.input(), buffer.data()), nullptr);
                child->run(run.on({buffer.data(), run.input(1), run.output()}));
              },
          .workspace_bytes = child->workspace_bytes,
          .children = {child},
          .preparation = child->preparation,
          .prepared_bytes = child->prepared_bytes};
}

Offer offer(const ConvolutionProblem& problem, const Target& target, Planner& planner) {
  if (!problem.circular) return decline("the convolution is not circular");
  const DenseSignal dense = dense_signal(problem);
  const std::optional<Choice> choice = planner.choose(dense.problem, target);
  if (!choice) return decline("no solver takes its step {}", to_text(dense.problem));
  const Target cpu{.place = Place::cpu, .threads = target.threads};
  const double copying =
      step_seconds({.bytes = 2 * static_cast<double>(dense.shape.buffer_bytes(dense.items))}, cpu) /
      cpu.threads;
  return offer_one({.variant = "",
                    .seconds = copying + choice->seconds,
                    .workspace_bytes = choice->workspace_bytes,
                    .build = [=] { return build(dense, choice->build(), cpu); },
                    .compiles = choice->compiles});
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver staged_unwrapped_solver =
    as_last_resort(make_solver<ConvolutionProblem, signal::offer>("staged-unwrapped", Place::staged));

}  // namespace tilefly
