#include "solvers/host/prepared_filters.hpp"

#include <algorithm>

#include "solvers/host/crossing.hpp"

namespace tilefly::staging {

PreparedFilters::PreparedFilters(const Tiling& tiling, std::vector<PlanPointer> children)
    : children_(std::move(children)) {
  for (std::int64_t index = 0; index < tiling.tile_count(); ++index) {
    const Tiling::Tile tile = tiling.tile(index);
    if (starts_.emplace(key_of(tile), bytes_).second)
      bytes_ += round_up(children_[tile.shape]->prepared_bytes, workspace_alignment);
  }
}

PreparedFilters::Key PreparedFilters::key_of(const Tiling::Tile& tile) const {
  return {std::ranges::find(children_, children_[tile.shape]) - children_.begin(),
          tile.offsets[filter_array]};
}

std::size_t PreparedFilters::start_for(const Tiling::Tile& tile) const { return starts_.at(key_of(tile)); }

Plan PreparedFilters::preparation(const Tiling& tiling, const gpu::Device& device) const {
  std::vector<Crossing> uploads;
  std::size_t room = 0;
  std::size_t workspace_bytes = 0;
  for (std::size_t shape = 0; shape < children_.size(); ++shape) {
    const Layout layout = layouts_of(tiling.shape(shape))[filter_array];
    uploads.emplace_back(layout, Direction::to_device, 1);
    room = std::max(room, round_up(extent_of(packed(layout)).bytes(), workspace_alignment));
    workspace_bytes = std::max(workspace_bytes, children_[shape]->preparation->workspace_bytes);
  }
  const auto prepare = [*this, uploads, room, &device](const Run& run) {
    gpu::synchronize(run.stream);
    const BorrowedLane lane(device);
    for (const auto& [key, start] : starts_) {
      const auto [shape, offset] = key;
      const Ends ends{.host = static_cast<std::byte*>(run.arrays[0]) + offset, .device = run.workspace};
      for (std::int64_t piece = 0; piece < uploads[shape].piece_count(); ++piece)
        uploads[shape].move(piece, ends, lane);
      children_[shape]->preparation->run(Run{.workspace = run.workspace + room, .stream = lane.stream()}.on(
          {run.workspace, static_cast<std::byte*>(run.output()) + start}));
    }
    gpu::synchronize(lane.stream());
  };
  return {.run = prepare, .workspace_bytes = room + workspace_bytes};
}

}  // namespace tilefly::staging
