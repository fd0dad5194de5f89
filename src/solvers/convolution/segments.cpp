#include "solvers/convolution/segments.hpp"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "kernels/signal/rows.cuh"
#include "solvers/convolution/outliers/cpu_repair.hpp"
#include "solvers/convolution/outliers/cpu_screen.hpp"
#include "solvers/convolution/outliers/guard.hpp"
#include "solvers/convolution/two_phases.hpp"
#include "solvers/signal/chunks.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::signal {
namespace {

/// Segment s starts at the signal's index start + s step. Its results, from index `skip` on, are the output's
/// from s step on.
struct Division {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::int64_t skip = 0;
};

Division division_of(const FilterAxis& axis, std::int64_t size, bool circular, Filtering filtering) {
  const UsedTaps taps = used_taps(axis, circular);
  if (filtering == Filtering::by_transforms) {
    const std::int64_t whole = whole_size(axis, circular);
    if (circular && size == whole) return {.start = taps.offset, .step = axis.length};
    if (!circular && size >= whole) return {.step = axis.length, .skip = taps.offset};
  }
  return {.start = taps.offset - (taps.count - 1),
          .step = std::min(size - taps.count + 1, axis.length),
          .skip = taps.count - 1};
}

/// One dimension of the batch of items: a loop of the problem, or the segments along an axis.
struct Way {
  ItemLoop signal;
  ItemLoop filter;  ///< In the prepared filters.
  ItemLoop out;
  ItemLoop taps;              ///< In the filter itself.
  std::int64_t distance = 0;  ///< In the output.
  bool is_bank = false;
};

/// The arguments of each step, for one item.
struct Scheme {
  ItemShape segment;
  ItemShape filter;
  CutArguments gather_filter{};
  CutArguments gather{};
  FilterArguments middle{};
  CutArguments scatter{};
  Items taps{};
  outliers::Geometry geometry{};
  std::int64_t filters = 1;
  std::int64_t segments = 1;
  Filtering filtering;
  DType signal_type;
  DType filter_type;

