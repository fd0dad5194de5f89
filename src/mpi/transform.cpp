#include "mpi/transform.hpp"

#include <tilefly/tilefly.h>

#include <limits>
#include <tuple>
#include <utility>

#include "base/format.hpp"
#include "mpi/exchange.hpp"

namespace tilefly::mpi {
namespace {

/// Beyond the first few, decompositions differ too little in memory to be worth a schedule each.
constexpr std::size_t most_tried_decompositions = 4;

/// A box of the whole array, in memory.
struct LocalBox {
  View view{};
  Box box{};

  [[nodiscard]] View part(const Box& inner) const {
    View result = view;
    for (std::size_t axis = 0; axis < result.layout.dimensions.size(); ++axis) {
      Dimension& side = result.layout.dimensions[axis];
      side.length = inner[axis].length();
      if (is_empty(inner)) continue;
      result.place.offset += in_bytes((inner[axis].begin - box[axis].begin) * side.stride, view.layout.type);
    }
    return result;
  }

  /// With its dimensions in the order of the message.
  [[nodiscard]] Piece piece(std::size_t peer, const Box& inner, const AxisOrder& order) const {
    const View in_place = part(inner);
    Piece result{.peer = static_cast<int>(peer), .view = in_place};
    for (std::size_t index = 0; index < order.size(); ++index) {
      result.view.layout.dimensions[index] = in_place.layout.dimensions[order[index]];
    }
    return result;
  }
};

LocalBox new_buffer(ScheduleBuilder& builder, const Box& box, DType type, const AxisOrder& order) {
  ArrayLayout layout{.type = type, .dimensions = std::vector<Dimension>(order.size())};
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); stride *= box[*axis++].length()) {
    layout.dimensions[*axis] = {.length = box[*axis].length(), .stride = stride};
  }
  return {.view = {.place = builder.buffer(layout.bytes()), .layout = layout}, .box = box};
}

/// The axis along which a stage's result is scattered comes first. The transform then writes each peer's
/// piece as one run of bytes, and nothing is packed.
AxisOrder message_order(AxisOrder order, const Stage& stage, const Boxes& next) {
  const Box& whole = *std::ranges::max_element(stage.after, {}, volume);
  const auto scattered = std::ranges::find_if(order, [&](std::size_t axis) {
    const auto is_cut = [&](const Box& box) { return !is_empty(box) && box[axis] != whole[axis]; };
    return (stage.axes & TILEFLY_AXIS(axis)) != 0 && std::ranges::any_of(next, is_cut);
  });
  if (scattered != order.end()) std::rotate(order.begin(), scattered, scattered + 1);
  return order;
}

std::vector<std::size_t> ranks_meeting(const Box& box, const Boxes& boxes) {
  std::vector<std::size_t> ranks;
  for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
    if (!is_empty(intersection(box, boxes[rank]))) ranks.push_back(rank);
  }
  return ranks;
}

/// Pipelines a phase's chunks through its stages and redistributions: each exchange puts what follows it one
/// chunk behind.
class PhaseScheduler {
 public:
  PhaseScheduler(ScheduleBuilder& builder, const TransformJob& job, const Decomposition& decomposition,
                 std::size_t index, const LocalRank& local_rank)
      : builder_(builder),
        job_(job),
        local_rank_(local_rank),
        phase_(decomposition.phases[index]),
        is_first_(index == 0),
        rank_(static_cast<std::size_t>(local_rank.rank)) {
    for (const Redistribution& redistribution : redistributions_of(job, decomposition, index)) {
      const bool follows_stage = !segments_.empty();
      segments_.push_back(
          {.redistribution = redistribution,
           .is_exchange = redistribution.is_exchange(),
           .order = follows_stage
                        ? message_order(job.order, phase_.stages[segments_.size() - 1], redistribution.to)
                        : job.order,
           .receivers = ranks_meeting(redistribution.from[rank_], redistribution.to),
           .senders = ranks_meeting(redistribution.to[rank_], redistribution.from)});
    }
  }

  void add_steps(const LocalBox& source, const LocalBox& sink) {
    for (std::int64_t tick = 0; tick < phase_.chunks + std::ssize(segments_); ++tick) {
      std::int64_t chunk = tick;
      for (std::size_t index = 0; index < segments_.size(); ++index) {
        Exchange exchange;
        if (chunk >= 0 && chunk < phase_.chunks) exchange = add_segment(index, chunk, source, sink);
        if (!segments_[index].is_exchange) continue;
        segments_[index].pipeline.advance(builder_, std::move(exchange));
        --chunk;
      }
    }
  }

