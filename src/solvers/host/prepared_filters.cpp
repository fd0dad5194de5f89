#include "solvers/host/prepared_filters.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "solvers/host/array_transfer.hpp"
#include "solvers/host/problem_tiler.hpp"

namespace tilefly::staging {

PreparedFilters::PreparedFilters(const Tiling& tiling, std::vector<PlanPointer> children)
    : filter_(tiling.arrays[filter_array]), children_(std::move(children)) {
  for (std::int64_t index = 0; index < tiling.tile_count(); ++index) {
    const Tile tile = tiling.tile(index);
    if (starts_.emplace(key_of(tile), bytes_).second)
      bytes_ += round_up(children_[tile.shape]->prepared_bytes, workspace_alignment);
  }
}

PreparedFilters::Key PreparedFilters::key_of(const Tile& tile) const {
  return {std::ranges::find(children_, children_[tile.shape]) - children_.begin(), filter_.offset_of(tile)};
}

Plan PreparedFilters::preparation(const Tiling& tiling, const gpu::Device& device) const {
  std::vector<ArrayTransfer> uploads;
  std::size_t room = 0;
  std::size_t workspace_bytes = 0;
  for (const Tile& tile : tiling.shapes()) {
    const Layout layout = filter_.layout_of(tile);
    uploads.emplace_back(layout, Direction::to_device, 1);
    room = std::max(room, round_up(extent_of(packed(layout)).bytes(), workspace_alignment));
    workspace_bytes = std::max(workspace_bytes, children_[tile.shape]->preparation->workspace_bytes);
  }
  const auto prepare = [*this, uploads, room, &device](const Run& run) {
    gpu::synchronize(run.stream);
    const BorrowedChannel channel(device);
    const Run on_device{.workspace = run.workspace + room, .stream = channel.stream()};
    for (const auto& [key, start] : starts_) {
      const auto [shape, offset] = key;
      const TransferAddresses addresses{.host = static_cast<std::byte*>(run.arrays[0]) + offset,
                                        .device = run.workspace};
      for (std::int64_t piece = 0; piece < uploads[shape].piece_count(); ++piece)
        uploads[shape].copy(piece, addresses, channel);
      children_[shape]->preparation->run(
          on_device.on({run.workspace, static_cast<std::byte*>(run.output()) + start}));
    }
    gpu::synchronize(channel.stream());
  };
  return {.run = prepare, .workspace_bytes = room + workspace_bytes};
}

}  // namespace tilefly::staging
