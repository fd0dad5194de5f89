#include "graph/host/tiles.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace tilefly::graph {

Tiles::Tiles(const Graph& graph, const Cut& cut, std::int64_t chunk)
    : length_(cut.length),
      interior_(cut.interior),
      chunk_(chunk),
      count_(divide_up(interior_.end - interior_.begin, chunk)) {
  if (interior_.begin > 0 && count_ > 1) first_tiles_.push_back(1);
  const bool last_is_plain = interior_.end == length_ && interior_.begin + count_ * chunk == length_;
  if (!last_is_plain && count_ - 1 > first_tiles_.back()) first_tiles_.push_back(count_ - 1);
  for (const std::int64_t tile : first_tiles_) parts_.push_back(part_of(graph, cut, stretch_of(tile)));
}

Range Tiles::stretch_of(std::int64_t tile) const {
  const std::int64_t begin = interior_.begin + tile * chunk_;
  return {.begin = tile == 0 ? 0 : begin, .end = tile == count_ - 1 ? length_ : begin + chunk_};
}

std::size_t Tiles::shape_of(std::int64_t tile) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(first_tiles_, tile) - first_tiles_.begin()) - 1;
}

std::vector<Layout> Tiles::layouts_of(std::size_t shape) const {
  std::vector<Layout> layouts;
  for (const Portion& portion : portions())
    layouts.push_back(portion.layout_for(stretch_of(first_tiles_[shape])));
  return layouts;
}

bool Tiles::is_scalar(std::size_t portion) const {
  return portion + 1 < parts_.front().graph.input_count && portions()[portion].whole.dimensions.empty();
}

staging::Flow Tiles::flow(std::int64_t depth) const {
  staging::Flow flow{.tiles = count_, .depth = depth, .first_output = parts_.front().graph.input_count - 1};
  for (const Portion& portion : portions()) {
    const bool moves_on = portion.band && portion.whole.dimensions[portion.band->axis].stride != 0;
    staging::Parts parts{.period = moves_on ? 1 : count_};
    for (const std::int64_t tile : first_tiles_) {
      const std::size_t bytes = extent_of(packed(portion.layout_for(stretch_of(tile)))).bytes();
      parts.bytes = std::max(parts.bytes, round_up(bytes, workspace_alignment));
    }
    if (is_scalar(flow.arrays.size())) parts.bytes = 0;
    flow.arrays.push_back(parts);
  }
  return flow;
}

}  // namespace tilefly::graph
