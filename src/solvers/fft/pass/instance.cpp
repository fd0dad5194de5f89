#include "solvers/fft/pass/instance.hpp"

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/format.hpp"
#include "base/text.hpp"
#include "gpu/source.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly::pass {
namespace {

using namespace kernels;  // NOLINT(google-build-using-namespace): this file spells out every one of its
                          // types.

using kernels::Dimension;

template <class Enum, std::size_t Count>
std::string enumerator(std::string_view type, Enum value, const std::array<const char*, Count>& names) {
  return format("{}::{}", type, names.at(static_cast<std::size_t>(value)));
}

std::string text_of(Space space) {
  return enumerator(
      "Space", space,
      std::array{"device", "streamed", "joined", "shared", "cluster", "function", "streamed_function"});
}

std::string text_of(StepKind step) {
  return enumerator("StepKind", step,
                    std::array{"complex", "hermitian", "real", "halfcomplex", "hartley", "folded", "cosine",
                               "even_extension", "odd_extension", "quarter_wave", "odd_quarter_wave"});
}

std::string text_of(PrimeMethod prime_method) {
  return enumerator("PrimeMethod", prime_method, std::array{"none", "chirp", "permutation"});
}

std::string text_of(Core core) {
  return enumerator("Core", core,
                    std::array{"complex", "from_real", "to_real", "convolution", "real_convolution"});
}

std::string text_of(Modulus modulus) {
  return enumerator("Modulus", modulus, std::array{"none", "magnitude", "power"});
}

std::string text_of(outliers::Screening screening) {
  return enumerator("outliers::Screening", screening, std::array{"none", "ceiling", "magnitudes"});
}

std::string text_of(Join join) {
  return enumerator("Join", join, std::array{"none", "cluster", "through_l2"});
}

/// A designated initialiser that leaves out the fields that have their default.
template <class Struct>
class Initialiser {
 public:
  explicit Initialiser(const Struct& value) : value_(value) {}

  template <class Field>
  Initialiser& field(std::string_view name, Field Struct::* member) {
    static constexpr Struct defaults{};
    if (value_.*member == defaults.*member) return *this;
    if constexpr (std::is_enum_v<Field>) {
      return nested(name, text_of(value_.*member));
    } else {
      return nested(name, format("{}", value_.*member));
    }
  }

  Initialiser& nested(std::string_view name, const std::string& text) {
    if (text != "{}") text_ += format("{}.{} = {}", text_.empty() ? "" : ", ", name, text);
    return *this;
  }

  [[nodiscard]] std::string text() const { return "{" + text_ + "}"; }

