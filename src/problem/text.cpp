// Writes a problem as the line that a user would type for it, leaving out every key that has its default.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "base/format.hpp"
#include "base/text.hpp"
#include "problem/conventions.hpp"
#include "problem/convolution_mode.hpp"
#include "problem/fused_function.hpp"
#include "problem/problem.hpp"
#include "problem/text_terms.hpp"
#include "problem/text_windows.hpp"

namespace tilefly {
namespace {

/// Whether two sets of strides reach the same elements of `shape`.
bool same_strides(const Sizes& shape, const Sizes& left, const Sizes& right) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && left[axis] != right[axis]) return false;
  }
  return true;
}

std::string strides_key(std::string_view array, const Sizes& shape, const Sizes& strides,
                        const Sizes& usual) {
  return same_strides(shape, strides, usual) ? "" : format(" {}_strides={}", array, join(strides, ','));
}

/// A key whose value lists the names that are paired with true.
std::string list_key(std::string_view key, std::initializer_list<std::pair<std::string_view, bool>> names) {
  std::string text;
  for (const auto& [name, chosen] : names) {
    if (chosen) text += text.empty() ? format(" {}={}", key, name) : format(",{}", name);
  }
  return text;
}

/// The box's ranges are along these `axes` of `shape`.
Sizes within_box(Sizes shape, const Sizes& axes, const Operand& operand) {
  for (std::size_t index = 0; index < operand.valid.size(); ++index)
    shape[axes[index]] = operand.valid[index].length();
  return shape;
}

/// An array with a box is dense in that.
TransformLayout within_boxes(TransformLayout layout, const Sizes& axes,
                             const std::array<Operand, 2>& operands) {
  const auto& [in, out] = operands;
  if (!in.valid.empty())
    layout.in_strides = dense_strides(layout.in_shape = within_box(layout.in_shape, axes, in));
  if (!out.valid.empty())
    layout.out_strides = dense_strides(layout.out_shape = within_box(layout.out_shape, axes, out));
  return layout;
}

std::string operand_keys(std::string_view array, const Operand& operand) {
  std::string text;
  if (operand.storage != Storage::native)
    text += format(" {}_storage={}", array, storage_names.at(static_cast<std::size_t>(operand.storage)));
  for (const ValidRange& range : operand.valid) {
    text += &range == operand.valid.data() ? format(" {}_valid=", array) : ",";
    text += range.tail == 0 ? format("{}", range.head) : format("{}+{}", range.head, range.tail);
  }
  return operand.function ? format("{} {}_function={}", text, array, operand.function->name) : text;
}

// ---- Transforms and copies

/// The axes of a problem in the order in which its line shows them.
struct ShownAxes {
  Axes all;
  Sizes transformed;  ///< Where each of the problem's transformed axes is in `all`.
};

ShownAxes show_axes(const FftProblem& problem) {
  Axes axes = problem.axes;
  axes.insert(axes.end(), problem.loops.begin(), problem.loops.end());
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t axis) {
    // Halving leaves lengths up to 2 as they are, so only being last tells such an axis from the others.
    const bool must_be_last = halves(problem) && axis + 1 == problem.axes.size() && axes[axis].length <= 2;
    return must_be_last ? -1 : std::abs(axes[axis].out_stride);
  });

  ShownAxes shown{.all = {}, .transformed = Sizes(problem.axes.size())};
  for (const std::size_t axis : order) {
    if (axis < problem.axes.size()) shown.transformed[axis] = std::ssize(shown.all);
    shown.all.push_back(axes[axis]);
  }
  if (shown.all.empty()) shown.all.emplace_back();
  return shown;
}

std::string layout_keys(const Axes& axes, const TransformLayout& usual) {
  return strides_key("in", usual.in_shape, column(axes, &Axis::in_stride), usual.in_strides) +
         strides_key("out", usual.out_shape, column(axes, &Axis::out_stride), usual.out_strides);
}

