// tilefly fft
#include <algorithm>
#include <memory>

#include "base/checked.hpp"
#include "cli/compute.hpp"
#include "cli/npy.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

struct Arguments {
  std::string in;
  std::string out;
  std::string axes;
  bool inverse = false;
  bool real = false;
  std::int64_t length = 0;
  std::string norm = "backward";
  bool centered = false;
  Words kinds;
  std::string backend;
};

void check_flags(const Arguments& arguments) {
  if (arguments.length > 0 && !(arguments.real && arguments.inverse)) {
    fail(Status::invalid, "--length is the length of a real result; it needs --real and --inverse");
  }
  if (!arguments.kinds.empty() && (arguments.real || arguments.centered)) {
    fail(Status::invalid, "--kind asks for a real-to-real transform; leave out {}",
         arguments.real ? "--real" : "--centered");
  }
}

Sizes read_axes(const Arguments& arguments, std::int64_t rank) {
  if (rank == 0 && (!arguments.axes.empty() || arguments.real)) {
    fail(Status::invalid, "{} holds a single number, and has no axis to transform", input_name(arguments.in));
  }
  if (arguments.axes.empty()) return rank == 0 ? Sizes{} : Sizes{rank - 1};
  return read_axis_list(arguments.axes, rank);
}

Sizes output_shape(const Arguments& arguments, Sizes shape, const Sizes& axes) {
  if (!arguments.real) return shape;
  std::int64_t& halved = shape[axes.back()];
  if (halved == 0)
    fail(Status::invalid, "axis {} of {} is empty, so --real cannot halve it", axes.back(),
         input_name(arguments.in));
  if (!arguments.inverse) {
    halved = halved / 2 + 1;
    return shape;
  }
  const auto even = checked_multiply<std::int64_t>(halved - 1, 2);
  const std::int64_t length = arguments.length > 0 ? arguments.length : even;
  if (length == 0 || length / 2 + 1 != halved) {
    fail(Status::invalid, "axis {} of {} has length {}, so --length must be {}{}", axes.back(),
         input_name(arguments.in), halved, even > 0 ? format("{} or ", even) : "", even + 1);
  }
  halved = length;
  return shape;
}

struct Views {
  tilefly_array in;
  tilefly_array out;
  int loops;  ///< They come first, and then the transformed axes in the order given.
};

/// Merging the batch axes lets a file have more axes than a view can. With `as_reals`, the two parts of
/// complex numbers are one more batch axis.
Views views_of(const NpyArray& in, const NpyArray& out, const Sizes& axes, bool as_reals) {
  const std::int64_t parts = as_reals && is_complex(in.type) ? 2 : 1;
  const auto axis_at = [&](std::int64_t axis) {
    return Axis{.length = in.shape[axis],
                .in_stride = in.strides[axis] * parts,
                .out_stride = out.strides[axis] * parts};
  };
  Axes all{{.length = parts, .in_stride = 1, .out_stride = 1}};
  for (std::int64_t axis = 0; axis < std::ssize(in.shape); ++axis) {
    if (std::ranges::count(axes, axis) == 0) all.push_back(axis_at(axis));
  }
  all = canonical_loops(all);
  const auto loops = static_cast<int>(all.size());
  for (const std::int64_t axis : axes) all.push_back(axis_at(axis));

  const Sizes in_shape = column(all, &Axis::length);
  Sizes out_shape = in_shape;
  if (!axes.empty()) out_shape.back() = out.shape[axes.back()];
  Views views{.in = in.view(in_shape, column(all, &Axis::in_stride)),
              .out = out.view(out_shape, column(all, &Axis::out_stride)),
              .loops = loops};
  if (as_reals) views.in.dtype = views.out.dtype = static_cast<std::int32_t>(real_of(in.type));
  return views;
}

/// One for each of the axes.
std::vector<std::int32_t> read_kinds(const Words& names, std::size_t axes) {
  if (names.size() > 1 && names.size() != axes) {
    fail(Status::invalid, "--kind names {} kinds for {} axes; give one, or one for each of --axes",
         names.size(), axes);
  }
  std::vector<std::int32_t> kinds;
  for (const std::string& name : names) kinds.push_back(read_real_kind({.name = "--kind", .text = name}));
  if (!kinds.empty()) kinds.resize(axes, kinds.front());
  return kinds;
}

Call call_for(const Arguments& arguments, Views views, const std::vector<std::int32_t>& kinds) {
  if (arguments.centered) views.in.flags = views.out.flags = TILEFLY_CENTERED;
  TransformParameters transform{.inverse = arguments.inverse,
                                .axes = TILEFLY_AXIS(views.in.rank) - TILEFLY_AXIS(views.loops),
                                .norm = read_norm({.name = "--norm", .text = arguments.norm})};
  if (!arguments.kinds.empty()) std::ranges::copy(kinds, transform.kinds.emplace().begin() + views.loops);
  return {.inputs = {views.in}, .output = views.out, .parameters = transform};
}

int run(const Arguments& arguments) {
  check_flags(arguments);
  check_npy_name(arguments.out);
  NpyFile file(arguments.in);
  const bool reads_real = arguments.real && !arguments.inverse;
  if (reads_real && file.is_complex()) {
    fail(Status::invalid, "{} is complex; leave out --real, or add --inverse if it is a half spectrum",
         input_name(arguments.in));
  }
  const Sizes axes = read_axes(arguments, std::ssize(file.shape()));
  const std::vector<std::int32_t> kinds = read_kinds(arguments.kinds, axes.size());
  const Sizes shape = output_shape(arguments, file.shape(), axes);

  const DType real = precision_for({&file});
  const DType both = arguments.kinds.empty() || file.is_complex() ? complex_of(real) : real;
  const NpyArray in = file.read_as(reads_real ? real : both);
  const NpyArray out(arguments.real && arguments.inverse ? real : both, shape);
  if (!out.empty()) {
    compute(call_for(arguments, views_of(in, out, axes, !arguments.kinds.empty()), kinds), arguments.backend);
  }
  write_npy(arguments.out, out);
  return 0;
}

}  // namespace

Command fft_command() {
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "fft",
      .summary = "Transform the array in a .npy file",
      .options =
          {
              {"IN", &arguments->in, "The .npy file to read, or - for standard input"},
              {"OUT", &arguments->out, "The .npy file to write, which may be IN, or - for standard output"},
              {"--axes", &arguments->axes, "Such as 0,1 or -2,-1 (default: the last)"},
              {"--inverse", &arguments->inverse, "The inverse transform"},
              {"--real", &arguments->real,
               "Real data to a half spectrum along the last of the axes, or back"},
              {"--length", &arguments->length,
               "With --real --inverse, the result's length on that axis (default: even)"},
              {"--norm",
               &arguments->norm,
               "As in NumPy (default: backward), or none for no scaling",
               {"backward", "ortho", "forward", "none"}},
              {"--centered", &arguments->centered,
               "Both arrays have index 0 in the middle, as after fftshift"},
              {"--kind", &arguments->kinds,
               "dct1 to dct4, dst1 to dst4, hartley, r2hc or hc2r; one, or one for each axis"},
              backend_option(arguments->backend),
          },
      .run = [arguments] { return run(*arguments); }};
}

}  // namespace tilefly::cli
