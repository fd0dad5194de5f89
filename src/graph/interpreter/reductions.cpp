// The interpreter's reductions, segments and scans. The order of a result's terms never depends on the number
// of threads.
#include "base/checked.hpp"
#include "graph/interpreter/folds.hpp"
#include "graph/interpreter/values.hpp"

namespace tilefly::graph::interpreter {
namespace {

/// A reduction with too few results (lanes) for the threads of a large machine has its terms cut into up to
/// so many parts.
constexpr std::int64_t most_parts = 64;

/// The axes that are folded, and the others.
struct Split {
  std::vector<Loop> terms{};
  Loops lanes{};
};

/// The result has the operand's axes, or only those that are not among `axes`.
Split split(const Task& task, std::uint32_t axes) {
  const StridedArray& operand = task.operands.front();
  const bool keeps_axes = task.result.shape.size() == operand.shape.size();
  std::vector<Loop> terms;
  std::vector<Loop> lanes;
  for (std::size_t axis = 0; axis < operand.shape.size(); ++axis) {
    Loop loop{.length = operand.shape[axis], .strides = {0, byte_stride(operand, axis)}};
    if (keeps_axes || !has_axis(axes, axis))
      loop.strides[0] = byte_stride(task.result, keeps_axes ? axis : lanes.size());
    (has_axis(axes, axis) ? terms : lanes).push_back(loop);
  }
  return {.terms = terms, .lanes = Loops::following(1, lanes)};
}

/// The states of a row of lanes, before any term.
struct FreshStates {
  FreshStates(const Fold& fold, const Row& lanes) { std::fill_n(states.begin(), lanes.length, fold.empty); }
  std::array<State, most_lanes> states;
};

struct Reduction {
  Fold fold;
  Loops terms;
  Loops lanes;
  std::int64_t parts;
  int threads;

  void take(State* states, const Addresses& arrays, const Row& row, std::int64_t begin,
            std::int64_t end) const {
    terms.walk(begin, end, end, [&](const Row& term_row) { fold.take(states, arrays, row, term_row); });
  }

  void run_whole(const Addresses& arrays) const {
    lanes.share(threads, most_lanes, [&](const Row& row) {
      auto [states] = FreshStates(fold, row);
      take(states.data(), arrays, row, 0, terms.count());
      fold.finish(states.data(), arrays.result + row.start[0], row);
    });
  }

  void run_in_parts(const Addresses& arrays, State* partial) const {
    const std::int64_t count = lanes.count();
    const std::int64_t share = divide_up(terms.count(), parts);
    parallel_for(threads, parts, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      for (std::int64_t part = begin; part < end; ++part) {
        lanes.walk(0, count, most_lanes, [&](const Row& row) {
          auto [states] = FreshStates(fold, row);
          take(states.data(), arrays, row, part * share, std::min(terms.count(), (part + 1) * share));
          std::copy_n(states.begin(), row.length, partial + part * count + row.place);
        });
      }
    });
    for (std::int64_t index = count; index < parts * count; ++index)
      fold.merge(partial[index % count], partial[index]);
    lanes.walk(0, count, count,
               [&](const Row& row) { fold.finish(partial + row.place, arrays.result + row.start[0], row); });
  }
};

struct Segments {
  Fold fold;
  Loop axis;  ///< Of the operand, with the result's stride between segments.
  Loops lanes;
  DType offset_type;
  std::int64_t offset_stride;

  [[nodiscard]] std::int64_t offset(const Addresses& arrays, std::int64_t segment) const {
    const std::byte* const address = arrays.operand(1, {}) + segment * offset_stride;
    return std::clamp<std::int64_t>(load_integer(address, offset_type), 0, axis.length);
  }

  /// For the lanes from `begin` to before `end`.
  void reduce(const Addresses& arrays, std::int64_t segment, std::int64_t begin, std::int64_t end) const {
    const std::int64_t first = offset(arrays, segment);
    const Row terms{{offset(arrays, segment + 1) - first, {0, axis.strides[1]}},
                    {0, first * axis.strides[1]}};
    lanes.walk(begin, end, most_lanes, [&](const Row& row) {
      auto [states] = FreshStates(fold, row);
      if (terms.length > 0) fold.take(states.data(), arrays, row, terms);
      fold.finish(states.data(), arrays.result + row.start[0] + segment * axis.strides[0], row);
    });
  }
};

}  // namespace

Plan plan_node(const Reduce& reduce, const Task& task) {
  const auto [term_loops, lanes] = split(task, reduce.axes);
  const bool counts_places = reduce.combine == Combine::argmin || reduce.combine == Combine::argmax;
  const Loops terms = counts_places ? Loops::in_order(term_loops) : Loops::following(1, term_loops);
  const std::int64_t worth = std::min(terms.count() * lanes.count() / least_elements_per_thread, most_parts);
  const std::int64_t parts = lanes.count() > most_lanes ? 1 : worth;
  const Reduction reduction{.fold = fold_of(reduce.combine, task.operands.front().type),
                            .terms = terms,
                            .lanes = lanes,
                            .parts = parts,
                            .threads = useful_threads(task)};
  if (parts <= 1) return {.run = [reduction](const Run& run) { reduction.run_whole(Addresses(run)); }};
  return {.run =
              [reduction](const Run& run) {
                reduction.run_in_parts(Addresses(run), reinterpret_cast<State*>(run.workspace));
              },
          .workspace_bytes = static_cast<std::size_t>(parts * lanes.count()) * sizeof(State)};
}

Plan plan_node(const ReduceSegments& segments, const Task& task) {
  const auto [terms, lanes] = split(task, 1U << segments.axis);
  const Segments work{.fold = fold_of(segments.combine, task.result.type),
                      .axis = terms.front(),
                      .lanes = lanes,
                      .offset_type = task.operands[1].type,
                      .offset_stride = byte_stride(task.operands[1], 0)};
  return {.run = [work, count = element_count(task.result.shape),
                  threads = useful_threads(task)](const Run& run) {
    const Addresses arrays(run);
    share_lines(threads, count, work.lanes.count(), [&](auto... part) { work.reduce(arrays, part...); });
  }};
}

Plan plan_node(const Scan& scan, const Task& task) {
  const Split loops = split(task, 1U << scan.axis);
  const Fold fold = fold_of(scan.combine, task.result.type);
  return {.run = [fold, take = scan.is_exclusive ? fold.exclusive_scan : fold.inclusive_scan,
                  terms = Row{loops.terms.front()}, lanes = loops.lanes,
                  threads = useful_threads(task)](const Run& run) {
    const Addresses arrays(run);
    lanes.share(threads, most_lanes,
                [&](const Row& row) { take(FreshStates(fold, row).states.data(), arrays, row, terms); });
  }};
}

}  // namespace tilefly::graph::interpreter
