#include "solvers/host/pipeline.hpp"

#include <algorithm>
#include <memory>
#include <optional>

#include "base/threads.hpp"
#include "gpu/call.hpp"
#include "gpu/timer.hpp"
#include "solvers/host/array_transfer.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/transfer_queue.hpp"

namespace tilefly::staging {
namespace {

/// Waking another thread pays for no less.
constexpr std::size_t least_bytes_per_thread = std::size_t{512} << 10;

/// Of one array's part, in the tiles of one shape.
struct Transfers {
  std::optional<ArrayTransfer> upload;    ///< Nothing if the array is empty, or is not copied.
  std::optional<ArrayTransfer> download;  ///< Nothing for an input either.
};

struct Pipeline {
  TiledWork work;
  const gpu::Device* device;
  std::vector<Ring> rings = rings_of(work.tiling, work.depth);
  std::vector<std::vector<Transfers>> transfers{};  ///< By shape, then by array.
  int threads = 1;
};

class PipelineRun {
 public:
  PipelineRun(const Pipeline& pipeline, const Run& run)
      : pipeline_(pipeline),
        tiling_(pipeline.work.tiling),
        run_(run),
        arrays_(pipeline.rings.size()),
        kernels_(*pipeline.device),
        queue_(tiling_.tile_count(), pipeline.work.depth, tiling_.first_output,
               [this](std::int64_t tile) { return traffic_of(tile); }) {
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      HostArray& host = arrays_[array];
      host.data = static_cast<std::byte*>(array < tiling_.first_output
                                              ? run.arrays[tiling_.arrays[array].argument]
                                              : run.arrays.last(arrays_.size() - array).front());
      if (pipeline.rings[array].slot_bytes == 0) continue;
      const Extent extent = extent_of(tiling_.arrays[array].whole);
      host.is_read = pipeline.work.is_read ? pipeline.work.is_read(run, array) : array < tiling_.first_output;
      host.is_pinned = gpu::is_pinned(host.data + extent.begin, extent.bytes());
    }
    const std::int64_t in_flight = std::min(pipeline.work.depth, tiling_.tile_count());
    for (std::int64_t tile = 0; tile < in_flight; ++tile) computed_.emplace_back(*pipeline.device);
  }

  /// What each thread does.
  void work() {
    try {
      const gpu::JoinedCall joined(call_);
      const gpu::DeviceScope scope(*pipeline_.device);
      const BorrowedChannel channel(*pipeline_.device);
      while (const std::optional<Job> job = queue_.take()) {
        perform(*job, channel);
        queue_.finish(*job);
      }
    } catch (...) {
      queue_.abandon();
      throw;
    }
  }

  /// After a failure, kernels may still be using the workspace.
  void wait_for_kernels() const { gpu::synchronize(kernels_.stream()); }

 private:
  struct HostArray {
    std::byte* data = nullptr;
    bool is_read = false;
    bool is_pinned = false;
  };

  [[nodiscard]] Traffic traffic_of(std::int64_t tile) const {
    const std::vector<Transfers>& transfers = pipeline_.transfers[tiling_.tile(tile).shape];
    Traffic traffic(arrays_.size());
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      const std::int64_t reuse = pipeline_.rings[array].reuse;
      const auto& [upload, download] = transfers[array];
      if (upload && arrays_[array].is_read && tile % reuse == 0)
        traffic[array].uploads = upload->piece_count();
      if (download && (tile + 1) % reuse == 0) traffic[array].downloads = download->piece_count();
    }
    return traffic;
  }

  [[nodiscard]] std::byte* slot_of(std::size_t array, std::int64_t tile) const {
    return run_.workspace + pipeline_.rings[array].offset_of(tile);
  }

  void launch(std::int64_t index) {
    const Tile tile = tiling_.tile(index);
    std::vector<void*> arrays(arrays_.size());
    for (std::size_t array = 0; array < arrays.size(); ++array)
      arrays[array] = tiling_.arrays[array].is_copied ? slot_of(array, index) : arrays_[array].data;
    if (pipeline_.work.bind) pipeline_.work.bind(run_, tile, arrays);
    pipeline_.work.children[tile.shape]->run({.arrays = arrays,
                                              .workspace = run_.workspace + pipeline_.rings.back().end(),
                                              .stream = kernels_.stream()});
  }

