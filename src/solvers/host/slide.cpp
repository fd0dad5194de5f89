#include "solvers/host/slide.hpp"

#include <algorithm>

namespace tilefly::staging {
namespace {

std::int64_t divide_down(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

Slide slide_along(const StftProblem& problem) {
  const std::int64_t width = problem.window.length();
  const std::int64_t sample_step = in_bytes(problem.sample_stride, problem.signal_type);
  const std::int64_t frame_step = in_bytes(problem.frame_stride, spectrum_type(problem));
  // A single frame has no use for its hop, which may then be of any size.
  const std::int64_t hop = problem.frames == 1 ? width : problem.hop;
  if (problem.inverse) {
    return {.outputs = problem.samples,
            .inputs = problem.frames,
            .period = hop,
            .lead = problem.padding - width + hop,
            .lag = problem.padding - 1 + hop,
            .in_step = frame_step,
            .out_step = sample_step};
  }
  return {.outputs = problem.frames,
          .inputs = problem.samples,
          .pace = hop,
          .lead = -problem.padding,
          .lag = width - hop - problem.padding,
          .in_step = sample_step,
          .out_step = frame_step};
}

}  // namespace

Range Slide::inputs_for(Range part) const {
  const std::int64_t begin =
      std::clamp<std::int64_t>(divide_down(part.begin * pace + lead, period), 0, inputs - 1);
  return {.begin = begin, .end = std::clamp(divide_down(part.end * pace + lag, period), begin + 1, inputs)};
}

Range Slide::interior() const {
  return {.begin = std::max<std::int64_t>(-divide_down(lead, pace), 0),
          .end = std::min(divide_down((inputs + 1) * period - 1 - lag, pace), outputs)};
}

std::int64_t Slide::overlap() const { return std::max<std::int64_t>((lag - lead) / pace, 0); }

std::optional<Slide> slide_of(const Problem& problem) {
  if (const auto* const short_time = std::get_if<StftProblem>(&problem)) return slide_along(*short_time);
  const auto* const convolution = std::get_if<ConvolutionProblem>(&problem);
  if (convolution == nullptr || convolution->circular) return std::nullopt;
  const FilterAxis& axis = convolution->axes.front();
  return Slide{.outputs = axis.length,
               .inputs = axis.signal_length,
               .lead = axis.offset - axis.taps + 1,
               .lag = axis.offset,
               .in_step = in_bytes(axis.signal_stride, convolution->signal_type),
               .out_step = in_bytes(axis.out_stride, output_type(*convolution))};
}

Problem part_of(Problem problem, const Slide& slide, Range part) {
  const Range read = slide.inputs_for(part);
  if (auto* const convolution = std::get_if<ConvolutionProblem>(&problem)) {
    FilterAxis& axis = convolution->axes.front();
    axis.length = part.end - part.begin;
    axis.signal_length = read.end - read.begin;
    axis.offset += part.begin - read.begin;
    return problem;
  }
  auto& short_time = std::get<StftProblem>(problem);
  const Range samples = short_time.inverse ? part : read;
  const Range frames = short_time.inverse ? read : part;
  short_time.samples = samples.end - samples.begin;
  short_time.frames = frames.end - frames.begin;
  short_time.padding += samples.begin - frames.begin * short_time.hop;
  return problem;
}

}  // namespace tilefly::staging