  [[nodiscard]] bool has_transforms() const { return filtering == Filtering::by_transforms; }
};

std::vector<ItemLoop> loops_of(const std::vector<Way>& ways, ItemLoop Way::* array) {
  std::vector<ItemLoop> loops;
  for (const Way& way : ways) {
    if (array != &Way::signal || !way.is_bank) loops.push_back(way.*array);
  }
  return loops;
}

/// The fastest first. A bank's are the very first, so that the items of one segment are neighbours.
std::vector<Way> ways_of(const ConvolutionProblem& problem, const std::vector<Division>& divisions,
                         std::int64_t filter_values) {
  std::vector<Way> ways;
  // The outliers' repair reads a fixed filter from its copy.
  const FilterAxes loops = (problem.fixed_filter ? with_packed_filter(problem) : problem).loops;
  for (const FilterAxis& loop : loops | std::views::reverse) {
    ways.push_back({.signal = {.length = loop.length, .stride = loop.signal_stride},
                    .filter = {.length = loop.length, .stride = loop.filter_stride != 0 ? filter_values : 0},
                    .out = {.length = loop.length, .stride = loop.out_stride},
                    .taps = {.length = loop.length, .stride = loop.filter_stride},
                    .distance = std::abs(loop.out_stride),
                    .is_bank = loop.signal_stride == 0});
    if (loop.filter_stride != 0) filter_values = checked_multiply(filter_values, loop.length);
  }
  for (std::size_t span = 0; span < divisions.size(); ++span) {
    const FilterAxis& axis = problem.axes[problem.axes.size() - 1 - span];
    ItemLoop loop{.length = divide_up(axis.length, divisions[span].step)};
    loop.shifts[span] = divisions[span].step;
    ways.push_back({.signal = loop,
                    .filter = loop,
                    .out = loop,
                    .taps = loop,
                    .distance = std::abs(axis.out_stride) * loop.shifts[span]});
  }
  std::ranges::stable_sort(ways, {}, [](const Way& way) { return way.is_bank ? -1 : way.distance; });
  return ways;
}

void describe_spans(Scheme& scheme, const ConvolutionProblem& problem,
                    const std::vector<Division>& divisions) {
  for (std::size_t span = 0; span < divisions.size(); ++span) {
    const FilterAxis& axis = problem.axes[problem.axes.size() - 1 - span];
    const UsedTaps taps = used_taps(axis, problem.circular);
    const auto [start, step, skip] = divisions[span];
    const std::int64_t size = scheme.segment.sizes()[span];
    scheme.gather_filter.spans[span] = {.size = scheme.filter.sizes()[span],
                                        .end = taps.count,
                                        .start = taps.first,
                                        .length = axis.taps,
                                        .stride = axis.filter_stride};
    scheme.gather.spans[span] = {.size = size,
                                 .end = skip + step,
                                 .start = start,
                                 .length = axis.signal_length,
                                 .stride = axis.signal_stride};
    scheme.scatter.spans[span] = {.size = size,
                                  .begin = skip,
                                  .end = skip + step,
                                  .start = -skip,
                                  .length = axis.length,
                                  .stride = axis.out_stride};
    scheme.middle.sizes[span] = size;
    scheme.middle.taps[span] = taps.count;
    if (!scheme.has_transforms()) (span == 0 ? scheme.middle.rows.length : scheme.middle.rows.count) *= step;
  }
}

outliers::Geometry geometry_of(const ConvolutionProblem& problem, const ItemShape& segment,
                               const std::vector<Division>& divisions) {
  std::vector<outliers::Segments> segments;
  for (const FilterAxis& axis : problem.axes) {
    const std::size_t span = problem.axes.size() - 1 - segments.size();
    const auto [start, step, skip] = divisions[span];
    const bool is_period = problem.circular && skip + step == axis.length && step == axis.length;
    segments.push_back(is_period ? outliers::whole_axis(axis, true)
                                 : outliers::Segments{start, step, skip + step});
  }
  return outliers::geometry_of(problem, segments, segment.points());
}

Scheme scheme_of(const ConvolutionProblem& problem, std::vector<std::int64_t> sizes, Filtering filtering) {
  const bool has_transforms = filtering == Filtering::by_transforms;
  std::ranges::reverse(sizes);
  std::vector<Division> divisions;
  std::vector<std::int64_t> taps;
  for (const FilterAxis& axis : problem.axes | std::views::reverse) {
    divisions.push_back(division_of(axis, sizes[divisions.size()], problem.circular, filtering));
    taps.push_back(used_taps(axis, problem.circular).count);
  }
  const DType type = output_type(problem);
  Scheme scheme{.segment = {type, sizes, has_transforms},
                .filter = {type, has_transforms ? sizes : taps, has_transforms},
                .filters = filter_count(problem),
                .filtering = filtering,
                .signal_type = problem.signal_type,
                .filter_type = problem.filter_type};
  const std::int64_t filter_values =
      has_transforms ? scheme.filter.spectrum_values() : scheme.filter.points();

  std::vector<ItemLoop> filter_loops;
  for (const FilterAxis& loop : problem.loops | std::views::reverse) {
    if (loop.filter_stride != 0)
      filter_loops.push_back({.length = loop.length, .stride = loop.filter_stride});
  }
  scheme.gather_filter = scheme.filter.cut(filter_loops);
  scheme.gather_filter.conjugate = problem.conjugate_filter;
  if (has_transforms) scheme.gather_filter.scale = 1 / static_cast<double>(scheme.filter.points());

  const std::vector<Way> ways = ways_of(problem, divisions, filter_values);
  scheme.gather = scheme.segment.cut(loops_of(ways, &Way::signal));
  scheme.gather.conjugate = problem.conjugate_signal;
  scheme.gather.wraps = problem.circular;
  scheme.middle = {.rows = {.count = 1, .length = has_transforms ? filter_values : 1},
                   .items = items_of(loops_of(ways, &Way::filter))};
  scheme.scatter = scheme.segment.cut(loops_of(ways, &Way::out));
  for (const Way& way : ways) {
    if (way.is_bank) scheme.middle.bank *= way.out.length;
    if (!way.is_bank) scheme.segments *= way.out.length;
  }
  describe_spans(scheme, problem, divisions);
  scheme.taps = items_of(loops_of(ways, &Way::taps));
  scheme.geometry = geometry_of(problem, scheme.segment, divisions);
  return scheme;
}

/// Of a gather or a scatter.
double cut_seconds(const CutArguments& cut, DType array_type, const ItemShape& shape, std::int64_t items,
                   const Target& target) {
  std::int64_t values = items;
  for (const Span& span : cut.spans) values *= std::min(span.end - span.begin, span.length);
  const double bytes = strided_bytes(values, array_type, cut.spans[0].stride) +
                       static_cast<double>(items) * static_cast<double>(shape.bytes());
  return step_seconds({.rows = items * shape.rows(), .bytes = bytes}, target);
}

/// In one chunk, whose buffer is the prepared filters.
Chunks preparation_of(const Scheme& scheme, const Target& target) {
  Chunks chunks{.step_seconds = cut_seconds(scheme.gather_filter, scheme.filter_type, scheme.filter,
                                            scheme.filters, target)};
  if (scheme.has_transforms()) chunks.transforms = {{scheme.filter.forward(scheme.filters)}};
  chunks.build = [scheme](const std::vector<PlanPointer>& transforms, const Target& each) -> BuiltChunks {
    return {[cut = scheme.gather_filter, all = Batch{.end = scheme.filters}, transforms,
             gather = gather_step(scheme.filter_type, scheme.filter, each)](
                const Run& run, std::byte* /*buffer*/, std::int64_t, std::int64_t) {
      gather(for_batch(cut, all, run.input(), run.output()), run.stream);
      if (!transforms.empty()) transform(*transforms[0], run.output(), run.output(), run);
    }};
  };
  return chunks;
}

/// A chunk has `segments`, whose items are filtered `results` at a time.
struct ChunkShape {
  std::int64_t segments = 1;
  std::int64_t results = 1;
  std::size_t results_start = 0;  ///< In the buffer. With 0 they replace the segments.
  std::size_t results_bytes = 0;
  std::size_t thresholds_bytes = 0;  ///< After the results: of each segment's outliers, on the CPU.
};

ChunkShape chunk_shape_of(const Scheme& scheme, const Target& target) {
  const std::int64_t bank = scheme.middle.bank;
  const bool is_in_place = scheme.has_transforms() && bank == 1;
  const std::int64_t most = most_items(scheme.segment.bytes() * (is_in_place ? 1 : 2), target);
  const std::int64_t segments = part_size(scheme.segments, most);
  ChunkShape shape{.segments = segments,
                   .results = bank == 1 ? segments : part_size(segments * bank, most),
                   .results_start = is_in_place ? 0 : scheme.segment.buffer_bytes(segments)};
  shape.results_bytes = scheme.segment.buffer_bytes(shape.results);
  if (scheme.has_transforms() && target.device == nullptr) {
    // The repair takes the results' room for its scratch.
    shape.results_bytes = std::max(
        shape.results_bytes, round_up(outliers::repair_scratch_bytes(scheme.geometry), workspace_alignment));
    shape.thresholds_bytes = round_up(segments * sizeof(outliers::Key), workspace_alignment);
  }
  return shape;
}

class Application {
 public:
  Application(const Scheme& scheme, ChunkShape shape, std::vector<PlanPointer> transforms,
              const Target& target)
      : scheme_(scheme),
        shape_(shape),
        transforms_(std::move(transforms)),
        gather_(gather_step(scheme.signal_type, scheme.segment, target)),
        middle_(scheme.has_transforms() ? format("multiply_{}", name_of(complex_of(scheme.segment.type())))
                                        : format("sum_taps_{}", name_of(scheme.segment.type())),
                target),
        scatter_(format("scatter_{}", name_of(scheme.segment.type())), target),
        threads_(target.threads) {
    if (shape.thresholds_bytes == 0) return;
    cpu_screen_.emplace(scheme.geometry, scheme.segment, target);
    scheme_.gather.rows.length = scheme.segment.pitch();
  }

