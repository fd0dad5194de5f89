#include "mpi/transform.hpp"

#include <tilefly/tilefly.h>

#include <limits>
#include <tuple>
#include <utility>

#include "base/format.hpp"
#include "mpi/exchange.hpp"

namespace tilefly::mpi {
namespace {

/// Beyond the first few, routes differ too little in memory to be worth a schedule each.
constexpr std::size_t most_tried_routes = 4;

/// A box of the whole array, in memory.
struct Held {
  View view{};
  Box box{};

  [[nodiscard]] View part(const Box& inner) const {
    View result = view;
    for (std::size_t axis = 0; axis < result.form.sides.size(); ++axis) {
      Side& side = result.form.sides[axis];
      side.length = inner[axis].length();
      if (is_empty(inner)) continue;
      result.place.offset += in_bytes((inner[axis].begin - box[axis].begin) * side.stride, view.form.type);
    }
    return result;
  }

  /// With its sides in the order in which it travels.
  [[nodiscard]] Piece piece(std::size_t peer, const Box& inner, const AxisOrder& order) const {
    const View in_place = part(inner);
    Piece result{.peer = static_cast<int>(peer), .view = in_place};
    for (std::size_t index = 0; index < order.size(); ++index) {
      result.view.form.sides[index] = in_place.form.sides[order[index]];
    }
    return result;
  }
};

Held new_buffer(ScheduleBuilder& builder, const Box& box, DType type, const AxisOrder& order) {
  Form form{.type = type, .sides = std::vector<Side>(order.size())};
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); stride *= box[*axis++].length()) {
    form.sides[*axis] = {.length = box[*axis].length(), .stride = stride};
  }
  return {.view = {.place = builder.buffer(form.bytes()), .form = form}, .box = box};
}

/// The axis along which a stage's result is dealt out comes first. The transform then writes each peer's
/// piece as one run of bytes, and nothing is packed.
AxisOrder travelling_order(AxisOrder order, const Stage& stage, const Boxes& next) {
  const Box& whole = *std::ranges::max_element(stage.after, {}, volume);
  const auto dealt = std::ranges::find_if(order, [&](std::size_t axis) {
    const auto is_cut = [&](const Box& box) { return !is_empty(box) && box[axis] != whole[axis]; };
    return (stage.axes & TILEFLY_AXIS(axis)) != 0 && std::ranges::any_of(next, is_cut);
  });
  if (dealt != order.end()) std::rotate(order.begin(), dealt, dealt + 1);
  return order;
}

std::vector<std::size_t> ranks_meeting(const Box& box, const Boxes& boxes) {
  std::vector<std::size_t> ranks;
  for (std::size_t rank = 0; rank < boxes.size(); ++rank) {
    if (!is_empty(intersection(box, boxes[rank]))) ranks.push_back(rank);
  }
  return ranks;
}

/// Runs a phase's chunks down its links like a pipeline: each exchange puts what follows it one chunk behind.
class PhaseScheduler {
 public:
  PhaseScheduler(ScheduleBuilder& builder, const TransformJob& job, const Route& route, std::size_t index,
                 const Member& member)
      : builder_(builder),
        job_(job),
        member_(member),
        phase_(route.phases[index]),
        is_first_(index == 0),
        rank_(static_cast<std::size_t>(member.rank)) {
    for (const Link& link : links_of(job, route, index)) {
      const bool follows_stage = !legs_.empty();
      legs_.push_back({.link = link,
                       .is_exchange = link.is_exchange(),
                       .order = follows_stage
                                    ? travelling_order(job.order, phase_.stages[legs_.size() - 1], link.to)
                                    : job.order,
                       .receivers = ranks_meeting(link.from[rank_], link.to),
                       .senders = ranks_meeting(link.to[rank_], link.from)});
    }
  }

  void add_steps(const Held& source, const Held& sink) {
    for (std::int64_t tick = 0; tick < phase_.chunks + std::ssize(legs_); ++tick) {
      std::int64_t chunk = tick;
      for (std::size_t index = 0; index < legs_.size(); ++index) {
        Exchange exchange;
        if (chunk >= 0 && chunk < phase_.chunks) exchange = add_leg(index, chunk, source, sink);
        if (!legs_[index].is_exchange) continue;
        legs_[index].relay.advance(builder_, std::move(exchange));
        --chunk;
      }
    }
  }

 private:
  /// A link, and the stage before it unless it is the first.
  struct Leg {
    Link link;
    bool is_exchange;
    AxisOrder order;
    std::vector<std::size_t> receivers;
    std::vector<std::size_t> senders;
    Relay relay{};
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it overlooks Form's default type
    std::array<Held, 2> arrivals{};  ///< Of the chunk under way and the one before it.
  };

  [[nodiscard]] Box chunk_of(const Box& box, std::int64_t chunk) const {
    return part_of(box, phase_.chunk_axis, chunk, phase_.chunks);
  }

  [[nodiscard]] DType type_at(std::size_t leg) const {
    if (is_first_ && leg == 0) return job_.in.type;
    return !is_first_ && leg + 1 == legs_.size() ? job_.out.type : job_.spectrum().type;
  }