/// `centered` where that describes the origins. Only the inner steps of a plan have any others.
std::string origin_keys(const Axes& axes, const Sizes& in_centers, const Sizes& out_centers) {
  const Sizes none(axes.size(), 0);
  const Sizes in = column(axes, &Axis::in_origin);
  const Sizes out = column(axes, &Axis::out_origin);
  std::string text = list_key(
      "centered", {{"in", in != none && in == in_centers}, {"out", out != none && out == out_centers}});
  if (in != none && in != in_centers) text += " in_origins=" + join(in, ',');
  if (out != none && out != out_centers) text += " out_origins=" + join(out, ',');
  return text;
}

Sizes centers(const ShownAxes& shown, const Operand& operand, bool is_halved) {
  const Sizes places = within_box(column(shown.all, &Axis::length), shown.transformed, operand);
  Sizes origins(shown.all.size(), 0);
  for (const std::int64_t axis : shown.transformed) origins[axis] = places[axis] / 2;
  if (is_halved) origins[shown.transformed.back()] = 0;
  return origins;
}

bool is_inverse(const FftProblem& problem) {
  return problem.kind == FftKind::complex_to_real ? problem.conjugate_input : problem.conjugate_output;
}

bool has_one_real_kind(const FftProblem& problem) {
  const auto& kinds = problem.real_kinds;
  return !kinds.empty() && std::ranges::count(kinds, kinds.front()) == std::ssize(kinds);
}

std::string_view operation_name(const FftProblem& problem) {
  switch (problem.kind) {
    case FftKind::complex: return is_inverse(problem) ? "ifft" : "fft";
    case FftKind::real_to_complex: return is_inverse(problem) ? "ihfft" : "rfft";
    case FftKind::complex_to_real: return is_inverse(problem) ? "irfft" : "hfft";
    default: return has_one_real_kind(problem) ? name_of(problem.real_kinds.front()) : "r2r";
  }
}

std::string axes_keys(const FftProblem& problem, const ShownAxes& shown) {
  if (shown.transformed.empty()) return " axes=none";
  std::string text = shown.all.size() > 1 ? " axes=" + join(shown.transformed, ',') : "";
  if (has_one_real_kind(problem)) return text;
  for (std::size_t axis = 0; axis < problem.real_kinds.size(); ++axis) {
    text += format("{}{}", axis == 0 ? " kinds=" : ",", name_of(problem.real_kinds[axis]));
  }
  return text;
}

/// A norm if one gives exactly the problem's scale, else the scale itself.
std::string scale_keys(const FftProblem& problem) {
  const double period = period_of(problem);
  const std::string scale = format(" scale={}", problem.scale);
  const bool is_ortho = problem.scale == scale_for(TILEFLY_NORM_ORTHO, false, period);
  if (problem.orthogonalize) return " norm=ortho" + (is_ortho ? "" : scale);
  if (problem.scale == (is_inverse(problem) ? 1 / period : 1)) return "";
  if (problem.scale == 1) return " norm=none";
  if (problem.scale == 1 / period) return " norm=forward";
  return is_ortho && problem.kind != FftKind::real_to_real ? " norm=ortho" : scale;
}

std::string line_of(const FftProblem& problem) {
  const ShownAxes shown = show_axes(problem);
  const Sizes shape = column(shown.all, &Axis::length);
  const bool complex = problem.kind == FftKind::complex;
  const std::size_t halved = halves(problem) ? shown.transformed.back() : 0;

  std::string text = format("{} {} {}", operation_name(problem),
                            name_of(complex ? input_type(problem) : problem.precision), join(shape, 'x'));
  text += axes_keys(problem, shown) + scale_keys(problem);
  if (problem.in_place) text += " place=in";
  text += layout_keys(shown.all, within_boxes(default_layout(problem.kind, shape, halved, problem.in_place),
                                              shown.transformed, problem.operands));
  text += origin_keys(shown.all,
                      centers(shown, problem.operands.front(), problem.kind == FftKind::complex_to_real),
                      centers(shown, problem.operands.back(), problem.kind == FftKind::real_to_complex));
  if (complex && problem.conjugate_input != problem.conjugate_output) text += " conjugate=in";
  if (problem.hermitian_scratch_input) text += " input=scratch";
  return text + operand_keys("in", problem.operands.front()) + operand_keys("out", problem.operands.back());
}

