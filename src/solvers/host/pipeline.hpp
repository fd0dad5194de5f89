// Runs the tiles of work on host arrays through a GPU: each is uploaded, computed and downloaded, while its
// neighbours are in the other two stages. The work may have any number of inputs and outputs.
#pragma once

#include <memory>
#include <vector>

#include "problem/layout.hpp"
#include "solvers/host/flow.hpp"

namespace tilefly::staging {

/// What the pipeline asks of the work, from many threads at once. Arrays are numbered as in its Flow.
class TiledWork {
 public:
  TiledWork() = default;
  virtual ~TiledWork() = default;
  TiledWork(const TiledWork&) = delete;
  TiledWork& operator=(const TiledWork&) = delete;
  TiledWork(TiledWork&&) = delete;
  TiledWork& operator=(TiledWork&&) = delete;

  /// Of the whole array. Empty if it never crosses.
  [[nodiscard]] virtual Extent extent(std::size_t array) const = 0;
  [[nodiscard]] virtual const void* host_array(const Run& run, std::size_t array) const = 0;
  [[nodiscard]] virtual bool is_read(const Run& run, std::size_t array) const = 0;

  [[nodiscard]] virtual std::size_t shape_of(std::int64_t tile) const = 0;
  /// Of a tile's part of a host array, in bytes.
  [[nodiscard]] virtual std::int64_t offset_of(std::int64_t tile, std::size_t array) const = 0;

  /// Queues the plan of the tile's shape. `device` has its workspace and stream, and the parts in `arrays`.
  virtual void launch(const Plan& child, std::int64_t tile, const Run& host, Run device) const = 0;
};

/// What all tiles of one shape share.
struct TileShape {
  PlanPointer child;            ///< It takes each part packed.
  std::vector<Layout> layouts;  ///< Of the parts, on the host.
};

Plan plan_pipeline(std::shared_ptr<const TiledWork> work, const Flow& flow,
                   const std::vector<TileShape>& shapes, const Target& target);

}  // namespace tilefly::staging
