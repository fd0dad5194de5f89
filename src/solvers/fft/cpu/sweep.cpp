// One axis of a problem: a transform of every line, either one by one or in bundles (a line in each SIMD
// lane) across one of the loops.
#include <algorithm>
#include <bit>

#include "solvers/fft/cpu/task.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Each thread has buffers for a few bundles. Past this size they are a waste, and miss every cache.
constexpr std::int64_t most_bundle_bytes = 16 << 20;
/// The next bundle is prefetched only if L2 can keep it beside this one and its buffers.
constexpr std::int64_t most_prefetched_bytes = 64 << 10;

TransformPointer make_transform(Width width, const FftProblem& problem) {
  const std::int64_t length = problem.axes.front().length;
  if (problem.kind != FftKind::real_to_real) return make_fourier(width, length, problem.kind);
  return make_real_to_real(width, length, problem.real_kinds.front(), problem.orthogonalize);
}

Lines lines_of(DType type, std::int64_t stride, std::int64_t lane_stride, std::int64_t origin, double scale,
               bool conjugate) {
  const auto bytes = static_cast<std::int64_t>(size_of(type));
  return {.data = nullptr,
          .step = stride * bytes,
          .lane_step = lane_stride * bytes,
          .ahead = 0,
          .origin = origin,
          .scale = scale,
          .lanes = 1,
          .parts = parts_of(type),
          .conjugate = conjugate,
          .packed = false};
}

/// What moving `count` values of each line adds to the transform's own estimate.
double access_cycles(Width width, const Lines& lines, std::int64_t count) {
  const std::int64_t value_bytes = width.step(lines.parts) / width.lanes();
  const double vectors = static_cast<double>(count * lines.parts) / 2;
  const bool contiguous = lines.step == value_bytes;
  if (width.is_single()) {
    // Each value of a strided line drags a cache line along.
    return contiguous ? 0 : 2 * light_pass_cycles * static_cast<double>(count);
  }
  if (lines.lane_step == value_bytes && lines.lanes == width.lanes()) return 0;
  if (contiguous && count * lines.parts >= width.lanes()) {
    const auto shuffles = static_cast<int>(std::bit_width(static_cast<unsigned>(width.lanes())));
    return call_cycles + vectors * shuffles +
           cache_cycles(count * width.step(lines.parts), 2 * count * width.step(lines.parts));
  }
  return call_cycles + vectors * 2 * width.lanes();
}

/// The loop that advances `width.lanes()` lines at a time, and the loops around it.
struct LoopNest {
  Width width;
  Axis inner;
  Axes outer;
  Lines in;
  Lines out;
  std::int64_t inner_count;  ///< Of bundles.
  std::int64_t count;
  double cycles_each;
};

LoopNest loops_along(Width width, const FftProblem& problem, std::size_t loop, const Transform& transform) {
  Axes outer = problem.loops;
  const Axis inner = outer[loop];
  outer.erase(outer.begin() + static_cast<std::ptrdiff_t>(loop));
  Lines in = input_lines(problem, inner);
  Lines out = output_lines(problem, inner);
  in.lanes = out.lanes = static_cast<int>(std::min<std::int64_t>(width.lanes(), inner.length));
  if (problem.axes.front().length * width.step() <= most_prefetched_bytes) {
    in.ahead = width.lanes() * in.lane_step;
    out.ahead = width.lanes() * out.lane_step;
  }
  const std::int64_t inner_count = divide_up(inner.length, width.lanes());
  const std::int64_t count = inner_count * element_count(outer);
  return {.width = width,
          .inner = inner,
          .outer = std::move(outer),
          .in = in,
          .out = out,
          .inner_count = inner_count,
          .count = count,
          .cycles_each = transform.cycles() + access_cycles(width, in, input_length(problem, 0)) +
                         access_cycles(width, out, output_length(problem, 0))};
}

double total_cycles(const LoopNest& nest) { return static_cast<double>(nest.count) * nest.cycles_each; }

class Sweep final : public Task {
 public:
  Sweep(LoopNest loops, TransformPointer transform)
      : loops_(std::move(loops)), transform_(std::move(transform)) {}