std::string line_of(const CopyProblem& problem) {
  const Axes axes = problem.axes.empty() ? Axes(1) : problem.axes;
  const Sizes shape = column(axes, &Axis::length);
  std::string text = format("copy {} {}", name_of(problem.type), join(shape, 'x'));
  if (problem.scale != 1) text += format(" scale={}", problem.scale);
  text += layout_keys(axes, default_layout(FftKind::complex, shape, 0, false)) + origin_keys(axes, {}, {});
  if (problem.conjugate) text += " conjugate=in";
  return text;
}

std::string line_of(const RoundTripProblem& trip) {
  // Both arrays in memory, and then the spectrum in the input's place.
  FftProblem ends = trip.forward;
  FftProblem spectrum = trip.inverse;
  for (const auto list : {&FftProblem::axes, &FftProblem::loops}) {
    for (std::size_t axis = 0; axis < (ends.*list).size(); ++axis)
      (ends.*list)[axis].out_stride = (spectrum.*list)[axis].out_stride;
  }
  spectrum.kind = ends.kind;
  const ShownAxes shown = show_axes(ends);
  const Sizes shape = column(shown.all, &Axis::length);
  const TransformLayout usual = default_layout(ends.kind, shape, shown.transformed.back(), false);
  const std::array operands{trip.forward.operands.front(), trip.inverse.operands.back()};

  std::string text =
      format("roundtrip {} {}", name_of(input_type(ends)), join(shape, 'x')) + axes_keys(ends, shown);
  if (trip.inverse.scale != 1 / static_cast<double>(element_count(ends.axes)))
    text += format(" scale={}", trip.inverse.scale);
  text += layout_keys(shown.all, within_boxes(default_layout(FftKind::complex, shape, 0, false),
                                              shown.transformed, operands));
  text += strides_key("spectrum", usual.out_shape, column(show_axes(spectrum).all, &Axis::in_stride),
                      usual.out_strides);
  text += list_key("conjugate",
                   {{"in", ends.conjugate_input}, {"out", !halves(ends) && !trip.inverse.conjugate_output}});
  return text + " function=" + trip.middle->name + operand_keys("in", operands.front()) +
         operand_keys("out", operands.back());
}

// ---- Products

/// One matrix of a product, with the batch axes first.
struct ShownMatrix {
  Sizes shape;
  Sizes strides;
  bool conjugate = false;

  [[nodiscard]] bool is_transposed() const {
    return !same_strides(shape, strides, matrix_strides(shape, false)) &&
           same_strides(shape, strides, matrix_strides(shape, true));
  }
  [[nodiscard]] char letter() const {
    if (!is_transposed()) return 'n';
    return conjugate ? 'c' : 't';
  }
};

ShownMatrix operand(const GemmProblem& problem, std::int64_t BatchAxis::* batch_stride,
                    const MatrixLayout& layout, const Sizes& lengths) {
  ShownMatrix result{.shape = column(problem.batch, &BatchAxis::length),
                     .strides = column(problem.batch, batch_stride),
                     .conjugate = layout.conjugate};
  result.shape.insert(result.shape.end(), lengths.begin(), lengths.end());
  result.strides.insert(result.strides.end(), {layout.row_stride, layout.column_stride});
  return result;
}

