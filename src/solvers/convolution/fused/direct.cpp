// A short filter applied as it is, by a kernel that is compiled for its size.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "base/checked.hpp"
#include "gpu/kernel.hpp"
#include "kernels/direct/shape.cuh"
#include "problem/layout.hpp"
#include "solvers/convolution/two_phases.hpp"
#include "solvers/fft/pass/instance.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using kernels::DirectShape;

constexpr int block_threads = 128;
/// Beyond this a transform always wins, and the sum's error outgrows a transform's.
constexpr std::int64_t most_taps = 512;
/// A thread's samples and sums must fit its registers with room for many blocks.
constexpr std::int64_t most_held_bytes = 256;

struct Design {
  DirectShape shape;
  std::int64_t place_count = 1;
};

/// A thread slides along the fastest axis that its neighbours do not already cover. Failing that, it makes
/// every 32nd output of the one that they do.
Design design_of(const ConvolutionProblem& problem, int results, bool may_share) {
  const std::size_t last = problem.axes.size() - 1;
  const bool is_covered = problem.loops.empty() ||
                          std::abs(problem.axes[last].out_stride) < std::abs(problem.loops.back().out_stride);
  const bool shares = may_share && (!is_covered || last > 0);
  const std::size_t slide = shares && is_covered ? last - 1 : last;
  Design design{.shape = {.threads = block_threads,
                          .results = results,
                          .slide = static_cast<int>(slide),
                          .spacing = shares ? 1 : gpu::warp_threads,
                          .wraps = problem.circular,
                          .conjugate_signal = problem.conjugate_signal,
                          .conjugate_filter = problem.conjugate_filter}};

  std::vector<kernels::Dimension> digits;
  for (const FilterAxis& loop : problem.loops) {
    digits.push_back({.extent = loop.length,
                      .in = loop.signal_stride,
                      .out = loop.out_stride,
                      .segment_stride = {.filter = loop.filter_stride}});
  }
  for (std::size_t index = 0; index <= last; ++index) {
    const FilterAxis& axis = problem.axes[index];
    design.shape.axes[index] = {.taps = static_cast<int>(axis.taps),
                                .signal = axis.signal_stride,
                                .filter = axis.filter_stride,
                                .out = axis.out_stride};
    const auto add = [&](std::int64_t extent, std::int64_t step) {
      digits.push_back({.extent = extent,
                        .in = step * axis.signal_stride,
                        .out = step * axis.out_stride,
                        .segment_stride = {.start = step, .axis = static_cast<int>(index)}});
    };
    const std::int64_t reach = index == slide ? results * design.shape.spacing : 1;
    if (index == slide && !shares) add(std::min<std::int64_t>(gpu::warp_threads, axis.length), 1);
    add(divide_up(axis.length, reach), reach);
  }
  std::erase_if(digits, [](const kernels::Dimension& digit) { return digit.extent == 1; });
  // Along the sliding axis, neighbouring threads are as far apart as their first outputs.
  std::ranges::stable_sort(digits, {}, [&](const kernels::Dimension& digit) {
    return std::abs(digit.out) / (shares && digit.segment_stride.start != 0 ? digit.segment_stride.start : 1);
  });
  kernels::GridDimensions& places = design.shape.places;
  for (const kernels::Dimension& digit : digits) {
    places.at[places.count++] = digit;
    design.place_count *= digit.extent;
  }
  pass::forget_batch_size(places);
  return design;
}

