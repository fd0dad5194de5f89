// tilefly spectrogram
#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/checked.hpp"
#include "cli/compute.hpp"
#include "cli/npy.hpp"
#include "cli/picture.hpp"
#include "problem/text_windows.hpp"

namespace tilefly::cli {
namespace {

/// A picture's powers are computed this many at a time: enough for a GPU, and no burden for the host.
constexpr std::int64_t powers_at_once = std::int64_t{1} << 24;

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
  std::string backend;
};

std::string ending_of(const std::string& path) {
  std::string ending = std::filesystem::path(path).extension();
  for (char& letter : ending) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ending;
}

void check_flags(const Arguments& arguments) {
  if (arguments.frame == 0)
    fail(Status::invalid, "--frame is missing; give the number of samples in a frame");
  if (arguments.hop == 0)
    fail(Status::invalid, "--hop is missing; give the number of samples from one frame to the next");
  if (arguments.length != 0 && arguments.length < arguments.frame) {
    fail(Status::invalid, "--length is {}, but must be at least --frame, which is {}", arguments.length,
         arguments.frame);
  }
  const std::string ending = ending_of(arguments.out);
  if (!ending.empty() && ending != ".npy" && ending != ".png") {
    fail(Status::invalid, "{} has an unknown ending; use .npy for an array, or .png for a picture",
         arguments.out);
  }
  if (ending == ".png" && arguments.spectrum != "power")
    fail(Status::invalid, "a picture shows power in decibels; leave out --spectrum, or write a .npy file");
}

std::vector<double> window_values(const Arguments& arguments) {
  if (ending_of(arguments.window) != ".npy")
    return read_window({.name = "--window", .text = arguments.window}, arguments.frame);
  NpyFile file(arguments.window);
  if (file.is_complex() || file.shape() != Sizes{arguments.frame}) {
    fail(Status::invalid, "{} is {} with the shape {}; a window is real, with the shape ({},) of --frame",
         arguments.window, file.is_complex() ? "complex" : "real", shape_text(file.shape()), arguments.frame);
  }
  const Array array = file.read_as(DType::f64);
  std::vector<double> values(arguments.frame);
  std::memcpy(values.data(), array.memory.data(), array.memory.size());
  return values;
}

/// The signal's other axes, the frames that fit it with the padding at both ends, and the bins.
Sizes spectra_shape(const Arguments& arguments, const NpyFile& file) {
  Sizes shape = file.shape();
  if (shape.empty()) fail(Status::invalid, "{} holds a single number; a signal needs an axis", arguments.in);
  const std::int64_t samples = shape.back();
  if (samples == 0)
    fail(Status::invalid, "{} has the shape {}; a signal needs samples", arguments.in, shape_text(shape));
  const std::int64_t padded = checked_add(samples, checked_add(arguments.padding, arguments.padding));
  if (padded < arguments.frame) {
    // Sound is often saved with its channels last.
    const bool has_longer_axis = std::ranges::max(shape) > samples;
    fail(Status::invalid,
         "{} has the shape {}, and its last axis is too short for a --frame of {}; {}shorten the frame, or "
         "give --padding",
         arguments.in, shape_text(shape), arguments.frame,
         has_longer_axis ? "transpose it so that time is last, " : "");
  }
  const std::int64_t length = std::max(arguments.length, arguments.frame);
  shape.back() = frames_that_fit(samples, arguments.frame, arguments.hop, arguments.padding);
  shape.push_back(file.is_complex() ? length : length / 2 + 1);
  return shape;
}

/// Merging the batch axes lets a file have more axes than a view can.
void set_views(const Array& signal, const Array& spectra, Call& call) {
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

void draw(const Arguments& arguments, const Array& signal, const Sizes& shape, Call call) {
  const std::int64_t samples = signal.shape.back();
  const std::int64_t frames = shape[shape.size() - 2];
  const std::int64_t bins = shape.back();
  const std::int64_t at_once = std::min(frames, divide_up(powers_at_once, bins));
  const Array powers(real_of(signal.type), {at_once, bins});
  Picture picture(frames, bins, is_complex(signal.type) ? divide_up(bins, 2) : 0);
  // Frames that hold only padding stay silent.
  const std::int64_t begin =
      divide_up(std::max<std::int64_t>(0, arguments.padding - arguments.frame + 1), arguments.hop);
  const std::int64_t end = std::min(frames, divide_up(samples + arguments.padding, arguments.hop));
  for (std::int64_t first = begin; first < end; first += at_once) {
    const std::int64_t count = std::min(at_once, end - first);
    const std::int64_t start = first * arguments.hop - arguments.padding;
    const std::int64_t skipped = std::max<std::int64_t>(start, 0);
    call.padding = skipped - start;
    call.inputs = {signal.view({samples - skipped}, {1})};
    call.inputs.front().data = signal.memory.data() + skipped * size_of(signal.type);
    call.output = powers.view({count, bins}, {bins, 1});
    compute(call, arguments.backend);
    picture.draw(first, count, powers);
  }
  picture.write(arguments.out);
}

int run(const Arguments& arguments) {
  check_flags(arguments);
  NpyFile file(arguments.in);
  const bool is_picture = ending_of(arguments.out) == ".png";
  const Sizes shape = spectra_shape(arguments, file);
  if (is_picture &&
      std::any_of(shape.begin(), shape.end() - 2, [](std::int64_t length) { return length != 1; })) {
    fail(Status::invalid,
         "{} has the shape {}, but a picture shows one signal; save one, or write a .npy file", arguments.in,
         shape_text(file.shape()));
  }
  Call call{.operation = Operation::short_time,
            .window = window_values(arguments),
            .hop = arguments.hop,
            .length = arguments.length,
            .padding = arguments.padding,
            .spectrum = static_cast<std::int32_t>(std::ranges::find(spectrum_names, arguments.spectrum) -
                                                  spectrum_names.begin())};
  const DType real = precision_for({&file});
  const Array signal = file.read_as(file.is_complex() ? complex_of(real) : real);
  if (is_picture) {
    draw(arguments, signal, shape, call);
    return 0;
  }
  const Array spectra(call.spectrum == TILEFLY_SPECTRUM_COMPLEX ? complex_of(real) : real, shape);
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
  return {
      .name = "spectrogram",
      .summary = "Take the short-time transform of a .npy file, as an array or a picture",
      .options =
          {
              {"IN", &arguments->in, "The .npy file to read, with time along its last axis"},
              {"OUT", &arguments->out, "The .npy or .png file to write"},
              {.name = "--frame",
               .value = &arguments->frame,
               .help = "The samples in a frame (required)",
               .most = max_window_length},
              {"--hop", &arguments->hop, "The samples from one frame to the next (required)"},
              {"--window", &arguments->window, "hann (default), hamming, blackman, boxcar, or a .npy file"},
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
              backend_option(arguments->backend),
          },
      .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
