// No pass transposes. The inverse is the forward flow graph in reverse, so a long axis's spectrum stays in
// the order in which its factors leave it, and the filter's is made in the same order.
#include "solvers/convolution/fused/passes.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <ranges>
#include <span>
#include <utility>

#include "base/checked.hpp"

namespace tilefly::fused {
namespace {

using kernels::Access;
using kernels::Core;
using kernels::Edge;
using kernels::StepKind;
using pass::PassAxis;
using pass::PassTask;

/// A part of the box, or a loop, with its stride in every array.
struct Dimension {
  Part part{};
  std::int64_t kept = 1;   ///< Its length once it has been transformed.
  std::int64_t start = 0;  ///< A loop over segments has their hop.
  std::int64_t signal = 0;
  std::int64_t filter = 0;
  std::int64_t spectrum = 0;
  std::int64_t middle = 0;
  std::int64_t out = 0;
};

using Dimensions = std::vector<Dimension>;
using StrideField = std::int64_t Dimension::*;

/// How the box lies in one of the user's arrays.
struct View {
  StrideField array;
  DType type;
  std::array<Edge, kernels::max_bounded_axes> edges{};
  pass::Segments segments{};
};

View segmented(StrideField array, const ConvolutionProblem& problem, const Cuts& cuts) {
  const bool is_signal = array == &Dimension::signal;
  View view{.array = array, .type = is_signal ? problem.signal_type : output_type(problem)};
  for (std::size_t index = 0; index < cuts.size(); ++index) {
    const FilterAxis& axis = problem.axes[index];
    const Cut& cut = cuts[index];
    if (cut.is_period) continue;
    const std::int64_t length = is_signal ? axis.signal_length : axis.length;
    view.edges[index] = {.checked = true,
                         .wraps = is_signal && problem.circular,
                         .first = !is_signal && cut.segments > 1 ? static_cast<int>(cut.skip) : 0};
    view.segments.box.along[index] = {.shift = (is_signal ? axis.offset : 0) - cut.skip,
                                      .length = length,
                                      .period = length,
                                      .stride = is_signal ? axis.signal_stride : axis.out_stride};
    view.segments.fresh_share *=
        std::min(static_cast<double>(length) / static_cast<double>(cut.length * cut.segments), 1.0);
  }
  return view;
}

View padded_filter(const ConvolutionProblem& problem, const Cuts& cuts) {
  View view{.array = &Dimension::filter, .type = problem.filter_type};
  for (std::size_t index = 0; index < cuts.size(); ++index) {
    const FilterAxis& axis = problem.axes[index];
    const std::int64_t rotation = cuts[index].is_period ? axis.offset : 0;
    view.edges[index] = {.checked = rotation != 0 || axis.taps < cuts[index].length, .wraps = rotation != 0};
    view.segments.box.along[index] = {
        .shift = rotation, .length = axis.taps, .period = cuts[index].length, .stride = axis.filter_stride};
  }
  return view;
}

/// Gives the dimensions, fastest first, strides without gaps. Returns the room that they take.
std::int64_t pack(const std::vector<Dimension*>& dimensions, StrideField array) {
  std::int64_t count = 1;
  for (Dimension* dimension : dimensions) {
    dimension->*array = count;
    count = count == 1 ? pass::row_pitch(dimension->kept) : checked_multiply(count, dimension->kept);
  }
  return count;
}

bool is_in_bank(const Dimension& loop) { return loop.filter != 0; }

class PassesBuilder {
 public:
  PassesBuilder(const ConvolutionProblem& problem, const Scheme& scheme, Demands demands)
      : problem_(problem), scheme_(scheme), is_real_(!is_complex(output_type(problem))) {
    for (const Part& part : scheme.parts) {
      const FilterAxis& axis = problem.axes[part.axis];
      parts_.push_back({.part = part,
                        .kept = is_real_ && parts_.empty() ? part.length / 2 + 1 : part.length,
                        .signal = part.weight * axis.signal_stride,
                        .filter = part.weight * axis.filter_stride,
                        .out = part.weight * axis.out_stride});
    }
    add_loops();
    lay_out(demands.spares_output);
    if (demands.given_spectrum) follow_given_spectrum();
  }

  [[nodiscard]] bool has_countable_dimensions() const {
    const std::size_t most = std::size(kernels::GridDimensions{}.at);
    return parts_.size() - 1 + inner_.size() + outer_.size() <= most;
  }

  [[nodiscard]] ConvolutionPasses splits() const {
    return {.filter = filter_passes(), .spectrum_bytes = spectrum_bytes_, .signal = signal_passes()};
  }

