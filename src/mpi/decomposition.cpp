#include "mpi/decomposition.hpp"

#include <bit>
#include <numeric>
#include <tuple>

#include "base/checked.hpp"
#include "machine/network_profile.hpp"

namespace tilefly::mpi {
namespace {

/// A CPU's chunk stays in its caches from the transform to the exchange. A GPU's is large enough to hide the
/// launches and the wait for the stream.
constexpr std::int64_t cpu_chunk_bytes = 1 << 20;
constexpr std::int64_t gpu_chunk_bytes = 32 << 20;

/// Smaller messages cost more in latency than finer chunks gain.
constexpr std::int64_t least_message_bytes = 32 << 10;

/// Bounds a schedule's length, unless memory asks for more.
constexpr std::int64_t most_wanted_chunks = 256;

/// Rows shorter than this waste much of each cache line or sector that they touch.
constexpr std::int64_t least_row_bytes = 128;

/// Each exchange has a chunk going out and one coming in, and two more are being worked on.
constexpr std::int64_t chunks_alive(std::int64_t exchanges) { return 2 * exchanges + 2; }

constexpr std::uint32_t bit(std::size_t axis) { return std::uint32_t{1} << axis; }

// ---- Boxes for a stage. They are boxes of the spectrum, and whole along the stage's axes.

Boxes with_lengths(Boxes boxes, std::uint32_t axes, const Shape& shape) {
  for (Box& box : boxes) {
    for (std::size_t axis = 0; axis < most_axes; ++axis) {
      if ((axes & bit(axis)) != 0) box = with_side(box, axis, {.end = shape[axis]});
    }
  }
  return boxes;
}

/// The caller's own boxes, which need no exchange.
std::optional<Boxes> as_given(const DistributedArray& end, std::uint32_t axes, const Shape& shape) {
  if (with_lengths(end.boxes, axes, end.shape) != end.boxes) return std::nullopt;
  return with_lengths(end.boxes, axes, shape);
}

template <class Key>
std::vector<std::size_t> ranks_by(const Boxes& boxes, const Key& key) {
  std::vector<std::pair<std::array<std::int64_t, 4>, std::size_t>> keyed;
  keyed.reserve(boxes.size());
  for (std::size_t rank = 0; rank < boxes.size(); ++rank) keyed.emplace_back(key(boxes[rank]), rank);
  std::ranges::sort(keyed);
  std::vector<std::size_t> ranks(boxes.size());
  for (std::size_t index = 0; index < ranks.size(); ++index) ranks[index] = keyed[index].second;
  return ranks;
}

/// An even grid. Ranks take their places in the order of their boxes in `nearby`, to keep what they can.
Boxes even_grid(const Boxes& nearby, const Shape& shape, std::size_t row_axis, std::size_t column_axis,
                std::int64_t columns) {
  const std::vector<std::size_t> ranks = ranks_by(nearby, [&](const Box& box) {
    return std::array<std::int64_t, 4>{is_empty(box) ? 1 : 0, box[row_axis].begin, box[column_axis].begin};
  });
  Boxes boxes(nearby.size());
  for (std::int64_t index = 0; index < std::ssize(ranks); ++index) {
    const Box row = part_of(box_of(shape), row_axis, index / columns, std::ssize(ranks) / columns);
    boxes[ranks[static_cast<std::size_t>(index)]] = part_of(row, column_axis, index % columns, columns);
  }
  return boxes;
}

Boxes even_slabs(const Boxes& nearby, const Shape& shape, std::size_t axis) {
  return even_grid(nearby, shape, axis, axis, 1);
}

/// On the grid that makes them smallest, and of those the squarest.
Boxes even_pencils(const Boxes& nearby, const Shape& shape, std::size_t row_axis, std::size_t column_axis) {
  const std::int64_t ranks = std::ssize(nearby);
  const auto badness = [&](std::int64_t columns) {
    return std::pair(divide_up(shape[row_axis], ranks / columns) * divide_up(shape[column_axis], columns),
                     ranks / columns + columns);
  };
  std::int64_t best = 1;
  for (std::int64_t columns = 2; columns <= ranks; ++columns) {
    if (ranks % columns == 0 && badness(columns) < badness(best)) best = columns;
  }
  return even_grid(nearby, shape, row_axis, column_axis, best);
}

/// Pencils that each group of ranks with one interval of the `kept` axis can reach by itself. Nothing if the
/// intervals overlap in part.
std::optional<Boxes> regrouped(const Boxes& source, const Shape& shape, std::size_t kept, std::size_t split) {
  const std::size_t whole = 3 - kept - split;
  const std::vector<std::size_t> ranks = ranks_by(source, [&](const Box& box) {
    return std::array{box[kept].begin, box[kept].end, box[split].begin, box[whole].begin};
  });
  Boxes boxes(source.size());
  std::int64_t reached = 0;
  for (auto first = ranks.begin(); first != ranks.end();) {
    const Interval side = source[*first][kept];
    if (side.begin != reached) return std::nullopt;
    reached = side.end;
    const auto last =
        std::find_if(first, ranks.end(), [&](std::size_t rank) { return source[rank][kept] != side; });
    for (auto rank = first; rank != last; ++rank) {
      boxes[*rank] = part_of(with_side(box_of(shape), kept, side), split, rank - first, last - first);
    }
    first = last;
  }
  return boxes;
}

std::vector<Boxes> distinct(std::initializer_list<std::optional<Boxes>> choices) {
  std::vector<Boxes> found;
  for (const std::optional<Boxes>& boxes : choices) {
    if (boxes && std::ranges::find(found, *boxes) == found.end()) found.push_back(*boxes);
  }
  return found;
}

// ---- Chunks

std::size_t largest_rank(const Boxes& boxes) {
  return static_cast<std::size_t>(std::ranges::max_element(boxes, {}, volume) - boxes.begin());
}

/// Of a rank's `box`, in elements, with the ranks that hold `others`.
Traffic traffic_of(const Box& box, const Boxes& others, std::size_t rank) {
  Traffic traffic;
  for (std::size_t peer = 0; peer < others.size(); ++peer) {
    const std::int64_t common = peer == rank ? 0 : volume(intersection(box, others[peer]));
    traffic.bytes += common;
    traffic.messages += common > 0 ? 1 : 0;
  }
  return traffic;
}

void choose_chunks(const TransformJob& job, const std::vector<Redistribution>& redistributions,
                   Phase& phase) {
  const std::int64_t element = in_bytes(1, job.spectrum().type);
  std::uint32_t transformed = 0;
  Box largest{};
  for (const Stage& stage : phase.stages) {
    transformed |= stage.axes;
    const Boxes& boxes = is_complex(job.in.type) ? stage.before : stage.after;
    largest = std::ranges::max(largest, boxes[largest_rank(boxes)], {}, volume);
  }
  std::int64_t exchanges = 0;
  std::int64_t peers = 0;
  for (const Redistribution& redistribution : redistributions) {
    if (!redistribution.is_exchange()) continue;
    ++exchanges;
    const std::size_t rank = largest_rank(redistribution.from);
    peers = std::max(peers, traffic_of(redistribution.from[rank], redistribution.to, rank).messages);
  }
  const std::int64_t bytes = volume(largest) * element;
  const std::int64_t target =
      job.limits.chunk_bytes != 0
          ? job.limits.chunk_bytes
          : std::max(job.on_device ? gpu_chunk_bytes : cpu_chunk_bytes, peers * least_message_bytes);
  const std::int64_t wanted = std::min(divide_up(bytes, target), most_wanted_chunks);
  // The chunks that are alive at once should come to about half a box.
  const std::int64_t needed = std::min(2 * chunks_alive(exchanges),
                                       divide_up(2 * chunks_alive(exchanges) * bytes, least_allowance_bytes));

  // The slowest axis that is long enough, or else the longest.
  phase.most_chunks = 0;
  for (const std::size_t axis : job.order) {
    const std::int64_t length = largest[axis].length();
    if ((transformed & bit(axis)) != 0 || length <= phase.most_chunks) continue;
    const bool cuts_rows = axis == job.order.back() && job.limits.chunk_bytes == 0;
    const std::int64_t quick = cuts_rows ? std::min(wanted, length * element / least_row_bytes) : wanted;
    phase.chunk_axis = axis;
    phase.most_chunks = length;
    phase.chunks = std::min(std::max(quick, needed), length);
    if (length >= needed) break;
  }
}

// ---- Decompositions

struct StageBoxes {
  std::uint32_t axes;
  const Boxes& boxes;
};

/// The stages are listed from the input, or from the output. The last of them is a phase by itself.
Decomposition decomposition_of(const TransformJob& job, std::initializer_list<StageBoxes> drafts,
                               bool from_output) {
  Decomposition decomposition;
  for (const StageBoxes& draft : drafts) {
    std::vector<Stage>& stages =
        decomposition.phases[(&draft == drafts.end() - 1) != from_output ? 1 : 0].stages;
    Stage stage{.axes = draft.axes, .before = draft.boxes, .after = draft.boxes};
    if (job.halved_axis && (draft.axes & bit(*job.halved_axis)) != 0) {
      stage.before = with_lengths(draft.boxes, draft.axes, job.in.shape);
      stage.after = with_lengths(draft.boxes, draft.axes, job.out.shape);
    }
    stages.insert(from_output ? stages.begin() : stages.end(), std::move(stage));
  }
  for (std::size_t phase = 0; phase < decomposition.phases.size(); ++phase) {
    choose_chunks(job, redistributions_of(job, decomposition, phase), decomposition.phases[phase]);
  }
  return decomposition;
}

/// Finds decompositions, starting from `near`, which is the input or the output. Those from the output are
/// the mirror images of those from the input.
struct Search {
  const TransformJob& job;
  const std::function<void(Decomposition)>& visit;
  bool from_output;
  const DistributedArray& near = from_output ? job.out : job.in;
  const DistributedArray& far = from_output ? job.in : job.out;
  const Shape& shape = job.spectrum().shape;