 private:
  /// A redistribution, and the stage before it unless it is the first.
  struct Segment {
    Redistribution redistribution;
    bool is_exchange;
    AxisOrder order;
    std::vector<std::size_t> receivers;
    std::vector<std::size_t> senders;
    ExchangePipeline pipeline{};
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it overlooks ArrayLayout's default type
    std::array<LocalBox, 2> arrivals{};  ///< Of the chunk in flight and the one before it.
  };

  [[nodiscard]] Box chunk_of(const Box& box, std::int64_t chunk) const {
    return part_of(box, phase_.chunk_axis, chunk, phase_.chunks);
  }

  [[nodiscard]] DType type_at(std::size_t segment) const {
    if (is_first_ && segment == 0) return job_.in.type;
    return !is_first_ && segment + 1 == segments_.size() ? job_.out.type : job_.spectrum().type;
  }

  Exchange add_segment(std::size_t index, std::int64_t chunk, const LocalBox& source, const LocalBox& sink) {
    Segment& segment = segments_[index];
    const bool is_last = index + 1 == segments_.size();
    const auto slot = static_cast<std::size_t>(chunk % 2);
    const auto buffer_for = [&](const Boxes& boxes) {
      return new_buffer(builder_, chunk_of(boxes[rank_], chunk), type_at(index), segment.order);
    };
    const LocalBox from = index == 0                        ? source
                          : is_last && !segment.is_exchange ? sink
                                                            : buffer_for(segment.redistribution.from);
    if (index > 0) add_stage(phase_.stages[index - 1], chunk, segments_[index - 1].arrivals[slot], from);
    const LocalBox& to = segment.arrivals[slot] = !segment.is_exchange ? from
                                                  : is_last ? sink
                                                            : buffer_for(segment.redistribution.to);
    if (!segment.is_exchange) return {};

    // The source and the sink are there all the time, so their boxes are not cut.
    std::vector<Piece> sent;
    for (const std::size_t peer : segment.receivers) {
      const Box common = intersection(from.box, is_last ? segment.redistribution.to[peer]
                                                        : chunk_of(segment.redistribution.to[peer], chunk));
      if (!is_empty(common)) sent.push_back(from.piece(peer, common, segment.order));
    }
    std::vector<Piece> received;
    for (const std::size_t peer : segment.senders) {
      const Box common =
          intersection(to.box, index == 0 ? segment.redistribution.from[peer]
                                          : chunk_of(segment.redistribution.from[peer], chunk));
      if (!is_empty(common)) received.push_back(to.piece(peer, common, segment.order));
    }
    return prepare_all_to_all(builder_, local_rank_.rank, sent, received);
  }

  /// Centring moves indices only along transformed axes, so each stage does it for its own.
  void add_stage(const Stage& stage, std::int64_t chunk, const LocalBox& from, const LocalBox& to) {
    Transform transform{.from = from.part(chunk_of(stage.before[rank_], chunk)),
                        .to = to.part(chunk_of(stage.after[rank_], chunk)),
                        .axes = stage.axes};
    transform.from.layout.flags |= local_rank_.arrays[first_input].layout.flags & TILEFLY_CENTERED;
    transform.to.layout.flags |= local_rank_.arrays[output].layout.flags & TILEFLY_CENTERED;
    builder_.add(transform);
  }

  ScheduleBuilder& builder_;
  const TransformJob& job_;
  const LocalRank& local_rank_;
  const Phase& phase_;
  bool is_first_;
  std::size_t rank_;
  std::vector<Segment> segments_;
};

LocalBox callers_array(const LocalRank& local_rank, int buffer, const DistributedArray& end) {
  LocalBox held{.view = local_rank.arrays[static_cast<std::size_t>(buffer)],
                .box = end.boxes[static_cast<std::size_t>(local_rank.rank)]};
  held.view.layout.flags &= TILEFLY_CONJUGATE;
  return held;
}