 private:
  const Struct& value_;
  std::string text_;
};

template <class Element>
std::string list(const Element* elements, int count, std::string (*print)(const Element&)) {
  return "{" + join(std::span(elements, static_cast<std::size_t>(count)), ",\n  ", print) + "}";
}

std::string text_of(const SegmentStride& segment_stride) {
  return Initialiser(segment_stride)
      .field("filter", &SegmentStride::filter)
      .field("start", &SegmentStride::start)
      .field("inside", &SegmentStride::inside)
      .field("axis", &SegmentStride::axis)
      .text();
}

std::string text_of(const Edge& edge) {
  return Initialiser(edge)
      .field("checked", &Edge::checked)
      .field("wraps", &Edge::wraps)
      .field("reflects", &Edge::reflects)
      .field("first", &Edge::first)
      .field("end", &Edge::end)
      .text();
}

std::string text_of(const Gap& gap) {
  return Initialiser(gap)
      .field("head", &Gap::head)
      .field("length", &Gap::length)
      .field("tail", &Gap::tail)
      .text();
}

std::string text_of(const Weights& weights) {
  return Initialiser(weights)
      .field("table", &Weights::table)
      .field("position_pitch", &Weights::position_pitch)
      .field("index_pitch", &Weights::index_pitch)
      .text();
}

std::string text_of(const Dimension& dimension) {
  return Initialiser(dimension)
      .field("extent", &Dimension::extent)
      .field("in", &Dimension::in)
      .field("out", &Dimension::out)
      .field("position", &Dimension::position)
      .field("ragged", &Dimension::ragged)
      .nested("segment_stride", text_of(dimension.segment_stride))
      .text();
}

template <int Capacity>
std::string text_of(const Dimensions<Capacity>& dimensions) {
  return Initialiser(dimensions)
      .field("count", &Dimensions<Capacity>::count)
      .nested("at", list(dimensions.at, dimensions.count, text_of))
      .text();
}

std::string text_of(const Access& access) {
  return Initialiser(access)
      .field("space", &Access::space)
      .field("step", &Access::step)
      .field("prime_method", &Access::prime_method)
      .field("lower_half", &Access::lower_half)
      .field("sine", &Access::sine)
      .field("orthogonal", &Access::orthogonal)
      .field("outermost", &Access::outermost)
      .field("length", &Access::length)
      .field("prime_length", &Access::prime_length)
      .field("stride", &Access::stride)
      .field("origin", &Access::origin)
      .field("index_step", &Access::index_step)
      .field("period", &Access::period)
      .field("twiddle_order", &Access::twiddle_order)
      .field("interleave", &Access::interleave)
      .field("cluster_width", &Access::cluster_width)
      .field("cluster_barrier", &Access::cluster_barrier)
      .field("step_table", &Access::step_table)
      .field("permutation_table", &Access::permutation_table)
      .field("twiddle_table", &Access::twiddle_table)
      .field("window_table", &Access::window_table)
      .nested("weights", text_of(access.weights))
      .field("only_conjugates", &Access::only_conjugates)
      .field("windowed", &Access::windowed)
      .field("screening", &Access::screening)
      .field("modulus", &Access::modulus)
      .nested("segment_stride", text_of(access.segment_stride))
      .nested("edges", list(access.edges, is_bounded(access) ? max_bounded_axes : 0, text_of))
      .nested("gap", text_of(access.gap))
      .text();
}

std::string text_of(const Digit& digit) {
  return Initialiser(digit)
      .field("radix", &Digit::radix)
      .field("pitch", &Digit::pitch)
      .field("factored", &Digit::factored)
      .field("table", &Digit::table)
      .text();
}

std::string text_of(const AxisTransform& transform) {
  return Initialiser(transform)
      .field("core", &AxisTransform::core)
      .field("digit_count", &AxisTransform::digit_count)
      .nested("digits", list(transform.digits, transform.digit_count, text_of))
      .field("line_pitch", &AxisTransform::line_pitch)
      .field("given_filter", &AxisTransform::given_filter)
      .field("fused_middle", &AxisTransform::fused_middle)
      .field("middle_table", &AxisTransform::middle_table)
      .nested("lines", text_of(transform.lines))
      .nested("source", text_of(transform.source))
      .nested("sink", text_of(transform.sink))
      .text();
}

std::string text_of(const Staging& staging) {
  return Initialiser(staging)
      .field("space", &Staging::space)
      .nested("elements", text_of(staging.elements))
      .text();
}

std::string text_of(const Overlap& overlap) {
  return Initialiser(overlap)
      .field("count", &Overlap::count)
      .field("length", &Overlap::length)
      .field("hop", &Overlap::hop)
      .field("frame_pitch", &Overlap::frame_pitch)
      .field("index_pitch", &Overlap::index_pitch)
      .field("window_table", &Overlap::window_table)
      .text();
}

std::string text_of(const Pass& pass) {
  return Initialiser(pass)
      .nested("tiles", text_of(pass.tiles))
      .nested("load", text_of(pass.load))
      .field("transform_count", &Pass::transform_count)
      .nested("transforms", list(pass.transforms, pass.transform_count, text_of))
      .nested("store", text_of(pass.store))
      .nested("overlap", text_of(pass.overlap))
      .field("ring_run", &Pass::ring_run)
      .nested("ring_runs", text_of(pass.ring_runs))
      .text();
}

std::string text_of(const FftShape& shape) {
  return Initialiser(shape)
      .field("join", &FftShape::join)
      .field("threads", &FftShape::threads)
      .field("pass_count", &FftShape::pass_count)
      .nested("passes", list(shape.passes, shape.pass_count, text_of))
      .nested("items", text_of(shape.items))
      .field("chunks", &FftShape::chunks)
      .field("ring_pitch", &FftShape::ring_pitch)
      .field("last_cluster_width", &FftShape::last_cluster_width)
      .field("cluster_index_bytes", &FftShape::cluster_index_bytes)
      .text();
}

std::string text_of(const DirectAxis& axis) {
  return Initialiser(axis)
      .field("taps", &DirectAxis::taps)
      .field("signal", &DirectAxis::signal)
      .field("filter", &DirectAxis::filter)
      .field("out", &DirectAxis::out)
      .text();
}

std::string text_of(const DirectShape& shape) {
  return Initialiser(shape)
      .field("threads", &DirectShape::threads)
      .field("results", &DirectShape::results)
      .field("slide", &DirectShape::slide)
      .field("spacing", &DirectShape::spacing)
      .field("wraps", &DirectShape::wraps)
      .field("conjugate_signal", &DirectShape::conjugate_signal)
      .field("conjugate_filter", &DirectShape::conjugate_filter)
      .nested("axes", list(shape.axes, max_bounded_axes, text_of))
      .nested("places", text_of(shape.places))
      .text();
}

}  // namespace

gpu::KernelInstance kernel_instance(const DirectShape& shape, DType signal, DType filter) {
  constexpr std::string_view name = "tilefly_direct_kernel";
  constexpr int least_blocks = 4;
  const std::string text = format(
      "using namespace tilefly::kernels;\n"
      "constexpr DirectShape shape{};\n"
      "TILEFLY_KERNEL({}, DirectArguments, {}, {}) {{ Direct<{}, {}, shape>::run(arguments); }}\n",
      text_of(shape), name, shape.threads, least_blocks, gpu::device_type(signal), gpu::device_type(filter));
  return {.header = "kernels/direct/direct.cuh", .text = text, .name = std::string(name)};
}

gpu::KernelInstance kernel_instance(const FftShape& shape, DType precision, int least_blocks,
                                    const std::string& functions) {
  constexpr std::string_view name = "tilefly_fft_kernel";
  std::string text = "using namespace tilefly::kernels;\n";
  if (!functions.empty()) {
    text += format(
        "{}struct Load;\nstruct Middle;\nstruct Store;\n{}"
        "template <> struct tilefly::kernels::Fused<{}> {{ using Load = ::Load; using Middle = ::Middle; "
        "using Store = ::Store; }};\n",
        function_preamble, functions, gpu::device_type(precision));
  }
  // NVRTC would emit a variable's 16 KiB as device data, which takes a tenth of all its time.
  text += format(
      "constexpr FftShape shape() {{ return {0}; }}\n"
      "TILEFLY_KERNEL({1}, {5}<{2}>, {3}, {4}) {{ fft<{2}, shape()>(arguments); }}\n",
      text_of(shape), name, gpu::device_type(precision), shape.threads, least_blocks,
      functions.empty() ? "FftArguments" : "FusedArguments");
  return {.header = "kernels/fft/fft.cuh", .text = text, .name = std::string(name)};
}

}  // namespace tilefly::pass