std::string line_of(const GemmProblem& problem) {
  const auto stored = [&](std::size_t index, std::int64_t rows, std::int64_t columns) {
    return within_box({rows, columns}, {0, 1}, problem.operands[index]);
  };
  const ShownMatrix a = operand(problem, &BatchAxis::a_stride, problem.a, stored(0, problem.m, problem.k));
  const ShownMatrix b = operand(problem, &BatchAxis::b_stride, problem.b, stored(1, problem.k, problem.n));
  const ShownMatrix c = operand(problem, &BatchAxis::c_stride, problem.c, stored(2, problem.m, problem.n));

  std::string text = format("gemm {} {}x{}x{}", name_of(problem.input_type), problem.m, problem.n, problem.k);
  if (a.is_transposed() || b.is_transposed()) text += format(" trans={}{}", a.letter(), b.letter());
  if (!problem.batch.empty()) text += " batch=" + join({c.shape.begin(), c.shape.end() - 2}, 'x');
  if (problem.output_type != problem.input_type) text += format(" output={}", name_of(problem.output_type));
  text += strides_key("a", a.shape, a.strides, matrix_strides(a.shape, a.is_transposed()));
  text += strides_key("b", b.shape, b.strides, matrix_strides(b.shape, b.is_transposed()));
  text += strides_key("c", c.shape, c.strides, matrix_strides(c.shape, false));
  text += list_key("conjugate", {{"a", a.conjugate && !a.is_transposed()},
                                 {"b", b.conjugate && !b.is_transposed()},
                                 {"alpha", problem.alpha.conjugate},
                                 {"beta", problem.beta.conjugate}});
  text +=
      list_key("tables", {{"a", problem.a.is_table}, {"b", problem.b.is_table}, {"c", problem.c.is_table}});
  text += list_key("device_scalars", {{"alpha", problem.alpha.on_device}, {"beta", problem.beta.on_device}});
  return text + operand_keys("a", problem.operands[0]) + operand_keys("b", problem.operands[1]) +
         operand_keys("c", problem.operands[2]);
}

// ---- Convolutions and short-time transforms

std::string dense_strides_key(std::string_view array, const Sizes& shape, const Sizes& strides) {
  return strides_key(array, shape, strides, dense_strides(shape));
}

/// A loop is shown as the lengths that broadcast to it.
struct ShownFilterAxes {
  FilterAxes all;
  Sizes convolved;  ///< Where the problem's convolved axes are in `all`.
};

ShownFilterAxes show_axes(const ConvolutionProblem& problem) {
  ShownFilterAxes shown;
  auto axis = problem.axes.begin();
  const auto add_axes_from = [&](std::int64_t least_stride) {
    for (; axis != problem.axes.end() && std::abs(axis->out_stride) >= least_stride; ++axis) {
      shown.convolved.push_back(std::ssize(shown.all));
      shown.all.push_back(*axis);
    }
  };
  for (FilterAxis loop : problem.loops) {
    add_axes_from(std::abs(loop.out_stride) + 1);
    loop.taps = loop.filter_stride != 0 ? loop.length : 1;
    loop.signal_length = loop.signal_stride != 0 || loop.filter_stride == 0 ? loop.length : 1;
    shown.all.push_back(loop);
  }
  add_axes_from(0);
  return shown;
}

bool is_correlation(const ConvolutionProblem& problem) {
  const auto any = [&](auto predicate) { return std::ranges::any_of(problem.axes, predicate); };
  if (problem.circular) return any([](const FilterAxis& axis) { return axis.offset != 0; });
  return any([](const FilterAxis& axis) { return axis.filter_stride < 0; }) &&
         !any([](const FilterAxis& axis) { return axis.filter_stride > 0; });
}

/// Only the inner steps of a plan keep a part that no mode does.
std::string mode_keys(const ConvolutionProblem& problem) {
  const auto is_in = [&](std::int32_t mode) {
    return problem.circular == (mode == TILEFLY_MODE_CIRCULAR) &&
           std::ranges::all_of(problem.axes, [mode](const FilterAxis& axis) {
             const FilterAxis usual = axis_in_mode(mode, axis.signal_length, axis.taps);
             return axis.length == usual.length && axis.offset == usual.offset;
           });
  };
  if (is_in(TILEFLY_MODE_FULL)) return "";
  for (const std::int32_t mode : {TILEFLY_MODE_SAME, TILEFLY_MODE_VALID, TILEFLY_MODE_CIRCULAR}) {
    if (is_in(mode)) return format(" mode={}", mode_names.at(mode));
  }
  return format("{} offsets={} lengths={}", problem.circular ? " mode=circular" : "",
                join(column(problem.axes, &FilterAxis::offset), ','),
                join(column(problem.axes, &FilterAxis::length), ','));
}