 private:
  /// Loops that run inside the box's rows stay with it, so that its accesses coalesce.
  void add_loops() {
    for (const FilterAxis& loop : problem_.loops) {
      const bool is_inner = std::abs(loop.out_stride) < std::abs(problem_.axes.back().out_stride);
      (is_inner ? inner_ : outer_)
          .push_back({.part = {.length = loop.length},
                      .kept = loop.length,
                      .signal = loop.signal_stride,
                      .filter = loop.filter_stride,
                      .out = loop.out_stride});
    }
    for (std::size_t index = 0; index < scheme_.cuts.size(); ++index) {
      const Cut& cut = scheme_.cuts[index];
      if (cut.segments == 1) continue;
      outer_.push_back({.part = {.axis = index, .length = cut.segments},
                        .kept = cut.segments,
                        .start = cut.hop(),
                        .signal = cut.hop() * problem_.axes[index].signal_stride,
                        .out = cut.hop() * problem_.axes[index].out_stride});
    }
  }

  /// Both the spectrum and the data between passes follow the output's order.
  void lay_out(bool spares_output) {
    std::vector<Dimension*> item;
    for (Dimension& part : parts_) item.push_back(&part);
    std::ranges::sort(item, std::greater{},
                      [](const Dimension* one) { return std::pair{one->part.axis, one->part.done}; });
    std::vector<Dimension*> spectrum = item;
    for (Dimension& loop : inner_) {
      item.insert(item.begin(), &loop);
      if (is_in_bank(loop)) spectrum.insert(spectrum.begin(), &loop);
    }
    for (Dimension& loop : std::views::reverse(outer_)) {
      if (is_in_bank(loop)) spectrum.push_back(&loop);
    }
    const std::int64_t size = pass::value_bytes(problem_.signal_type);
    spectrum_bytes_ = static_cast<std::size_t>(checked_multiply(pack(spectrum, &Dimension::spectrum), size));
    if (is_real_ || spares_output || !std::ranges::all_of(scheme_.cuts, &Cut::is_period)) {
      middle_bytes_ = checked_multiply(pack(item, &Dimension::middle), size);
    } else {
      for (Dimension* dimension : item) dimension->middle = dimension->out;
    }
  }

  /// A long axis's first factor is the fastest digit of its frequency.
  void follow_given_spectrum() {
    for (Dimension& one : parts_) one.spectrum = one.part.done * problem_.axes[one.part.axis].filter_stride;
    for (Dimensions* loops : {&inner_, &outer_}) {
      for (Dimension& loop : *loops) loop.spectrum = loop.filter;
    }
  }

  /// What a pass has to know of its dimensions. Unused segment strides would keep loops from merging.
  struct Needs {
    const View* view = nullptr;
    bool filter = false;
  };

  static kernels::SegmentStride segment_stride_of(const Dimension& dimension, std::int64_t inside,
                                                  Needs needs) {
    kernels::SegmentStride segment_stride{.filter = needs.filter ? dimension.spectrum : 0};
    const bool is_along_axis = inside != 0 || dimension.start != 0;
    if (is_along_axis && needs.view != nullptr && needs.view->edges[dimension.part.axis].checked) {
      segment_stride.start = dimension.start;
      segment_stride.inside = static_cast<int>(inside);
    }
    if (is_along_axis) segment_stride.axis = static_cast<int>(dimension.part.axis);
    return segment_stride;
  }

  static pass::PassLoop loop_of(const Dimension& loop, StrideField from, StrideField to, Needs needs) {
    return {.length = loop.kept,
            .in_stride = loop.*from,
            .out_stride = loop.*to,
            .segment_stride = segment_stride_of(loop, 0, needs)};
  }

  [[nodiscard]] PassAxis axis_at(std::size_t index, StrideField from, StrideField to, Needs needs) const {
    const Dimension& dimension = parts_[index];
    const Part& part = dimension.part;
    const Access end{.length = part.length,
                     .segment_stride = segment_stride_of(dimension, part.weight, needs)};
    PassAxis axis{.length = part.length,
                  .source = end,
                  .sink = end,
                  .in_extent = part.length,
                  .out_extent = dimension.kept};
    axis.source.stride = dimension.*from;
    axis.sink.stride = dimension.*to;
    if (part.done > 1) axis.source.twiddle_order = part.done * part.length;
    if (index > 0) return axis;
    std::ranges::copy(needs.view->edges, std::begin(axis.source.edges));
    if (!is_complex(needs.view->type)) axis.source.step = StepKind::real;
    if (is_real_) {
      axis.core = Core::from_real;
      axis.sink.step = StepKind::hermitian;
    }
    return axis;
  }

