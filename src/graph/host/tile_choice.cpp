#include "graph/host/tile_choice.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <utility>

#include "base/checked.hpp"
#include "solvers/host/agenda.hpp"
#include "solvers/host/link.hpp"

namespace tilefly::graph {
namespace {

using staging::Flow;

/// A GPU's memory is about so many times faster than its link.
constexpr double memory_to_link = 64;

/// Each tile sends its overlaps again, and computes again what it needs whole. Past so many times the work of
/// the uncut graph, the CPU is the better way out.
constexpr double most_repetition = 8;

/// Starting another run of an array's bytes on the host costs as much as copying so many more.
constexpr double bytes_lost_per_run = 256;

/// Tiles well over the quick size hold more of the GPU's memory, so they must be so much quicker to win.
constexpr double oversize = 1.25 * staging::quick_tile_bytes;
constexpr double oversize_handicap = 1.05;

/// Of the nodes that no kernel computes in passing.
struct Cores {
  double largest_bytes = 0;
  double moved_bytes = 0;
};

Cores cores_of(const Graph& graph) {
  Cores cores;
  for (const Node& node : graph.nodes) {
    if (!node.is<Scatter, Reduce, ReduceSegments, Scan, Transform, Convolve, Matmul>()) continue;
    cores.largest_bytes = std::max(cores.largest_bytes, bytes_of(node));
    cores.moved_bytes += bytes_of(node);
    for (const NodeId operand : node.operands) cores.moved_bytes += bytes_of(graph.nodes[operand]);
  }
  return cores;
}

/// What tiles cost at any depth. Work on the device is counted as the bytes that would cross in its time.
struct Costs {
  double streamed_bytes = 0;  ///< By one tile, like the next three.
  double temporary_bytes = 0;
  double computing = 0;
  double lost_bytes = 0;
  double work = 0;  ///< Of all tiles.
};

Costs costs_of(const Tiles& tiles) {
  const Flow flow = tiles.flow(1);
  const Cores cores = cores_of(tiles.parts().front().graph);
  const std::vector<Layout> layouts = tiles.layouts_of(0);
  Costs costs{.temporary_bytes = cores.largest_bytes, .computing = cores.moved_bytes / memory_to_link};
  for (std::size_t array = 0; array < layouts.size(); ++array) {
    if (flow.arrays[array].period > 1) continue;
    const auto bytes = static_cast<double>(flow.arrays[array].bytes);
    costs.streamed_bytes += bytes;
    costs.temporary_bytes = std::max(costs.temporary_bytes, bytes);
    const Portion& portion = tiles.portions()[array];
    if (!portion.band) continue;
    const std::size_t axis = portion.band->axis;
    const std::int64_t run =
        layouts[array].dimensions[axis].length * std::abs(portion.whole.dimensions[axis].stride);
    costs.lost_bytes += bytes_lost_per_run * bytes / static_cast<double>(in_bytes(run, portion.whole.type));
  }
  const staging::Volume volume = volume_of(flow);
  costs.work = volume.up + volume.down + static_cast<double>(flow.tiles) * costs.computing;
  return costs;
}

class Contest {
 public:
  Contest(const Target& target, std::size_t room, double doubt)
      : target_(target), room_(static_cast<double>(room)), doubt_(doubt) {}

  /// Whether smaller tiles could be better.
  bool enter(const Tiles& tiles, const Costs& costs) {
    const double handicap = tiles.count() > 1 && costs.streamed_bytes > oversize ? oversize_handicap : 1;
    bool is_large = costs.streamed_bytes > staging::quick_tile_bytes;
    for (const std::int64_t depth : {staging::full_depth, std::int64_t{1}}) {
      const Flow flow = tiles.flow(depth);
      const double bytes = static_cast<double>(ring_bytes(flow)) + doubt_ * costs.temporary_bytes;
      const Rank rank{std::max(bytes, room_), bytes > staging::ample_bytes,
                      handicap * seconds_of(flow, costs)};
      is_large |= bytes > room_ || bytes > staging::ample_bytes;
      if (best_ && rank >= rank_) continue;
      rank_ = rank;
      best_ = {.tiles = tiles, .flow = flow, .temporary_bytes = costs.temporary_bytes};
    }
    return is_large;
  }

  TileChoice take() { return std::move(best_).value(); }

 private:
  [[nodiscard]] double seconds_of(Flow flow, const Costs& costs) const {
    const auto link = [&](double bytes, int threads) {
      return staging::link_seconds(bytes, 0, threads, target_.device);
    };
    double unhidden_bytes = static_cast<double>(flow.tiles) * costs.lost_bytes;
    // What stays on the GPU crosses before the first tile or after the last, so no tile hides it.
    for (staging::Parts& parts : flow.arrays) {
      if (parts.period > 1) unhidden_bytes += static_cast<double>(std::exchange(parts.bytes, 0));
    }
    return estimate(flow, link(costs.computing, staging::most_movers), target_) +
           link(unhidden_bytes, target_.threads);
  }

  /// The least wins: by what does not fit, then by whether it takes more than is ample, then by time.
  using Rank = std::tuple<double, bool, double>;

  Target target_;
  double room_;
  double doubt_;
  Rank rank_;
  std::optional<TileChoice> best_;
};

}  // namespace

TileChoice choose_tiles(const Graph& graph, const Target& target, std::size_t room, double doubt) {
  Contest contest(target, room, doubt);
  const Tiles whole(graph, uncut(graph), 1);
  const Costs least = costs_of(whole);
  if (!contest.enter(whole, least)) return contest.take();
  for (const Cut& cut : cuts_of(graph)) {
    for (std::int64_t chunk = cut.interior.end - cut.interior.begin; chunk > 1;) {
      chunk = divide_up(chunk, 2);
      const Tiles tiles(graph, cut, chunk);
      const Costs costs = costs_of(tiles);
      if (costs.work > most_repetition * least.work || !contest.enter(tiles, costs)) break;
    }
  }
  return contest.take();
}

}  // namespace tilefly::graph
