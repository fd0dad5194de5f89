// The inverse short-time transform within the FFT kernel. A tile's frames stay in shared memory, where its
// last step windows and adds them.
#include <algorithm>
#include <cmath>

#include "base/checked.hpp"
#include "solvers/fft/pass/candidates.hpp"
#include "solvers/fft/pass/search.hpp"
#include "solvers/stft/one_frame.hpp"

namespace tilefly {
namespace {

/// The step that adds them is unrolled.
constexpr std::int64_t most_overlapping_frames = 16;
/// More frames in a tile would save little of what tiles compute twice.
constexpr std::int64_t most_frames_in_tile = 128;

/// With a peak of 1, so that the squares of its values stay in range.
std::pair<Window, double> normalised(const Window& window) {
  std::vector<double> values = window.values();
  const double peak = std::abs(std::ranges::max(values, {}, [](double value) { return std::abs(value); }));
  for (double& value : values) value /= peak;
  return {Window(std::move(values)), peak};
}

/// The samples fall into blocks of one hop, where block b starts with frame b. A tile makes the blocks of all
/// its frames but the first `shared`, which the tile before it has too.
pass::PassTask task_for(const StftProblem& problem, const Window& window, std::int64_t frames,
                        std::int64_t shared) {
  const std::int64_t step = frames - shared;
  const std::int64_t first_block = problem.padding / problem.hop;
  const std::int64_t blocks = (problem.padding + problem.samples - 1) / problem.hop + 1 - first_block;
  const auto frame_loop = [&](std::int64_t length, std::int64_t every) {
    return pass::PassLoop{.length = length,
                          .in_stride = every * problem.frame_stride,
                          .out_stride = every * problem.hop * problem.sample_stride,
                          .segment_stride = {.start = every, .axis = 1}};
  };
  pass::PassTask task = pass::whole_task(one_frame(problem)).value();
  task.loops = {frame_loop(frames, 1), frame_loop(divide_up(blocks, step), step)};
  std::ranges::reverse_copy(pass::loops_of(problem.loops), std::back_inserter(task.loops));
  task.window = window;
  task.added_hop = problem.hop;
  task.axes.front().source.edges[1].checked = true;
  task.source.box.along[1] = {
      .shift = first_block - shared, .length = problem.frames, .stride = problem.frame_stride};
  task.sink.box.along[0] = {.shift = (first_block - shared) * problem.hop - problem.padding,
                            .length = problem.samples,
                            .stride = problem.sample_stride};
  task.source.fresh_share = static_cast<double>(step) / static_cast<double>(frames);
  task.sink.fresh_share =
      task.source.fresh_share * static_cast<double>(problem.hop) / static_cast<double>(problem.length);
  return task;
}

Offer offer(const StftProblem& problem, const Target& target, Planner& /*planner*/) {
  if (!problem.inverse) return decline("it takes the inverse transform");
  const gpu::DeviceProperties& device = target.device->properties();
  const std::int64_t shared = divide_up(problem.window.length(), problem.hop) - 1;
  const std::int64_t fitting = std::min(static_cast<std::int64_t>(device.shared_bytes_per_block) /
                                            in_bytes(problem.length, problem.signal_type),
                                        most_frames_in_tile);
  if (shared >= std::min(fitting, most_overlapping_frames) || problem.hop > problem.window.length() ||
      problem.padding < 0) {
    return decline("a block cannot hold all the frames that cover a sample, or there are gaps between them");
  }
  const auto [window, peak] = normalised(problem.window);
  const pass::Factors factors{.conjugate_input = !problem.conjugate_input,
                              .conjugate_output = true,
                              .scale = 1 / (peak * static_cast<double>(problem.length))};
  Offer offer = decline("no tile of frames fits a block");
  for (std::int64_t frames = 2; frames <= fitting; frames *= 2) {
    if (frames <= shared) continue;
    const pass::Tiling tiling{
        .task = std::make_shared<const pass::PassTask>(task_for(problem, window, frames, shared)),
        .widths = {frames},
        .sink = {.staged = true}};
    for (const pass::Design& design : pass::designs_with(tiling, device)) {
      offer.candidates.push_back(pass::candidate_of(design, factors, *target.device));
    }
  }
  pass::keep_best(offer, target);
  return offer;
}

}  // namespace

extern const Solver added_frames_solver = make_solver<StftProblem, offer>("added-frames", Place::gpu);

}  // namespace tilefly