  /// One group's forward pass. The first reads `view`, and all others work `between`.
  [[nodiscard]] PassTask forward_pass(std::size_t group, const View& view, StrideField between,
                                      const Dimensions& loops) const {
    const std::size_t begin = group == 0 ? 0 : scheme_.group_ends[group - 1];
    const std::size_t end = scheme_.group_ends[group];
    const StrideField from = group == 0 ? view.array : between;
    const Needs needs{.view = group == 0 ? &view : nullptr,
                      .filter = end == parts_.size() && between != &Dimension::spectrum};
    PassTask task{.precision = real_of(problem_.signal_type)};
    if (group == 0) task.source = view.segments;
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      const Dimension& other = parts_[index];
      if (index >= begin && index < end) {
        task.axes.push_back(axis_at(index, from, between, needs));
        continue;
      }
      const bool is_done = index < begin;
      task.loops.push_back(
          {.length = is_done ? other.kept : other.part.length,
           .in_stride = other.*from,
           .out_stride = other.*between,
           .position = is_done && other.part.axis == parts_[begin].part.axis ? other.part.done : 0,
           .segment_stride = segment_stride_of(other, other.part.weight, needs)});
    }
    for (const Dimension& loop : loops) task.loops.push_back(loop_of(loop, from, between, needs));
    return task;
  }

  /// Joins the last group's forward and inverse passes at its last axis.
  static PassTask join_inverse(PassTask forward, const PassTask& inverse) {
    forward.fuses_inverse = true;
    forward.sink = inverse.sink;
    PassAxis& middle = forward.axes.back();
    middle.core = middle.core == Core::from_real ? Core::real_convolution : Core::convolution;
    middle.sink = inverse.axes.front().sink;
    middle.out_extent = middle.in_extent;
    forward.axes.insert(forward.axes.end(), inverse.axes.begin() + 1, inverse.axes.end());
    for (std::size_t index = 0; index < forward.loops.size(); ++index)
      forward.loops[index].out_stride = inverse.loops[index].out_stride;
    return forward;
  }

  [[nodiscard]] Dimensions all_loops() const {
    Dimensions loops = outer_;
    loops.insert(loops.end(), inner_.begin(), inner_.end());
    return loops;
  }

  [[nodiscard]] pass::PassSplit filter_passes() const {
    Dimensions bank = all_loops();
    std::erase_if(bank, std::not_fn(is_in_bank));
    pass::PassSplit split{.name = "filter"};
    for (std::size_t group = 0; group < scheme_.group_ends.size(); ++group) {
      split.passes.push_back(
          forward_pass(group, padded_filter(problem_, scheme_.cuts), &Dimension::spectrum, bank));
    }
    return split;
  }

  [[nodiscard]] pass::PassSplit signal_passes() const {
    const View signal = segmented(&Dimension::signal, problem_, scheme_.cuts);
    const View out = segmented(&Dimension::out, problem_, scheme_.cuts);
    const std::size_t groups = scheme_.group_ends.size();
    const Dimensions loops = groups == 1 ? all_loops() : inner_;
    pass::PassSplit split{.name = describe(scheme_), .middle_bytes = groups == 1 ? 0 : middle_bytes_};
    for (std::size_t group = groups; group-- > 0;) {
      PassTask forward = forward_pass(group, signal, &Dimension::middle, loops);
      PassTask inverse = pass::reversed(forward_pass(group, out, &Dimension::middle, loops));
      if (split.passes.empty()) {
        split.passes.push_back(join_inverse(std::move(forward), inverse));
      } else {
        split.passes.insert(split.passes.begin(), std::move(forward));
        split.passes.push_back(std::move(inverse));
      }
    }
    for (const Dimension& loop : groups == 1 ? Dimensions{} : outer_) {
      split.items.push_back(
          loop_of(loop, &Dimension::signal, &Dimension::out, {.view = &signal, .filter = true}));
    }
    return split;
  }

  const ConvolutionProblem& problem_;
  const Scheme& scheme_;
  bool is_real_;
  Dimensions parts_;
  Dimensions inner_;
  Dimensions outer_;
  std::size_t spectrum_bytes_ = 0;
  std::int64_t middle_bytes_ = 0;
};

}  // namespace

std::optional<ConvolutionPasses> passes_of(const ConvolutionProblem& problem, const Scheme& scheme,
                                           Demands demands) {
  const PassesBuilder builder(problem, scheme, demands);
  if (!builder.has_countable_dimensions()) return std::nullopt;
  return builder.splits();
}

}  // namespace tilefly::fused