  Exchange add_leg(std::size_t index, std::int64_t chunk, const Held& source, const Held& sink) {
    Leg& leg = legs_[index];
    const bool is_last = index + 1 == legs_.size();
    const auto slot = static_cast<std::size_t>(chunk % 2);
    const auto buffer_for = [&](const Boxes& boxes) {
      return new_buffer(builder_, chunk_of(boxes[rank_], chunk), type_at(index), leg.order);
    };
    const Held from = index == 0 ? source : is_last && !leg.is_exchange ? sink : buffer_for(leg.link.from);
    if (index > 0) add_stage(phase_.stages[index - 1], chunk, legs_[index - 1].arrivals[slot], from);
    const Held& to = leg.arrivals[slot] = !leg.is_exchange ? from : is_last ? sink : buffer_for(leg.link.to);
    if (!leg.is_exchange) return {};

    // The source and the sink are there all the time, so their boxes are not cut.
    std::vector<Piece> sent;
    for (const std::size_t peer : leg.receivers) {
      const Box common =
          intersection(from.box, is_last ? leg.link.to[peer] : chunk_of(leg.link.to[peer], chunk));
      if (!is_empty(common)) sent.push_back(from.piece(peer, common, leg.order));
    }
    std::vector<Piece> received;
    for (const std::size_t peer : leg.senders) {
      const Box common =
          intersection(to.box, index == 0 ? leg.link.from[peer] : chunk_of(leg.link.from[peer], chunk));
      if (!is_empty(common)) received.push_back(to.piece(peer, common, leg.order));
    }
    return prepare_all_to_all(builder_, member_.rank, sent, received);
  }

  /// Centring moves indices only along transformed axes, so each stage does it for its own.
  void add_stage(const Stage& stage, std::int64_t chunk, const Held& from, const Held& to) {
    Transform transform{.from = from.part(chunk_of(stage.before[rank_], chunk)),
                        .to = to.part(chunk_of(stage.after[rank_], chunk)),
                        .axes = stage.axes};
    transform.from.form.flags |= member_.arrays[first_input].form.flags & TILEFLY_CENTERED;
    transform.to.form.flags |= member_.arrays[output].form.flags & TILEFLY_CENTERED;
    builder_.add(transform);
  }

  ScheduleBuilder& builder_;
  const TransformJob& job_;
  const Member& member_;
  const Phase& phase_;
  bool is_first_;
  std::size_t rank_;
  std::vector<Leg> legs_;
};

Held callers_array(const Member& member, int buffer, const End& end) {
  Held held{.view = member.arrays[static_cast<std::size_t>(buffer)],
            .box = end.boxes[static_cast<std::size_t>(member.rank)]};
  held.view.form.flags &= TILEFLY_CONJUGATE;
  return held;
}

Route route_at(const TransformJob& job, std::size_t wanted) {
  Route found;
  std::size_t index = 0;
  for_each_route(job, [&](Route route) {
    if (index++ == wanted) found = std::move(route);
  });
  return found;
}

/// False if they cannot be any smaller.
bool halve_chunks(Route& route) {
  bool has_changed = false;
  for (Phase& phase : route.phases) {
    has_changed = has_changed || phase.chunks < phase.most_chunks;
    phase.chunks = std::min(2 * phase.chunks, phase.most_chunks);
  }
  return has_changed;
}

}  // namespace

Schedule schedule_of(const TransformJob& job, const Route& route, const Member& member) {
  ScheduleBuilder builder(member.transport);
  const Held out = callers_array(member, output, job.out);
  const Box& box = route.phases[1].stages.front().before[static_cast<std::size_t>(member.rank)];
  const Held between =
      waits_in_output(job, route, member) ? out : new_buffer(builder, box, job.spectrum().type, job.order);
  PhaseScheduler(builder, job, route, 0, member)
      .add_steps(callers_array(member, first_input, job.in), between);
  PhaseScheduler(builder, job, route, 1, member).add_steps(between, out);
  return std::move(builder).finish();
}

Route choose_route(const TransformJob& job, const Largest& largest) {
  const Figures costs = largest([&](const Member& member) {
    Figures figures;
    for_each_route(job, [&](const Route& route) {
      const RouteCost cost = cost_of(job, route, member);
      figures.insert(figures.end(), {cost.seconds, cost.fullness});
    });
    return figures;
  });
  std::vector<std::pair<std::pair<double, double>, std::size_t>> ranking;
  for (std::size_t index = 0; 2 * index < costs.size(); ++index) {
    ranking.emplace_back(RouteCost{.seconds = costs[2 * index], .fullness = costs[2 * index + 1]}.rank(),
                         index);
  }
  std::ranges::sort(ranking);
  // Mirror images often coincide.
  const auto repeats = std::ranges::unique(ranking, {}, [](const auto& entry) { return entry.first; });
  ranking.erase(repeats.begin(), repeats.end());
  ranking.resize(std::min(ranking.size(), most_tried_routes));

  Route nearest;
  double least = std::numeric_limits<double>::infinity();
  for (const auto& entry : ranking) {
    Route route = route_at(job, entry.second);
    // Halving stops where it no longer helps, as when the box between the phases is too large by itself.
    for (double previous = std::numeric_limits<double>::infinity();;) {
      const double full = largest([&](const Member& member) {
        return Figures{fullness(schedule_of(job, route, member), job.allowance(member.rank), member)};
      })[0];
      if (full <= 1) return route;
      if (full < least) std::tie(least, nearest) = std::pair(full, route);
      if (std::exchange(previous, full) < 1.01 * full || !halve_chunks(route)) break;
    }
  }
  return nearest;
}

std::string describe(const TransformJob& job, const Route& route) {
  const int exchanges = count_exchanges(job, route);
  std::string text = format("{}, with {} exchange{}\n", route.has_pencils() ? "pencils" : "slabs", exchanges,
                            exchanges == 1 ? "" : "s");
  for (std::size_t index = 0; index < route.phases.size(); ++index) {
    const Phase& phase = route.phases[index];
    text += format("  in {} chunk{} along axis {}:", phase.chunks, phase.chunks == 1 ? "" : "s",
                   phase.chunk_axis);
    std::size_t stage = 0;
    for (const Link& link : links_of(job, route, index)) {
      if (link.is_exchange()) text += " exchange,";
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
