// A short-time transform within the FFT kernel. Frames are a loop whose stride is the hop, so they are read
// where they lie. The load step applies the window and the padding, and the store step takes the magnitude or
// power.
#include <algorithm>

#include "solvers/fft/pass/candidates.hpp"
#include "solvers/stft/one_frame.hpp"

namespace tilefly {
namespace {

/// A tile may have 2^15 frames, and the kernel finds the signal's ends only within 2^30 samples of its start.
constexpr std::int64_t longest_hop = 1 << 15;
constexpr std::int64_t longest_transform = 1 << 29;

pass::PassLoops loops_of(const StftProblem& problem) {
  pass::PassLoops loops = pass::loops_of(problem.loops);
  if (problem.frames > 1) {
    loops.push_back({.length = problem.frames,
                     .in_stride = problem.hop * problem.sample_stride,
                     .out_stride = problem.frame_stride,
                     .segment_stride = {.start = overhangs(problem) ? problem.hop : 0}});
  }
  return loops;
}

void add_steps(pass::PassSplit& split, const StftProblem& problem) {
  const std::int64_t frame = problem.window.length();
  pass::PassTask& first = split.passes.front();
  first.window = problem.window;
  first.source.box.along[0] = {
      .shift = -problem.padding, .length = problem.samples, .stride = problem.sample_stride};
  first.source.fresh_share =
      static_cast<double>(std::min(problem.hop, frame)) / static_cast<double>(problem.length);
  kernels::Access& source = first.axes.front().source;
  source.windowed = true;
  source.segment_stride.inside = 1;
  source.edges[0] = {.checked = overhangs(problem),
                     .reflects = problem.reflects,
                     .end = frame < problem.length ? static_cast<int>(frame) : 0};

  kernels::Access& sink = split.passes.back().axes.back().sink;
  if (problem.spectrum == Spectrum::magnitude) sink.modulus = kernels::Modulus::magnitude;
  if (problem.spectrum == Spectrum::power) sink.modulus = kernels::Modulus::power;
}

Offer offer(const StftProblem& problem, const Target& target, Planner& /*planner*/) {
  if (problem.inverse) return decline("it takes the forward transform");
  if (problem.length > longest_transform ||
      (overhangs(problem) && problem.hop > std::max(longest_hop, problem.length))) {
    return decline("the frames are too long or too far apart");
  }
  if (problem.reflects &&
      std::max(problem.padding, reach_past_end(problem)) >= std::min(problem.samples, longest_transform)) {
    return decline("it mirrors the signal only once, and the frames reach further");
  }
  Offer offer = decline("a frame divides into no passes");
  const auto add_candidates = [&](pass::PassSplit split) {
    add_steps(split, problem);
    std::ranges::move(pass::candidates_for(split, {.conjugate_input = problem.conjugate_input}, target),
                      std::back_inserter(offer.candidates));
  };
  // A frame this small is always best in one block, unless wisdom says otherwise.
  const auto small_bytes = static_cast<std::int64_t>(target.device->properties().shared_bytes_per_block / 3);
  const auto has_enough = [&] {
    return target.wanted_variant.empty() && !offer.candidates.empty() &&
           in_bytes(problem.length, problem.signal_type) <= small_bytes;
  };

  pass::PassTask whole = pass::whole_task(one_frame(problem)).value();
  whole.loops = loops_of(problem);
  add_candidates({.name = "whole", .passes = {std::move(whole)}});
  if (!has_enough()) {
    for (pass::PassSplit& split : pass::long_splits(one_frame(problem), pass::Intermediate::workspace)) {
      split.items = loops_of(problem);
      add_candidates(std::move(split));
      if (has_enough()) break;
    }
  }
  pass::keep_best(offer, target);
  return offer;
}

}  // namespace

extern const Solver frames_solver = make_solver<StftProblem, offer>("frames", Place::gpu);

}  // namespace tilefly