  void operator()(const Run& run, std::byte* buffer, std::int64_t begin, std::int64_t end) const {
    const std::int64_t bank = scheme_.middle.bank;
    for (std::int64_t chunk = begin; chunk < end; ++chunk) {
      const Batch segments = batch_from(chunk * shape_.segments, shape_.segments, scheme_.segments);
      CutArguments gather = for_batch(scheme_.gather, segments, run.input(), buffer);
      if (run.screen != nullptr) gather.screen = *run.screen;
      gather_(gather, run.stream);
      const bool has_outliers = cpu_screen_ && (*cpu_screen_)(buffer, segments.places, thresholds_in(buffer));
      if (!transforms_.empty()) transform(*transforms_[0], buffer, buffer, run);
      for (std::int64_t item = segments.first * bank; item < segments.end * bank; item += shape_.results) {
        const Batch items = batch_from(item, shape_.results, segments.end * bank);
        filter(run, buffer, segments.first, items);
        if (has_outliers) repair(run, buffer, segments.first, items);
      }
    }
  }

 private:
  /// A transform takes a full buffer, however few items are left.
  [[nodiscard]] Batch batch_from(std::int64_t first, std::int64_t places, std::int64_t limit) const {
    Batch batch{.first = first, .end = std::min(first + places, limit)};
    if (!transforms_.empty()) batch.places = places;
    return batch;
  }