std::string filter_key(const ConvolutionProblem& problem, const ShownFilterAxes& shown) {
  if (filter_count(problem) > 1) return " filter=" + join(column(shown.all, &FilterAxis::taps), 'x');
  const Sizes taps = column(problem.axes, &FilterAxis::taps);
  const bool is_usual = problem.circular && taps == column(problem.axes, &FilterAxis::signal_length);
  return is_usual ? "" : " filter=" + join(taps, 'x');
}

std::string line_of(const ConvolutionProblem& given) {
  const bool correlates = is_correlation(given);
  const ConvolutionProblem problem = correlates ? mirrored(given) : given;
  const ShownFilterAxes shown = show_axes(problem);
  const auto all = [&](std::int64_t FilterAxis::* field) { return column(shown.all, field); };

  std::string text = format("{} {} {}", correlates ? "correlate" : "convolve", name_of(problem.signal_type),
                            join(all(&FilterAxis::signal_length), 'x'));
  if (shown.all.size() > 1) text += " axes=" + join(shown.convolved, ',');
  text += filter_key(problem, shown) + mode_keys(problem);
  if (problem.filter_type != problem.signal_type)
    text += format(" filter_type={}", name_of(problem.filter_type));
  if (!problem.fixed_filter) text += " fixed=no";
  text += dense_strides_key("signal", all(&FilterAxis::signal_length), all(&FilterAxis::signal_stride));
  text += dense_strides_key("filter", all(&FilterAxis::taps), all(&FilterAxis::filter_stride));
  text += dense_strides_key("out", all(&FilterAxis::length), all(&FilterAxis::out_stride));
  return text +
         list_key("conjugate", {{"signal", problem.conjugate_signal}, {"filter", problem.conjugate_filter}}) +
         operand_keys("signal", problem.operands.front()) + operand_keys("out", problem.operands.back());
}

std::string frame_keys(const StftProblem& problem) {
  const std::int64_t frame = problem.window.length();
  std::string text = format(" frame={} hop={}", frame, problem.hop);
  if (problem.length != frame) text += format(" length={}", problem.length);
  if (problem.padding != 0) text += format(" padding={}", problem.padding);
  if (problem.reflects) text += " ends=reflect";
  if (problem.frames != frames_that_fit(problem.samples, frame, problem.hop, problem.padding)) {
    text += format(" frames={}", problem.frames);
  }
  const std::string_view window = name_of_window(problem.window.values());
  return window == default_window_name ? text : format("{} window={}", text, window);
}

std::string line_of(const StftProblem& problem) {
  const auto after_loops = [&](std::int64_t Axis::* field, std::initializer_list<std::int64_t> last) {
    Sizes sizes = column(problem.loops, field);
    sizes.insert(sizes.end(), last);
    return sizes;
  };
  const auto signal_side = problem.inverse ? &Axis::out_stride : &Axis::in_stride;
  const auto spectra_side = problem.inverse ? &Axis::in_stride : &Axis::out_stride;
  const Sizes shape = after_loops(&Axis::length, {problem.samples});
  const char* const forward = problem.spectrum == Spectrum::power ? "spectrogram" : "stft";

  std::string text =
      format("{} {} {}", problem.inverse ? "istft" : forward, name_of(problem.signal_type), join(shape, 'x'));
  text += frame_keys(problem);
  if (problem.spectrum == Spectrum::magnitude) text += " spectrum=magnitude";
  text += dense_strides_key("signal", shape, after_loops(signal_side, {problem.sample_stride}));
  text += dense_strides_key("spectra", after_loops(&Axis::length, {problem.frames, bin_count(problem)}),
                            after_loops(spectra_side, {problem.frame_stride, problem.bin_stride}));
  return text + list_key("conjugate", {{"in", problem.conjugate_input}});
}

}  // namespace

std::string to_text(const Problem& problem) {
  return std::visit([](const auto& kind) { return line_of(kind); }, problem);
}

}  // namespace tilefly