  void copy(const Job& job, const BorrowedChannel& channel) const {
    const Tile tile = tiling_.tile(job.tile);
    const Transfers& transfers = pipeline_.transfers[tile.shape][job.array];
    const HostArray& array = arrays_[job.array];
    const TransferAddresses addresses{.host = array.data + tiling_.arrays[job.array].offset_of(tile),
                                      .device = slot_of(job.array, job.tile),
                                      .host_is_pinned = array.is_pinned,
                                      .wrote_to_host = run_.wrote_to_host};
    (job.kind == Job::Kind::upload ? transfers.upload : transfers.download)
        .value()
        .copy(job.piece, addresses, channel);
  }

  void perform(const Job& job, const BorrowedChannel& channel) {
    gpu::Event& computed = computed_[static_cast<std::size_t>(job.tile % pipeline_.work.depth)];
    switch (job.kind) {
      case Job::Kind::upload:
      case Job::Kind::download: copy(job, channel); break;
      case Job::Kind::launch:
        launch(job.tile);
        computed.record(kernels_.stream());
        break;
      case Job::Kind::await: computed.wait(); break;
    }
  }

  const Pipeline& pipeline_;
  const Tiling& tiling_;
  const Run& run_;
  gpu::CallState* call_ = gpu::current_call();
  std::vector<HostArray> arrays_;
  std::vector<gpu::Event> computed_;
  BorrowedChannel kernels_;  ///< For its stream. The run's own may be the per-thread default stream.
  TransferQueue queue_;
};

std::vector<Transfers> transfers_of(const Tile& tile, const Pipeline& pipeline) {
  const Tiling& tiling = pipeline.work.tiling;
  std::vector<Transfers> transfers(tiling.arrays.size());
  for (std::size_t array = 0; array < transfers.size(); ++array) {
    if (pipeline.rings[array].slot_bytes == 0) continue;
    const Layout layout = tiling.arrays[array].layout_of(tile);
    transfers[array].upload.emplace(layout, Direction::to_device, pipeline.threads);
    if (array >= tiling.first_output)
      transfers[array].download.emplace(layout, Direction::to_host, pipeline.threads);
  }
  return transfers;
}

}  // namespace

Plan plan_pipeline(TiledWork work, const Target& target) {
  const auto pipeline =
      std::make_shared<Pipeline>(Pipeline{.work = std::move(work), .device = target.device});
  const std::size_t rings = pipeline->rings.back().end();
  const auto threads = static_cast<std::size_t>(std::min(target.threads, most_copy_threads));
  pipeline->threads = static_cast<int>(std::clamp<std::size_t>(rings / least_bytes_per_thread, 1, threads));

  Plan plan;
  plan.children = pipeline->work.children;
  for (const Tile& tile : pipeline->work.tiling.shapes()) {
    pipeline->transfers.push_back(transfers_of(tile, *pipeline));
    plan.workspace_bytes = std::max(plan.workspace_bytes, rings + plan.children[tile.shape]->workspace_bytes);
  }
  plan.run = [pipeline](const Run& run) {
    // The channels' streams are not ordered after this one, which may still be using the workspace or the
    // arrays.
    gpu::synchronize(run.stream);
    PipelineRun running(*pipeline, run);
    try {
      parallel_for(pipeline->threads, pipeline->threads,
                   [&](std::int64_t, std::int64_t, int) { running.work(); });
    } catch (...) {
      running.wait_for_kernels();
      throw;
    }
  };
  return plan;
}

std::string variant_of(const Tiling& tiling, std::int64_t depth) {
  const std::int64_t tiles = tiling.tile_count();
  return tiles == 1 ? "" : format("{} tiles, {} at a time", tiles, std::min(depth, tiles));
}

}  // namespace tilefly::staging
