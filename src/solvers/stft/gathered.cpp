// A short-time transform round another solver's: chunks of windowed frames are gathered into a buffer,
// transformed there, and stored as they are or as magnitudes or powers.
#include <algorithm>
#include <array>
#include <ranges>

#include "base/checked.hpp"
#include "solvers/signal/chunks.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::signal {
namespace {

struct Cuts {
  CutArguments gather;
  CutArguments scatter;
};

Cuts cuts_of(const StftProblem& problem, const ItemShape& frame) {
  std::vector<ItemLoop> in{{.length = problem.frames, .shifts = {problem.hop}}};
  std::vector<ItemLoop> out{{.length = problem.frames, .stride = problem.frame_stride}};
  for (const Axis& loop : problem.loops | std::views::reverse) {
    in.push_back({.length = loop.length, .stride = loop.in_stride});
    out.push_back({.length = loop.length, .stride = loop.out_stride});
  }
  Cuts cuts{.gather = frame.cut(in),
            .scatter = ItemShape(complex_of(frame.type()), {bin_count(problem)}, false).cut(out)};
  cuts.gather.spans[0] = {.size = problem.length,
                          .end = problem.window.length(),
                          .start = -problem.padding,
                          .length = problem.samples,
                          .stride = problem.sample_stride};
  cuts.gather.conjugate = problem.conjugate_input;
  cuts.gather.reflects = problem.reflects;
  cuts.scatter.spans[0].length = bin_count(problem);
  cuts.scatter.spans[0].stride = problem.bin_stride;
  return cuts;
}

BuiltChunks build(const StftProblem& problem, const ItemShape& frame, std::int64_t places,
                  const PlanPointer& child, const Target& target) {
  constexpr std::array results{"scatter", "magnitude", "power"};
  const DType type = problem.signal_type;
  const RowKernel gather(format("gather_{0}_{0}", name_of(type)), target);
  const RowKernel scatter(
      format("{}_{}", results[static_cast<std::size_t>(problem.spectrum)], name_of(complex_of(type))),
      target);
  const Table window = make_table(problem.window.values(), type, target);
  Cuts cuts = cuts_of(problem, frame);
  cuts.gather.window = window.memory.get();
  const std::int64_t frames = problem.frames * element_count(problem.loops);
  return {
      .body =
          [=, kept = window.memory](const Run& run, std::byte* buffer, std::int64_t begin, std::int64_t end) {
            for (std::int64_t first = begin * places; first < end * places; first += places) {
              const std::int64_t limit = std::min(first + places, frames);
              gather(for_batch(cuts.gather, {first, limit, places}, run.input(), buffer), run.stream);
              transform(*child, buffer, buffer, run);
              scatter(for_batch(cuts.scatter, {first, limit}, buffer, run.output()), run.stream);
            }
          },
      .table_bytes = window.bytes};
}

Offer offer(const StftProblem& problem, const Target& target, Planner& planner) {
  if (problem.inverse) return decline("it takes the forward transform");
  const ItemShape frame(problem.signal_type, {problem.length}, true);
  const std::int64_t frames = problem.frames * element_count(problem.loops);
  const std::int64_t places = part_size(frames, most_items(frame.bytes(), target));
  const auto seconds_with = [&](std::int64_t count, DType type, std::int64_t stride) {
    const double bytes =
        strided_bytes(places * count, type, stride) + static_cast<double>(places * frame.bytes());
    return step_seconds({.rows = places, .bytes = bytes}, target);
  };
  return offer_chunks(
      {.count = divide_up(frames, places),
       .buffer_bytes = frame.buffer_bytes(places),
       .step_seconds = seconds_with(problem.window.length(), problem.signal_type, problem.sample_stride) +
                       seconds_with(bin_count(problem), spectrum_type(problem), problem.bin_stride),
       .transforms = {{frame.forward(places)}},
       .build = [=](const std::vector<PlanPointer>& transforms,
                    const Target& each) { return build(problem, frame, places, transforms[0], each); }},
      target, planner);
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver cpu_gathered_frames_solver =
    make_solver<StftProblem, signal::offer>("cpu-frames", Place::cpu);
extern const Solver gpu_gathered_frames_solver =
    make_solver<StftProblem, signal::offer>("gathered-frames", Place::gpu);

}  // namespace tilefly
