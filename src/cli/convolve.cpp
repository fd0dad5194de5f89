// tilefly convolve
#include <algorithm>
#include <memory>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/compute.hpp"
#include "cli/npy.hpp"
#include "problem/convolution_mode.hpp"

namespace tilefly::cli {
namespace {

struct Arguments {
  std::string signal;
  std::string filter;
  std::string out;
  std::string mode = "full";
  bool correlate = false;
  std::string axes;
  std::string backend;
};

Sizes last_axes(std::size_t count, std::size_t rank) {
  Sizes axes(count);
  std::iota(axes.begin(), axes.end(), rank - count);
  return axes;
}

/// Lengths or strides along `axes`, with `filler` for the other axes.
Sizes placed(const Sizes& sizes, const Sizes& axes, std::size_t rank, std::int64_t filler) {
  Sizes all(rank, filler);
  for (std::size_t index = 0; index < sizes.size(); ++index) all[axes[index]] = sizes[index];
  return all;
}

/// All three have one rank.
struct Shapes {
  Sizes signal;
  Sizes filter;
  Sizes filter_axes;  ///< Where the axes of the filter's file lie.
  Sizes out{};
  Sizes axes{};  ///< Without those where the filter has one tap, which are no different from batch axes.
};

/// In rising order.
Sizes chosen_axes(const Arguments& arguments, const Sizes& signal, const Sizes& filter) {
  const std::size_t rank = std::max(signal.size(), filter.size());
  if (arguments.axes.empty()) return last_axes(std::min(signal.size(), filter.size()), rank);
  if (rank == 0) fail(Status::invalid, "both files hold a single number; leave out --axes");
  Sizes axes = read_axis_list(arguments.axes, static_cast<std::int64_t>(rank));
  std::ranges::sort(axes);
  return axes;
}

Shapes match(const Arguments& arguments, std::int32_t mode, const Sizes& signal, const Sizes& filter) {
  const auto refuse = [&](std::string_view why) {
    fail(Status::invalid, "{} has the shape {} and {} has {}; {}", input_name(arguments.signal),
         shape_text(signal), input_name(arguments.filter), shape_text(filter), why);
  };
  const std::size_t rank = std::max(signal.size(), filter.size());
  const Sizes chosen = chosen_axes(arguments, signal, filter);
  const Sizes filter_axes = filter.size() == chosen.size() ? chosen : last_axes(filter.size(), rank);
  Shapes shapes{.signal = placed(signal, last_axes(signal.size(), rank), rank, 1),
                .filter = placed(filter, filter_axes, rank, 1),
                .filter_axes = filter_axes};
  bool signal_is_longer = false;
  bool filter_is_longer = false;
  for (std::int64_t axis = 0; axis < std::ssize(shapes.signal); ++axis) {
    const std::int64_t samples = shapes.signal[axis];
    const std::int64_t taps = shapes.filter[axis];
    if (std::ranges::count(chosen, axis) == 0) {
      if (samples != taps && samples != 1 && taps != 1)
        refuse("along an axis that is not convolved, their lengths must be equal, or 1");
      shapes.out.push_back(samples == 1 ? taps : samples);
      continue;
    }
    if (taps == 0) refuse("the filter is empty, and needs at least one tap along each convolved axis");
    if (samples == 0) refuse("the signal is empty, and needs at least one sample along each convolved axis");
    // Sound and images are often saved with their channels last.
    if (arguments.axes.empty() && filter.size() < signal.size() && taps > samples) {
      refuse(
          format("the filter is longer than axis {}, which may hold channels; give --axes {} to filter along "
                 "the first, or --axes {} to filter along the last",
                 axis, join(last_axes(filter.size(), filter.size()), ','), join(chosen, ',')));
    }
    shapes.out.push_back(axis_in_mode(mode, samples, taps).length);
    if (taps == 1) continue;
    shapes.axes.push_back(axis);
    if (mode == TILEFLY_MODE_VALID && samples == 1) continue;
    signal_is_longer = signal_is_longer || samples > taps;
    filter_is_longer = filter_is_longer || taps > samples;
  }
  if (shapes.axes.size() > max_convolved_axes)
    refuse(format("at most {} axes can be convolved, so choose them with --axes", max_convolved_axes));
  if (mode == TILEFLY_MODE_CIRCULAR && filter_is_longer)
    refuse("--mode circular needs a filter that is no longer than the signal");
  if (mode == TILEFLY_MODE_VALID && filter_is_longer && signal_is_longer)
    refuse("--mode valid needs one of them to be at least as long as the other along every convolved axis");
  return shapes;
}

/// Merging the batch axes lets a file have more axes than a view can.
Call call_for(ConvolutionParameters convolution, const Shapes& shapes, const NpyArray& signal,
              const NpyArray& filter, const NpyArray& out) {
  const std::size_t rank = out.shape.size();
  const Sizes signal_strides = placed(signal.strides, last_axes(signal.shape.size(), rank), rank, 0);
  const Sizes filter_strides = placed(filter.strides, shapes.filter_axes, rank, 0);
  FilterAxes convolved;
  ConvolutionProblem batch;
  for (std::int64_t axis = 0; axis < std::ssize(out.shape); ++axis) {
    (std::ranges::count(shapes.axes, axis) > 0 ? convolved : batch.loops)
        .push_back({.length = out.shape[axis],
                    .signal_stride = shapes.signal[axis] == 1 ? 0 : signal_strides[axis],
                    .filter_stride = shapes.filter[axis] == 1 ? 0 : filter_strides[axis],
                    .out_stride = out.strides[axis],
                    .signal_length = shapes.signal[axis],
                    .taps = shapes.filter[axis]});
  }
  if (convolved.empty()) convolved.emplace_back();
  FilterAxes all = canonical(batch).loops;
  for (FilterAxis& loop : all) loop.signal_length = loop.taps = loop.length;
  const auto loops = static_cast<int>(all.size());
  all.insert(all.end(), convolved.begin(), convolved.end());
  Call call{.inputs = {signal.view(column(all, &FilterAxis::signal_length),
                                   column(all, &FilterAxis::signal_stride)),
                       filter.view(column(all, &FilterAxis::taps), column(all, &FilterAxis::filter_stride))},
            .output = out.view(column(all, &FilterAxis::length), column(all, &FilterAxis::out_stride))};
  convolution.axes = TILEFLY_AXIS(call.output.rank) - TILEFLY_AXIS(loops);
  call.parameters = convolution;
  return call;
}

int run(const Arguments& arguments) {
  check_separate_inputs(arguments.signal, arguments.filter);
  check_npy_name(arguments.out);
  NpyFile signal_file(arguments.signal);
  NpyFile filter_file(arguments.filter);
  const auto mode =
      static_cast<std::int32_t>(std::ranges::find(mode_names, arguments.mode) - mode_names.begin());
  const Shapes shapes = match(arguments, mode, signal_file.shape(), filter_file.shape());
  const DType real = precision_for({&signal_file, &filter_file});
  const auto type_with = [&](bool is_complex) { return is_complex ? complex_of(real) : real; };

  const NpyArray out(type_with(signal_file.is_complex() || filter_file.is_complex()), shapes.out);
  const NpyArray signal = signal_file.read_as(type_with(signal_file.is_complex()));
  const NpyArray filter = filter_file.read_as(type_with(filter_file.is_complex()));
  if (!out.empty()) {
    compute(call_for({.correlates = arguments.correlate, .mode = mode}, shapes, signal, filter, out),
            arguments.backend);
  }
  write_npy(arguments.out, out);
  return 0;
}

}  // namespace

Command convolve_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "convolve",
          .summary = "Convolve or correlate the arrays in two .npy files, as scipy.signal does",
          .options =
              {
                  {"SIGNAL", &arguments->signal, "The .npy file of the signal, or - for standard input"},
                  {"FILTER", &arguments->filter, "The .npy file of the filter, or - for standard input"},
                  {"OUT", &arguments->out,
                   "The .npy file to write, which may be SIGNAL or FILTER, or - for standard output"},
                  {"--mode", &arguments->mode, "Which outputs to keep (default: full)",
                   Words(mode_names.begin(), mode_names.end())},
                  {"--correlate", &arguments->correlate, "Reverse and conjugate the filter"},
                  {"--axes", &arguments->axes,
                   "Such as 0,1, or 0 for sound of shape (samples, channels); the others broadcast (default: "
                   "the last that both files have)"},
                  backend_option(arguments->backend),
              },
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
