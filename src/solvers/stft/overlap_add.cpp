// The inverse short-time transform. Another solver takes a chunk of spectra straight from the input into a
// buffer, and one step adds the windowed frames up. Each sample sums its frames in their order, whatever the
// chunks and threads, and waits in the output from one chunk to the next.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/checked.hpp"
#include "solvers/signal/chunks.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::signal {
namespace {

/// A chunk is a box of frames and signals, so that it is one transform. Boxes at the end of an axis are moved
/// back to keep their shape.
class Boxes {
 public:
  Boxes(const StftProblem& problem, std::int64_t most)
      : depth(divide_up(problem.window.length(), problem.hop)),
        first_block(problem.padding / problem.hop),
        end_block((problem.padding + problem.samples - 1) / problem.hop + 1),
        first_frame(oldest_in(first_block)),
        end_frame(std::min(end_block, problem.frames)),
        frames(part_size(end_frame - first_frame, most)),
        inner(problem.loops),
        outer(problem.loops) {
    most = std::max<std::int64_t>(most / frames, 1);
    for (Axis& loop : inner | std::views::reverse) {
      const std::int64_t length = std::exchange(loop.length, part_size(loop.length, most));
      most = loop.length == length ? std::max<std::int64_t>(most / length, 1) : 1;
    }
    for (std::size_t loop = 0; loop < outer.size(); ++loop)
      groups *= divide_up(outer[loop].length, inner[loop].length);
  }

  [[nodiscard]] std::int64_t oldest_in(std::int64_t block) const {
    return std::max<std::int64_t>(block - depth + 1, 0);
  }
  [[nodiscard]] std::int64_t chunks_in_group() const { return divide_up(end_frame - first_frame, frames); }

  /// The signals of a box. Those before `first` belong to the box before.
  struct Group {
    Offsets offsets{};
    std::int64_t first = 0;
  };

  [[nodiscard]] Group group(std::int64_t index) const {
    Group group;
    std::int64_t signals = 1;
    for (std::size_t loop = outer.size(); loop-- > 0; signals *= inner[loop].length) {
      const std::int64_t size = inner[loop].length;
      const std::int64_t count = divide_up(outer[loop].length, size);
      const std::int64_t wanted = std::exchange(index, index / count) % count * size;
      const std::int64_t start = std::min(wanted, outer[loop].length - size);
      group.offsets.in += start * outer[loop].in_stride;
      group.offsets.out += start * outer[loop].out_stride;
      group.first += (wanted - start) * signals;
    }
    return group;
  }

  std::int64_t depth;
  // Those that hold a sample of the signal.
  std::int64_t first_block;
  std::int64_t end_block;
  std::int64_t first_frame;
  std::int64_t end_frame;

  std::int64_t frames;  ///< In a box.
  Axes inner;           ///< The loops within a box.
  Axes outer;           ///< The whole loops.
  std::int64_t groups = 1;
};

FftProblem transform_of(const StftProblem& problem, const Boxes& boxes) {
  const bool is_real = !is_complex(problem.signal_type);
  FftProblem transform{.kind = is_real ? FftKind::complex_to_real : FftKind::complex,
                       .precision = real_of(problem.signal_type),
                       .axes = {{.length = problem.length, .in_stride = problem.bin_stride, .out_stride = 1}},
                       .loops = boxes.inner,
                       .conjugate_input = !problem.conjugate_input,
                       .conjugate_output = !is_real};
  transform.loops.push_back({.length = boxes.frames, .in_stride = problem.frame_stride});
  std::int64_t stride = problem.length;
  for (Axis& loop : transform.loops | std::views::reverse)
    loop.out_stride = std::exchange(stride, stride * loop.length);
  return transform;
}

/// The window is scaled to a peak near 1 / length, so that neither its squares nor the sums leave their
/// range.
struct Weights {
  std::vector<double> window;
  std::vector<double> factors;
};

Weights weights_of(const StftProblem& problem, std::int64_t depth) {
  Weights weights{.window = problem.window.values(), .factors = {}};
  double peak = 0;
  for (const double value : weights.window) peak = std::max(peak, std::abs(value));
  int exponent = 0;
  std::frexp(peak, &exponent);
  int length_exponent = 0;
  const double length = std::frexp(static_cast<double>(problem.length), &length_exponent);
  for (double& value : weights.window) value = std::ldexp(value, -exponent);

  // With more frames than this, the further blocks only repeat the one in the middle.
  const std::int64_t frames = std::min(problem.frames, depth);
  weights.factors.resize((frames - 1) * problem.hop + problem.window.length());
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    double* sum = &weights.factors[frame * problem.hop];
    for (const double value : weights.window) *sum++ += value * value;
  }
  for (double& factor : weights.factors)
    factor = factor == 0 ? 0 : std::ldexp(1 / (length * factor), -exponent);
  for (double& value : weights.window) value = std::ldexp(value, -length_exponent);
  return weights;
}

