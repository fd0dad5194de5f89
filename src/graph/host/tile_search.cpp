#include "graph/host/tile_search.hpp"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <utility>

#include "base/checked.hpp"
#include "solvers/host/link.hpp"

namespace tilefly::graph {
namespace {

/// Each tile sends its halos again, and computes again what it needs whole. Past so many times the work of
/// the uncut graph, the CPU is the better way out.
constexpr double most_repetition = 8;

/// Starting another run of an array's bytes on the host costs as much as copying so many more.
constexpr double bytes_lost_per_run = 256;

/// Tiles over this size hold more of the GPU's memory than they should, so the search takes them only where
/// they are so many times faster than smaller ones.
constexpr double oversize_bytes = 1.25 * staging::preferred_tile_bytes;
constexpr double least_oversize_speedup = 1.05;

/// Of one tile, at any depth.
struct TileCost {
  double streamed_bytes = 0;
  double guessed_workspace = 0;  ///< Its largest array, or result that must reach memory.
  double computing_seconds = 0;  ///< For the memory traffic of the nodes that need a kernel of their own.
  double short_run_bytes = 0;    ///< See bytes_lost_per_run.
};

TileCost cost_of(const TiledGraph& tiles, const Target& target) {
  TileCost cost;
  double traffic = 0;
  const Graph& graph = tiles.graphs.front().graph;
  for (const Node& node : graph.nodes) {
    if (!is_core(node)) continue;
    cost.guessed_workspace = std::max(cost.guessed_workspace, bytes_of(node));
    traffic += bytes_of(node);
    for (const NodeId operand : node.operands) traffic += bytes_of(graph.nodes[operand]);
  }
  cost.computing_seconds = traffic / staging::properties_of(target.device).memory_bytes_per_second;
  const staging::Tiling& tiling = tiles.tiling;
  for (std::size_t index = 0; index < tiling.arrays.size(); ++index) {
    if (tiling.reuse_of(index) > 1) continue;
    const auto bytes = static_cast<double>(tiling.part_bytes(index));
    cost.streamed_bytes += bytes;
    cost.guessed_workspace = std::max(cost.guessed_workspace, bytes);
    const staging::TiledArray& array = tiling.arrays[index];
    const std::optional<Footprint>& footprint = array.footprints[0];
    if (!footprint || array.stride_along(0) == 0) continue;
    const std::int64_t run =
        array.layout_of(tiling.tile(0)).dimensions[footprint->axis].length * std::abs(array.stride_along(0));
    cost.short_run_bytes += bytes_lost_per_run * bytes / static_cast<double>(run);
  }
  return cost;
}

/// The time that the link and the GPU are busy with all tiles.
double total_work(const staging::Tiling& tiling, const TileCost& cost, const Target& target) {
  const auto [up, down, resident] = volume_of(tiling);
  return staging::link_seconds(up + down + resident, 0, staging::most_copy_threads, target.device) +
         static_cast<double>(tiling.tile_count()) * cost.computing_seconds;
}

class TileSearch {
 public:
  TileSearch(Target target, std::size_t room, double guess_factor)
      : target_(std::move(target)), room_(static_cast<double>(room)), guess_factor_(guess_factor) {}

  /// Returns whether smaller tiles could be better.
  bool consider(const TiledGraph& tiles, const TileCost& cost) {
    const staging::Tiling& tiling = tiles.tiling;
    const double short_runs = staging::link_seconds(
        static_cast<double>(tiling.tile_count()) * cost.short_run_bytes, 0, target_.threads, target_.device);
    bool is_large = cost.streamed_bytes > staging::preferred_tile_bytes;
    for (const std::int64_t depth : {staging::full_depth, std::int64_t{1}}) {
      const double bytes =
          static_cast<double>(ring_bytes(tiling, depth)) + guess_factor_ * cost.guessed_workspace;
      const Score score{.excess_bytes = std::max(bytes - room_, 0.0),
                        .is_wasteful = bytes > staging::most_useful_bytes,
                        .is_oversize = tiling.tile_count() > 1 && cost.streamed_bytes > oversize_bytes,
                        .seconds = estimate(tiling, depth, cost.computing_seconds, target_) + short_runs};
      is_large |= score.excess_bytes > 0 || score.is_wasteful;
      if (best_ && !beats(score, best_score_)) continue;
      best_score_ = score;
      best_ = {.tiles = tiles, .depth = depth, .guessed_workspace = cost.guessed_workspace};
    }
    return is_large;
  }

  TileChoice take() { return std::move(best_).value(); }

 private:
  struct Score {
    double excess_bytes = 0;
    bool is_wasteful = false;
    bool is_oversize = false;
    double seconds = 0;
  };

  /// Memory decides before time does.
  static bool beats(const Score& one, const Score& other) {
    const auto memory = [](const Score& score) { return std::tie(score.excess_bytes, score.is_wasteful); };
    if (memory(one) != memory(other)) return memory(one) < memory(other);
    if (one.is_oversize == other.is_oversize) return one.seconds < other.seconds;
    return one.is_oversize ? other.seconds > least_oversize_speedup * one.seconds : !beats(other, one);
  }

  Target target_;
  double room_;
  double guess_factor_;
  Score best_score_;
  std::optional<TileChoice> best_;
};

}  // namespace

TileChoice search_tiles(const Graph& graph, const Target& target, std::size_t room, double guess_factor) {
  TileSearch search(target, room, guess_factor);
  const TiledGraph whole = tiled(graph, uncut(graph), 1);
  const TileCost whole_cost = cost_of(whole, target);
  if (!search.consider(whole, whole_cost)) return search.take();
  const double most_work = most_repetition * total_work(whole.tiling, whole_cost, target);
  for (const Cut& cut : cuts_of(graph)) {
    for (std::int64_t chunk = cut.length; chunk > 1;) {
      chunk = divide_up(chunk, 2);
      const TiledGraph tiles = tiled(graph, cut, chunk);
      const TileCost cost = cost_of(tiles, target);
      if (total_work(tiles.tiling, cost, target) > most_work || !search.consider(tiles, cost)) break;
    }
  }
  return search.take();
}

}  // namespace tilefly::graph