/// A smooth maximum of the demands on device memory, on L1 and on the issue slots.
double seconds_of(const Design& design, const ConvolutionProblem& problem, const gpu::Device& device) {
  // Instructions, as read from compiled kernels.
  constexpr double thread_instructions = 50;
  constexpr double turn_instructions = 14;
  constexpr double load_instructions = 4;
  constexpr double wrap_instructions = 12;
  constexpr double issue_cycles = 0.29;
  constexpr double line_bytes = 128;
  constexpr double load_latency_cycles = 600;

  const DirectShape& shape = design.shape;
  const gpu::DeviceProperties& properties = device.properties();
  const double groups = rounds_of(shape);
  const double window = sliding_taps(shape);
  const double loads = groups * (shape.results + window - 1);
  const double products =
      groups * window * shape.results * parts_of(problem.signal_type) * parts_of(problem.filter_type);
  const double taps = groups * window * parts_of(problem.filter_type);
  const double instructions = thread_instructions + groups * turn_instructions + taps + products +
                              2 * shape.results +
                              loads * (load_instructions + (shape.wraps ? wrap_instructions : 0));
  const double slow_products =
      is_double(problem.signal_type) ? products * properties.single_to_double_ratio : 0;
  const auto lines = [&](std::int64_t stride, DType type) {
    return std::min<double>(
        std::abs(static_cast<double>(in_bytes(stride, type))) * gpu::warp_threads / line_bytes,
        gpu::warp_threads);
  };
  const kernels::Dimension& lanes = shape.places.at[0];
  const double wavefronts = loads * (lines(lanes.in, problem.signal_type) + 1) + taps +
                            shape.results * lines(lanes.out, output_type(problem));

  const double warps =
      std::ceil(static_cast<double>(design.place_count) / gpu::warp_threads / properties.multiprocessors);
  const std::vector<Layout> layouts = layouts_of(problem);
  const double memory =
      memory_seconds(device, static_cast<double>(extent_of(packed(layouts.front())).bytes() +
                                                 extent_of(packed(layouts.back())).bytes()));
  const double cycles =
      smooth_maximum({memory * properties.clock_hertz,
                      warps * std::max(instructions, slow_products) * issue_cycles, warps * wavefronts});
  return launch_seconds + (cycles + load_latency_cycles + 2 * instructions) / properties.clock_hertz;
}

Plan build(const Design& design, const ConvolutionProblem& problem, const gpu::Device& device) {
  kernels::DirectArguments fixed{};
  fixed.place_count = static_cast<unsigned>(design.place_count);
  for (std::size_t index = 0; index < problem.axes.size(); ++index) {
    const FilterAxis& axis = problem.axes[index];
    fixed.lengths[index] = axis.length;
    fixed.signal_box.along[index] = {.shift = axis.offset - (axis.taps - 1),
                                     .length = axis.signal_length,
                                     .period = axis.signal_length,
                                     .stride = axis.signal_stride};
  }
  const gpu::Kernel kernel = gpu::compiled_kernel(
      device, pass::kernel_instance(design.shape, problem.signal_type, problem.filter_type),
      {.threads = block_threads});
  return {.run = [fixed, kernel, blocks = divide_up(design.place_count, block_threads)](const Run& run) {
    kernels::DirectArguments arguments = fixed;
    arguments.signal = static_cast<const char*>(run.input());
    arguments.filter = static_cast<const char*>(run.input(1));
    arguments.out = static_cast<char*>(run.output());
    kernel.launch(blocks, arguments, run.stream);
  }};
}

Offer offer(const ConvolutionProblem& given, const Target& target, Planner& /*planner*/) {
  if (tap_count(given) > most_taps) return decline("it takes filters of up to {} taps", most_taps);
  // A fixed filter is only copied, and any other is read where it lies.
  const ConvolutionProblem problem = given.fixed_filter ? with_packed_filter(given) : given;
  const gpu::Device& device = *target.device;
  const Candidate copy{.variant = {}, .build = [given, target] { return plan_filter_copy(given, target); }};

  Offer offer = decline("it would take too many threads");
  for (const int results : {1, 4, 8, 16}) {
    for (const bool may_share : {true, false}) {
      const Design design = design_of(problem, results, may_share);
      const std::int64_t held = in_bytes(2 * results + sliding_taps(design.shape) - 1, output_type(problem));
      if (held > most_held_bytes || design.place_count > std::numeric_limits<int>::max() ||
          may_share != (design.shape.spacing == 1))
        continue;
      const Candidate apply{.variant = format("{} outputs {}", results, may_share ? "in a row" : "apart"),
                            .seconds = seconds_of(design, problem, device),
                            .build = [design, problem, &device] { return build(design, problem, device); },
                            .compiles = true};
      offer.candidates.push_back(
          problem.fixed_filter
              ? candidate_of({.prepare = copy, .prepared_bytes = packed_filter_bytes(given), .apply = apply},
                             problem, target)
              : apply);
    }
  }
  return offer;
}

}  // namespace

extern const Solver direct_solver = make_solver<ConvolutionProblem, offer>("direct", Place::gpu);

}  // namespace tilefly