class OverlapAdd {
 public:
  OverlapAdd(const StftProblem& problem, const Boxes& boxes, PlanPointer child, const Target& target)
      : problem_(problem),
        boxes_(boxes),
        child_(std::move(child)),
        step_(format("overlap_add_{}", name_of(problem.signal_type)), target) {
    const Weights weights = weights_of(problem, boxes.depth);
    window_ = make_table(weights.window, problem.signal_type, target);
    factors_ = make_table(weights.factors, DType::f64, target);
    std::vector<ItemLoop> loops;
    for (const Axis& loop : boxes.inner | std::views::reverse)
      loops.push_back({.length = loop.length, .stride = loop.out_stride});
    fixed_ = {.rows = {.length = std::min(problem.hop, problem.window.length())},
              .items = items_of(loops),
              .window = window_.memory.get(),
              .factors = reinterpret_cast<const double*>(factors_.memory.get()),
              .width = problem.window.length(),
              .hop = problem.hop,
              .depth = boxes.depth,
              .frames = problem.frames,
              .padding = problem.padding,
              .samples = problem.samples,
              .stride = problem.sample_stride,
              .pitch = problem.length,
              .held_frames = boxes.frames};
  }

  [[nodiscard]] std::size_t table_bytes() const { return window_.bytes + factors_.bytes; }

  /// A thread's chunks only say which blocks are its own. It transforms all the frames that meet those.
  void operator()(const Run& run, std::byte* buffer, std::int64_t begin, std::int64_t end) const {
    const std::int64_t count = boxes_.chunks_in_group();
    const auto block_at = [&](std::int64_t chunk) {
      if (chunk >= count) return boxes_.end_block;
      return std::max(boxes_.first_block, boxes_.first_frame + chunk * boxes_.frames);
    };
    for (std::int64_t group = begin / count; group * count < end; ++group)
      add_blocks(run, buffer, boxes_.group(group), block_at(begin - group * count),
                 block_at(end - group * count));
  }

 private:
  void add_blocks(const Run& run, std::byte* buffer, Boxes::Group group, std::int64_t first_block,
                  std::int64_t end_block) const {
    if (first_block == end_block) return;
    const std::int64_t end_frame = std::min(end_block, problem_.frames);
    for (std::int64_t frame = boxes_.oldest_in(first_block); frame < end_frame; frame += boxes_.frames) {
      OverlapArguments arguments = fixed_;
      arguments.first_held = std::min(frame, problem_.frames - boxes_.frames);
      arguments.first_frame = frame;
      arguments.end_frame = std::min(frame + boxes_.frames, end_frame);
      arguments.first_block = std::max(frame, first_block);
      arguments.rows.count = arguments.blocks =
          std::min<std::int64_t>(arguments.end_frame + boxes_.depth - 1, end_block) - arguments.first_block;
      const std::int64_t spectra = group.offsets.in + arguments.first_held * problem_.frame_stride;
      transform(*child_,
                static_cast<const std::byte*>(run.input()) + in_bytes(spectra, spectrum_type(problem_)),
                buffer, run);
      step_(for_batch(
                arguments, {group.first, element_count(boxes_.inner)}, buffer,
                static_cast<std::byte*>(run.output()) + in_bytes(group.offsets.out, problem_.signal_type)),
            run.stream);
    }
  }

  StftProblem problem_;
  Boxes boxes_;
  PlanPointer child_;
  RowKernel step_;
  Table window_;
  Table factors_;
  OverlapArguments fixed_;
};

Offer offer(const StftProblem& problem, const Target& target, Planner& planner) {
  if (!problem.inverse) return decline("it takes the inverse transform");
  const ItemShape frame(problem.signal_type, {problem.length}, false);
  const Boxes boxes(problem, most_items(frame.bytes(), target));
  const std::int64_t places = boxes.frames * element_count(boxes.inner);
  const double bytes = strided_bytes(places * problem.window.length(), problem.signal_type, 1) +
                       strided_bytes(places * std::min(problem.hop, problem.window.length()),
                                     problem.signal_type, problem.sample_stride);
  return offer_chunks({.count = boxes.groups * boxes.chunks_in_group(),
                       .buffer_bytes = frame.buffer_bytes(places),
                       .step_seconds = step_seconds({.rows = places * boxes.depth, .bytes = bytes}, target),
                       .transforms = {{transform_of(problem, boxes)}},
                       .build =
                           [=](const std::vector<PlanPointer>& transforms, const Target& each) {
                             const OverlapAdd body(problem, boxes, transforms[0], each);
                             return BuiltChunks{.body = body, .table_bytes = body.table_bytes()};
                           }},
                      target, planner);
}

}  // namespace
}  // namespace tilefly::signal

namespace tilefly {

extern const Solver cpu_overlap_add_solver =
    make_solver<StftProblem, signal::offer>("cpu-overlap-add", Place::cpu);
extern const Solver gpu_overlap_add_solver =
    make_solver<StftProblem, signal::offer>("overlap-add", Place::gpu);

}  // namespace tilefly