  void filter(const Run& run, std::byte* buffer, std::int64_t first_segment, Batch items) const {
    std::byte* const results = buffer + shape_.results_start;
    const Batch wanted{.first = items.first, .end = items.end};
    // In place, the spare places already hold spectra, and the one that they repeat is being overwritten.
    FilterArguments middle = for_batch(scheme_.middle, results == buffer ? wanted : items, buffer, results);
    middle.filters = run.input(1);
    middle.first_segment = first_segment;
    middle_(middle, run.stream);
    if (!transforms_.empty()) transform(*transforms_[1], results, results, run);
    scatter_(for_batch(scheme_.scatter, wanted, results, run.output()), run.stream);
  }

  [[nodiscard]] outliers::Key* thresholds_in(std::byte* buffer) const {
    return reinterpret_cast<outliers::Key*>(buffer + shape_.results_start + shape_.results_bytes);
  }

  void repair(const Run& run, std::byte* buffer, std::int64_t first_segment, Batch items) const {
    for (std::int64_t item = items.first; item < items.end; ++item) {
      const std::int64_t segment = item / scheme_.middle.bank;
      const Origin out = origin_of(scheme_.scatter.items, item);
      outliers::CpuRepair work{.signal = run.input(),
                               .filter = run.taps,
                               .out = run.output(),
                               .offsets = {.signal = origin_of(scheme_.gather.items, segment).offset,
                                           .filter = origin_of(scheme_.taps, item).offset,
                                           .out = out.offset},
                               .threshold = thresholds_in(buffer)[segment - first_segment]};
      for (int axis = 0; axis < max_axes; ++axis) {
        const Span& span = scheme_.scatter.spans[axis];
        work.outputs[axis] = {out.shifts[axis],
                              std::min(out.shifts[axis] + span.end - span.begin, span.length)};
      }
      outliers::repair_on_cpu(scheme_.geometry, scheme_.segment.type(), work,
                              {buffer + shape_.results_start, shape_.results_bytes}, threads_);
    }
  }