Decomposition decomposition_at(const TransformJob& job, std::size_t wanted) {
  Decomposition found;
  std::size_t index = 0;
  for_each_decomposition(job, [&](Decomposition decomposition) {
    if (index++ == wanted) found = std::move(decomposition);
  });
  return found;
}

/// False if they cannot be any smaller.
bool halve_chunks(Decomposition& decomposition) {
  bool has_changed = false;
  for (Phase& phase : decomposition.phases) {
    has_changed = has_changed || phase.chunks < phase.most_chunks;
    phase.chunks = std::min(2 * phase.chunks, phase.most_chunks);
  }
  return has_changed;
}

}  // namespace

Schedule schedule_of(const TransformJob& job, const Decomposition& decomposition,
                     const LocalRank& local_rank) {
  ScheduleBuilder builder(local_rank.transport);
  const LocalBox out = callers_array(local_rank, output, job.out);
  const Box& box = decomposition.phases[1].stages.front().before[static_cast<std::size_t>(local_rank.rank)];
  const LocalBox between = waits_in_output(job, decomposition, local_rank)
                               ? out
                               : new_buffer(builder, box, job.spectrum().type, job.order);
  PhaseScheduler(builder, job, decomposition, 0, local_rank)
      .add_steps(callers_array(local_rank, first_input, job.in), between);
  PhaseScheduler(builder, job, decomposition, 1, local_rank).add_steps(between, out);
  return std::move(builder).finish();
}

Decomposition choose_decomposition(const TransformJob& job, const MaxOverRanks& largest) {
  const Metrics costs = largest([&](const LocalRank& local_rank) {
    Metrics metrics;
    for_each_decomposition(job, [&](const Decomposition& decomposition) {
      const DecompositionCost cost = cost_of(job, decomposition, local_rank);
      metrics.insert(metrics.end(), {cost.seconds, cost.memory_load});
    });
    return metrics;
  });
  std::vector<std::pair<std::pair<double, double>, std::size_t>> ranking;
  for (std::size_t index = 0; 2 * index < costs.size(); ++index) {
    ranking.emplace_back(
        DecompositionCost{.seconds = costs[2 * index], .memory_load = costs[2 * index + 1]}.rank(), index);
  }
  std::ranges::sort(ranking);
  // Mirror images often coincide.
  const auto repeats = std::ranges::unique(ranking, {}, [](const auto& entry) { return entry.first; });
  ranking.erase(repeats.begin(), repeats.end());
  ranking.resize(std::min(ranking.size(), most_tried_decompositions));

  Decomposition nearest;
  double least = std::numeric_limits<double>::infinity();
  for (const auto& entry : ranking) {
    Decomposition decomposition = decomposition_at(job, entry.second);
    // Halving stops where it no longer helps, as when the box between the phases is too large by itself.
    for (double previous = std::numeric_limits<double>::infinity();;) {
      const double full = largest([&](const LocalRank& local_rank) {
        return Metrics{memory_load(schedule_of(job, decomposition, local_rank),
                                   job.allowance(local_rank.rank), local_rank)};
      })[0];
      if (full <= 1) return decomposition;
      if (full < least) std::tie(least, nearest) = std::pair(full, decomposition);
      if (std::exchange(previous, full) < 1.01 * full || !halve_chunks(decomposition)) break;
    }
  }
  return nearest;
}

std::string describe(const TransformJob& job, const Decomposition& decomposition) {
  const int exchanges = count_exchanges(job, decomposition);
  std::string text = format("{}, with {} exchange{}\n", decomposition.has_pencils() ? "pencils" : "slabs",
                            exchanges, exchanges == 1 ? "" : "s");
  for (std::size_t index = 0; index < decomposition.phases.size(); ++index) {
    const Phase& phase = decomposition.phases[index];
    text += format("  in {} chunk{} along axis {}:", phase.chunks, phase.chunks == 1 ? "" : "s",
                   phase.chunk_axis);
    std::size_t stage = 0;
    for (const Redistribution& redistribution : redistributions_of(job, decomposition, index)) {
      if (redistribution.is_exchange()) text += " exchange,";
      if (stage == phase.stages.size()) break;
      text += " transform";
      for (std::size_t axis = 0; axis < most_axes; ++axis) {
        if ((phase.stages[stage].axes & TILEFLY_AXIS(axis)) != 0) text += format(" {}", axis);
      }
      text += ',';
      ++stage;
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace tilefly::mpi