  /// The halved axis is transformed next to the real array.
  [[nodiscard]] bool allows(std::uint32_t near_axes, std::uint32_t far_axes) const {
    return !job.halved_axis || ((is_complex(near.type) ? far_axes : near_axes) & bit(*job.halved_axis)) != 0;
  }

  void slabs(std::size_t last, std::size_t split) const {
    const std::uint32_t others = (bit(job.order.size()) - 1) & ~bit(last);
    if (!allows(others, bit(last))) return;
    const auto lasts = distinct({as_given(far, bit(last), shape), even_slabs(far.boxes, shape, split)});
    for (const Boxes& first :
         distinct({as_given(near, others, shape), even_slabs(near.boxes, shape, last)})) {
      for (const Boxes& second : lasts)
        visit(decomposition_of(job, {{others, first}, {bit(last), second}}, from_output));
    }
  }

  void pencils(std::size_t one, std::size_t two, std::size_t three) const {
    if (!allows(bit(one), bit(three))) return;
    for (const Boxes& first :
         distinct({as_given(near, bit(one), shape), regrouped(near.boxes, shape, three, two),
                   even_pencils(near.boxes, shape, three, two)})) {
      const std::optional<Boxes> second = regrouped(first, shape, three, one);
      if (!second) continue;
      for (const Boxes& third :
           distinct({as_given(far, bit(three), shape), regrouped(*second, shape, one, two),
                     regrouped(far.boxes, shape, one, two), regrouped(far.boxes, shape, two, one),
                     even_pencils(*second, shape, one, two)})) {
        visit(decomposition_of(job, {{bit(one), first}, {bit(two), *second}, {bit(three), third}},
                               from_output));
      }
    }
  }
};

}  // namespace

std::int64_t TransformJob::allowance(int rank) const {
  const auto own = [rank](const DistributedArray& end) {
    return in_bytes(volume(end.boxes[static_cast<std::size_t>(rank)]), end.type);
  };
  const std::int64_t even =
      in_bytes(volume(box_of(spectrum().shape)), spectrum().type) / std::ssize(in.boxes);
  return allowance_for(std::max({own(in), own(out), even}));
}

std::vector<Redistribution> redistributions_of(const TransformJob& job, const Decomposition& decomposition,
                                               std::size_t phase) {
  const Boxes& between = decomposition.phases[1].stages.front().before;
  std::vector<Redistribution> redistributions;
  const Boxes* from = phase == 0 ? &job.in.boxes : &between;
  for (const Stage& stage : decomposition.phases[phase].stages) {
    redistributions.push_back({.from = *from, .to = stage.before});
    from = &stage.after;
  }
  redistributions.push_back({.from = *from, .to = phase == 0 ? between : job.out.boxes});
  return redistributions;
}

int count_exchanges(const TransformJob& job, const Decomposition& decomposition) {
  int count = 0;
  for (std::size_t phase = 0; phase < decomposition.phases.size(); ++phase) {
    for (const Redistribution& redistribution : redistributions_of(job, decomposition, phase))
      count += redistribution.is_exchange() ? 1 : 0;
  }
  return count;
}

bool waits_in_output(const TransformJob& job, const Decomposition& decomposition,
                     const LocalRank& local_rank) {
  const std::vector<Stage>& stages = decomposition.phases[1].stages;
  return !local_rank.in_place && is_complex(job.out.type) && stages.size() == 1 &&
         stages[0].after == job.out.boxes;
}

void for_each_decomposition(const TransformJob& job, const std::function<void(Decomposition)>& visit) {
  const bool is_flat = job.order.size() == 2;
  for (const bool from_output : {false, true}) {
    const Search search{.job = job, .visit = visit, .from_output = from_output};
    for (const std::size_t last : job.order) {
      for (const std::size_t other : job.order) {
        if (other == last) continue;
        if (is_flat || job.kind != DecompositionKind::pencils) search.slabs(last, other);
        if (!is_flat && job.kind != DecompositionKind::slabs) search.pencils(3 - last - other, other, last);
      }
    }
  }
}

DecompositionCost cost_of(const TransformJob& job, const Decomposition& decomposition,
                          const LocalRank& local_rank) {
  const machine::RankRates& rates = job.on_device ? machine::gpu_rank : machine::cpu_rank;
  const auto rank = static_cast<std::size_t>(local_rank.rank);
  const auto bytes_of = [&](std::int64_t elements) {
    return static_cast<double>(in_bytes(elements, job.spectrum().type));
  };
  double passes = 0;  // Bytes read and written.
  double link_seconds = 0;
  double chunk_buffers = 0;
  for (std::size_t index = 0; index < decomposition.phases.size(); ++index) {
    const Phase& phase = decomposition.phases[index];
    std::int64_t exchanges = 0;
    for (const Redistribution& redistribution : redistributions_of(job, decomposition, index)) {
      if (!redistribution.is_exchange()) continue;
      ++exchanges;
      const Traffic sent = traffic_of(redistribution.from[rank], redistribution.to, rank);
      const Traffic received = traffic_of(redistribution.to[rank], redistribution.from, rank);
      passes += bytes_of(volume(redistribution.from[rank]) + volume(redistribution.to[rank]));
      link_seconds += bytes_of(std::max(sent.bytes, received.bytes)) / rates.link_bytes_per_second +
                      static_cast<double>(phase.chunks * (1 + std::max(sent.messages, received.messages))) *
                          rates.seconds_per_message;
    }
    for (const Stage& stage : phase.stages) {
      const Box& box = (is_complex(job.in.type) ? stage.before : stage.after)[rank];
      if (is_empty(box)) continue;
      const double row = bytes_of(part_of(box, phase.chunk_axis, 0, phase.chunks)[job.order.back()].length());
      passes += 2 * bytes_of(volume(box)) * std::popcount(stage.axes) * (1 + least_row_bytes / row);
      const std::int64_t finest = volume(part_of(box, phase.chunk_axis, 0, phase.most_chunks));
      chunk_buffers =
          std::max(chunk_buffers,
                   bytes_of(finest * std::min(phase.most_chunks * 2 * exchanges, chunks_alive(exchanges))));
    }
  }
  const double between = waits_in_output(job, decomposition, local_rank)
                             ? 0
                             : bytes_of(volume(decomposition.phases[1].stages.front().before[rank]));
  return {.seconds = passes / rates.memory_bytes_per_second + link_seconds,
          .memory_load = memory_load(between + chunk_buffers, 0, job.allowance(local_rank.rank), local_rank)};
}

void propose_boxes(TransformJob& job, int ranks) {
  const Boxes unplaced(static_cast<std::size_t>(ranks));
  const auto use_grid = [&](std::int64_t columns) {
    const std::size_t last = job.order.back();
    job.in.boxes = even_grid(unplaced, job.in.shape, 0, 1, columns);
    job.out.boxes = even_grid(unplaced, job.out.shape, 1, last, columns);
  };
  const auto cost_of_grid = [&](std::int64_t columns) {
    use_grid(columns);
    const std::uint32_t last = bit(job.order.back());
    const Boxes first = with_lengths(job.in.boxes, last, job.out.shape);
    const Boxes second = even_grid(unplaced, job.out.shape, 0, job.order.back(), columns);
    const Decomposition decomposition =
        columns == 1
            ? decomposition_of(job, {{bit(1) | last, first}, {bit(0), job.out.boxes}}, false)
            : decomposition_of(job, {{last, first}, {bit(1), second}, {bit(0), job.out.boxes}}, false);
    return cost_of(job, decomposition, {}).rank();  // Rank 0 has the largest boxes.
  };
  std::int64_t best = 1;
  if (job.order.size() == most_axes && !is_empty(box_of(job.in.shape))) {
    std::pair least = cost_of_grid(1);
    for (std::int64_t columns = 2; columns <= ranks; ++columns) {
      if (ranks % columns != 0) continue;
      const std::pair cost = cost_of_grid(columns);
      if (cost < least) std::tie(least, best) = std::pair(cost, columns);
    }
  }
  use_grid(best);
}

}  // namespace tilefly::mpi