  [[nodiscard]] double cycles() const override { return total_cycles(loops_); }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return thread_split(threads).scratch_bytes(*transform_);
  }

  [[nodiscard]] std::string describe() const override { return transform_->describe(); }
  std::size_t make_tables() override { return transform_->make_tables(); }

  void run(const std::byte* in, std::byte* out, Resources resources) const override {
    thread_split(resources.threads)
        .run(resources.scratch, *transform_, [&](std::int64_t begin, std::int64_t end, Resources own) {
          for (std::int64_t row = begin / loops_.inner_count; row * loops_.inner_count < end; ++row) {
            const std::int64_t first = row * loops_.inner_count;
            // Lines has one pointer type for both directions, and no transform writes to its input.
            run_row(const_cast<std::byte*>(in), out, row, std::max<std::int64_t>(begin - first, 0),
                    std::min(end - first, loops_.inner_count), own);
          }
        });
  }

 private:
  [[nodiscard]] ThreadSplit thread_split(int threads) const {
    // No transform of a bundle can use a second thread.
    return {loops_.count, loops_.cycles_each, threads,
            loops_.width.is_single() ? ThreadSplit::divisible : ThreadSplit::whole};
  }

  /// The bundles from `begin` to `end`, at one index of the outer loops.
  void run_row(std::byte* in, std::byte* out, std::int64_t row, std::int64_t begin, std::int64_t end,
               Resources resources) const {
    Lines source = loops_.in;
    Lines sink = loops_.out;
    const int real_bytes = loops_.width.steps().real_bytes;
    for (auto loop = loops_.outer.rbegin(); loop != loops_.outer.rend(); row /= loop->length, ++loop) {
      in += row % loop->length * loop->in_stride * source.parts * real_bytes;
      out += row % loop->length * loop->out_stride * sink.parts * real_bytes;
    }
    const int lanes = loops_.width.lanes();
    for (std::int64_t line = begin * lanes; line < end * lanes; line += lanes) {
      source.data = in + line * source.lane_step;
      sink.data = out + line * sink.lane_step;
      source.lanes = sink.lanes = static_cast<int>(std::min<std::int64_t>(lanes, loops_.inner.length - line));
      transform_->run(source, sink, resources);
    }
  }

  LoopNest loops_;
  TransformPointer transform_;
};

TaskPointer sweep_of(Width width, const FftProblem& problem) {
  TransformPointer transform = make_transform(width, problem);
  std::vector<LoopNest> nests;
  // From the innermost loop, which wins a tie.
  for (std::size_t loop = problem.loops.size(); loop-- > 0;) {
    nests.push_back(loops_along(width, problem, loop, *transform));
    if (width.is_single()) break;
  }
  return std::make_unique<Sweep>(*std::ranges::min_element(nests, {}, total_cycles), std::move(transform));
}

}  // namespace

Lines input_lines(const FftProblem& problem, const Axis& loop) {
  const Axis& axis = problem.axes.front();
  return lines_of(input_type(problem), axis.in_stride, loop.in_stride, axis.in_origin, 1,
                  problem.conjugate_input);
}

Lines output_lines(const FftProblem& problem, const Axis& loop) {
  const Axis& axis = problem.axes.front();
  return lines_of(output_type(problem), axis.out_stride, loop.out_stride, axis.out_origin, problem.scale,
                  problem.conjugate_output);
}

TaskPointer make_sweep(const KernelSet& kernels, FftProblem problem) {
  if (problem.loops.empty()) problem.loops.emplace_back();
  const Kernels& precision = is_double(problem.precision) ? kernels.f64 : kernels.f32;
  const Width bundle = Width::bundle(precision);
  TaskPointer singly = sweep_of(Width::single(precision), problem);
  if (problem.axes.front().length > most_bundle_bytes / bundle.step()) return singly;
  TaskPointer bundled = sweep_of(bundle, problem);
  return bundled->cycles() <= singly->cycles() ? std::move(bundled) : std::move(singly);
}

}  // namespace tilefly::cpu_fft