  Scheme scheme_;
  ChunkShape shape_;
  std::vector<PlanPointer> transforms_;
  RowKernel gather_;
  RowKernel middle_;
  RowKernel scatter_;
  int threads_;
  std::optional<outliers::CpuScreen> cpu_screen_;
};

double middle_seconds(const Scheme& scheme, std::int64_t items, const Target& target) {
  const Rows rows = scheme.middle.rows;
  const DType type = scheme.segment.type();
  Load load{.rows = items * rows.count,
            .bytes = 2 * static_cast<double>(items) * static_cast<double>(scheme.segment.bytes()),
            .type = type};
  if (!scheme.has_transforms()) {
    // Shorter rows leave lanes idle.
    constexpr kernels::Int64 full_row = 32;
    load.operations = static_cast<double>(load.rows) * static_cast<double>(std::max(rows.length, full_row)) *
                      static_cast<double>(scheme.filter.points()) * (is_complex(type) ? 3 : 1);
  }
  return step_seconds(load, target);
}

Chunks application_of(const Scheme& scheme, const Target& target) {
  const ChunkShape shape = chunk_shape_of(scheme, target);
  const ItemShape& segment = scheme.segment;
  const std::int64_t turns = divide_up(shape.segments * scheme.middle.bank, shape.results);
  const double turn_seconds = middle_seconds(scheme, shape.results, target) +
                              cut_seconds(scheme.scatter, segment.type(), segment, shape.results, target);
  Chunks chunks{
      .count = divide_up(scheme.segments, shape.segments),
      .buffer_bytes = shape.results_start + shape.results_bytes + shape.thresholds_bytes,
      .step_seconds = cut_seconds(scheme.gather, scheme.signal_type, segment, shape.segments, target) +
                      static_cast<double>(turns) * turn_seconds};
  chunks.variant = "segments of " + join(segment.sizes() | std::views::reverse, 'x');
  if (scheme.has_transforms())
    chunks.transforms = {{segment.forward(shape.segments)}, {segment.inverse(shape.results), turns}};
  chunks.build = [scheme, shape](const std::vector<PlanPointer>& transforms, const Target& each) {
    return BuiltChunks{Application(scheme, shape, transforms, each)};
  };
  return chunks;
}

}  // namespace

UsedTaps used_taps(const FilterAxis& axis, bool circular) {
  if (circular) return {.count = axis.taps, .offset = axis.offset};
  const std::int64_t first = std::max<std::int64_t>(axis.offset - axis.signal_length + 1, 0);
  return {.first = first,
          .count = std::min(axis.taps, axis.offset + axis.length) - first,
          .offset = axis.offset - first};
}

std::int64_t whole_size(const FilterAxis& axis, bool circular) {
  if (circular) return axis.length;
  const UsedTaps taps = used_taps(axis, circular);
  // What wraps round the end must fall before the output's start.
  return std::max(taps.offset + axis.length, axis.signal_length + taps.count - 1 - taps.offset);
}

std::int64_t segment_count(const FilterAxis& axis, std::int64_t size, bool circular, Filtering filtering) {
  return divide_up(axis.length, division_of(axis, size, circular, filtering).step);
}

std::optional<Candidate> by_segments(const ConvolutionProblem& problem,
                                     const std::vector<std::int64_t>& sizes, Filtering filtering,
                                     const Target& target, Planner& planner) {
  const Scheme scheme = scheme_of(problem, sizes, filtering);
  const std::size_t prepared_bytes = scheme.filter.buffer_bytes(scheme.filters);
  const Target unguarded = scheme.has_transforms() ? outliers::within_guard(target) : target;
  const Target rest = without_workspace(unguarded, problem.fixed_filter ? 0 : prepared_bytes);

  Chunks application = application_of(scheme, rest);
  const Searching searching = is_outdone(application, rest, planner) ? Searching::when_built : Searching::now;
  const std::optional<Candidate> apply = candidate_of(std::move(application), searching, rest, planner);
  if (!apply) return std::nullopt;
  const std::optional<Candidate> prepare =
      candidate_of(preparation_of(scheme, rest), searching, rest, planner);
  if (!prepare) return std::nullopt;
  const Candidate both = tilefly::candidate_of(
      {.prepare = *prepare, .prepared_bytes = prepared_bytes, .apply = *apply}, problem, unguarded);
  return scheme.has_transforms() ? outliers::guarded(both, problem, scheme.geometry, target) : both;
}

}  // namespace tilefly::signal
