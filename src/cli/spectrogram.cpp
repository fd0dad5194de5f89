// tilefly spectrogram
#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "base/checked.hpp"
#include "cli/compute.hpp"
#include "cli/npy.hpp"
#include "cli/picture_powers.hpp"
#include "problem/text_windows.hpp"

namespace tilefly::cli {
namespace {

/// By the values of TILEFLY_SPECTRUM_*.
constexpr auto spectrum_names = std::to_array<std::string_view>({"complex", "magnitude", "power"});

struct Arguments {
  std::string in;
  std::string out;
  std::int64_t frame = 0;
  std::int64_t hop = 0;
  std::string window{default_window_name};
  std::int64_t length = 0;
  std::int64_t padding = 0;
  std::string spectrum = "power";
  std::string axis;
  std::string format;
  std::string backend;
};

void check_flags(const Arguments& arguments) {
  if (arguments.frame == 0)
    fail(Status::invalid, "--frame is missing; give the number of samples in a frame");
  if (arguments.hop == 0)
    fail(Status::invalid, "--hop is missing; give the number of samples from one frame to the next");
  if (arguments.length != 0 && arguments.length < arguments.frame) {
    fail(Status::invalid, "--length is {}, but must be at least --frame, which is {}", arguments.length,
         arguments.frame);
  }
  check_separate_inputs(arguments.in, arguments.window);
}

bool asks_for_picture(const Arguments& arguments) {
  const std::string ending = ending_of(arguments.out);
  if (!ending.empty() && ending != ".npy" && ending != ".png") {
    fail(Status::invalid, "{} has an unknown ending; use .npy for an array, or .png for a picture",
         arguments.out);
  }
  if (!ending.empty() && !arguments.format.empty() && ending != '.' + arguments.format) {
    fail(Status::invalid, "--format is {}, but {} ends in {}; leave out --format, or change the name",
         arguments.format, arguments.out, ending);
  }
  const bool is_picture = ending == ".png" || arguments.format == "png";
  if (is_picture && arguments.spectrum != "power")
    fail(Status::invalid, "a picture shows power in decibels; leave out --spectrum, or write a .npy file");
  return is_picture;
}

std::vector<double> window_values(const Arguments& arguments) {
  const bool is_file = ending_of(arguments.window) == ".npy" || arguments.window == standard_stream ||
                       arguments.window.find('/') != std::string::npos;
  if (!is_file) return read_window({.name = "--window", .text = arguments.window}, arguments.frame);
  NpyFile file(arguments.window);
  if (file.is_complex() || file.shape() != Sizes{arguments.frame}) {
    fail(Status::invalid, "{} is {} with the shape {}; a window is real, with the shape ({},) of --frame",
         input_name(arguments.window), file.is_complex() ? "complex" : "real", shape_text(file.shape()),
         arguments.frame);
  }
  const NpyArray array = file.read_as(DType::f64);
  std::vector<double> values(arguments.frame);
  std::memcpy(values.data(), array.memory.data(), array.memory.size());
  return values;
}

std::int64_t time_axis(const Arguments& arguments, const Sizes& shape) {
  const std::int64_t rank = std::ssize(shape);
  if (rank == 0)
    fail(Status::invalid, "{} holds a single number; a signal needs an axis", input_name(arguments.in));
  if (!arguments.axis.empty())
    return (Word{.name = "--axis", .text = arguments.axis}.integer(-rank, rank - 1) + rank) % rank;
  // Sound is often saved with its channels last.
  const auto longest = std::ranges::max_element(shape);
  if (shape.back() < arguments.frame && shape.back() < *longest) {
    fail(Status::invalid,
         "{} has the shape {}, and its last axis is shorter than the --frame of {}; give --axis {} if time "
         "runs along that, or else --axis -1",
         input_name(arguments.in), shape_text(shape), arguments.frame, longest - shape.begin());
  }
  return rank - 1;
}

/// Lengths or strides.
Sizes with_axis_last(Sizes sizes, std::int64_t axis) {
  std::rotate(sizes.begin() + axis, sizes.begin() + axis + 1, sizes.end());
  return sizes;
}

/// The signal's other axes, the frames that fit it with the padding at both ends, and the bins.
Sizes spectra_shape(const Arguments& arguments, const NpyFile& file, std::int64_t axis) {
  Sizes shape = with_axis_last(file.shape(), axis);
  const std::int64_t samples = shape.back();
  if (samples == 0)
    fail(Status::invalid, "{} has the shape {}; a signal needs samples", input_name(arguments.in),
         shape_text(file.shape()));
  if (checked_add(samples, checked_add(arguments.padding, arguments.padding)) < arguments.frame) {
    fail(Status::invalid,
         "{} has the shape {}, and axis {} is too short for a --frame of {}; shorten the frame, or give "
         "--padding",
         input_name(arguments.in), shape_text(file.shape()), axis, arguments.frame);
  }
  const std::int64_t length = std::max(arguments.length, arguments.frame);
  shape.back() = frames_that_fit(samples, arguments.frame, arguments.hop, arguments.padding);
  shape.push_back(file.is_complex() ? length : length / 2 + 1);
  return shape;
}

/// Merging the batch axes lets a file have more axes than a view can.
void set_views(const NpyArray& signal, const NpyArray& spectra, Call& call) {
  const std::size_t last = signal.shape.size() - 1;
  const auto axis_at = [&](std::size_t axis) {
    return Axis{
        .length = signal.shape[axis], .in_stride = signal.strides[axis], .out_stride = spectra.strides[axis]};
  };
  Axes axes;
  for (std::size_t axis = 0; axis < last; ++axis) axes.push_back(axis_at(axis));
  axes = canonical_loops(axes);
  axes.push_back(axis_at(last));
  call.inputs = {signal.view(column(axes, &Axis::length), column(axes, &Axis::in_stride))};
  axes.back().length = spectra.shape[last];
  axes.push_back({.length = spectra.shape.back(), .out_stride = 1});
  call.output = spectra.view(column(axes, &Axis::length), column(axes, &Axis::out_stride));
}

int run(const Arguments& arguments) {
  check_flags(arguments);
  const bool is_picture = asks_for_picture(arguments);
  NpyFile file(arguments.in);
  const std::int64_t axis = time_axis(arguments, file.shape());
  const Sizes shape = spectra_shape(arguments, file, axis);
  if (is_picture &&
      std::any_of(shape.begin(), shape.end() - 2, [](std::int64_t length) { return length != 1; })) {
    fail(Status::invalid,
         "{} has the shape {}, but a picture shows one signal; save one, or write a .npy file",
         input_name(arguments.in), shape_text(file.shape()));
  }
  const ShortTimeParameters transform{
      .window = window_values(arguments),
      .hop = arguments.hop,
      .length = arguments.length,
      .padding = arguments.padding,
      .spectrum = static_cast<std::int32_t>(std::ranges::find(spectrum_names, arguments.spectrum) -
                                            spectrum_names.begin())};
  Call call{.parameters = transform};
  const DType real = precision_for({&file});
  NpyArray signal = file.read_as(file.is_complex() ? complex_of(real) : real);
  signal.shape = with_axis_last(signal.shape, axis);
  signal.strides = with_axis_last(signal.strides, axis);
  if (is_picture) {
    picture_of(signal, shape[shape.size() - 2], shape.back(), call, arguments.backend).write(arguments.out);
    return 0;
  }
  const NpyArray spectra(transform.spectrum == TILEFLY_SPECTRUM_COMPLEX ? complex_of(real) : real, shape);
  if (!spectra.empty()) {
    set_views(signal, spectra, call);
    compute(call, arguments.backend);
  }
  write_npy(arguments.out, spectra);
  return 0;
}

}  // namespace

Command spectrogram_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {.name = "spectrogram",
          .summary = "Take the short-time transform of a .npy file, as an array or a picture",
          .options =
              {
                  {"IN", &arguments->in, "The .npy file to read, or - for standard input"},
                  {"OUT", &arguments->out, "The .npy or .png file to write, or - for standard output"},
                  {.name = "--frame",
                   .value = &arguments->frame,
                   .help = "The samples in a frame (required)",
                   .most = max_window_length},
                  {"--hop", &arguments->hop, "The samples from one frame to the next (required)"},
                  {"--window", &arguments->window,
                   "hann (default), hamming, blackman, boxcar, or a .npy file (- for standard input)"},
                  {.name = "--length",
                   .value = &arguments->length,
                   .help = "Pad each frame with zeros to this length (default: --frame)",
                   .most = max_window_length},
                  {.name = "--padding",
                   .value = &arguments->padding,
                   .help = "Zeros at each end of the signal; half of --frame centres the frames (default: 0)",
                   .least = 0},
                  {"--spectrum", &arguments->spectrum, "What to store of each value (default: power)",
                   Words(spectrum_names.begin(), spectrum_names.end())},
                  {"--axis", &arguments->axis,
                   "The axis of time, such as 0 for sound of shape (samples, channels) (default: the last)"},
                  {"--format",
                   &arguments->format,
                   "For an OUT without an ending, such as - (default: npy)",
                   {"npy", "png"}},
                  backend_option(arguments->backend),
              },
          .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
