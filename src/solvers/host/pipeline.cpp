#include "solvers/host/pipeline.hpp"

#include <algorithm>
#include <optional>

#include "base/threads.hpp"
#include "gpu/call.hpp"
#include "gpu/timer.hpp"
#include "solvers/host/agenda.hpp"
#include "solvers/host/crossing.hpp"
#include "solvers/host/link.hpp"

namespace tilefly::staging {
namespace {

/// Waking another thread pays for no less.
constexpr std::size_t least_bytes_per_mover = std::size_t{512} << 10;

/// A TileShape, with the way of each part.
struct Route {
  PlanPointer child;
  std::vector<std::optional<Crossing>> uploads{};    ///< Nothing for an empty array.
  std::vector<std::optional<Crossing>> downloads{};  ///< Nothing for an input.
};

struct Pipeline {
  std::shared_ptr<const TiledWork> work;
  Flow flow;
  const gpu::Device* device;
  std::vector<Ring> rings;
  std::vector<Route> routes{};
  int movers = 1;
};

/// One run of a pipeline.
class Passage {
 public:
  Passage(const Pipeline& pipeline, const Run& run)
      : pipeline_(pipeline),
        run_(run),
        arrays_(pipeline.rings.size()),
        kernels_(*pipeline.device),
        agenda_(pipeline.flow.tiles, pipeline.flow.depth, pipeline.flow.first_output,
                [this](std::int64_t tile) { return traffic_of(tile); }) {
    const TiledWork& work = *pipeline.work;
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      const Extent extent = work.extent(array);
      if (extent.bytes() == 0) continue;
      auto* const data = static_cast<std::byte*>(const_cast<void*>(work.host_array(run, array)));
      arrays_[array] = {.data = data,
                        .is_read = work.is_read(run, array),
                        .is_pinned = gpu::is_pinned(data + extent.begin, extent.bytes())};
    }
    const std::int64_t under_way = std::min(pipeline.flow.depth, pipeline.flow.tiles);
    for (std::int64_t tile = 0; tile < under_way; ++tile) computed_.emplace_back(*pipeline.device);
  }

  /// What each thread does.
  void work() {
    try {
      const gpu::JoinedCall joined(call_);
      const gpu::DeviceScope scope(*pipeline_.device);
      const BorrowedLane lane(*pipeline_.device);
      while (const std::optional<Job> job = agenda_.take()) {
        perform(*job, lane);
        agenda_.finish(*job);
      }
    } catch (...) {
      agenda_.abandon();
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

  [[nodiscard]] const Route& route_of(std::int64_t tile) const {
    return pipeline_.routes[pipeline_.work->shape_of(tile)];
  }

  [[nodiscard]] Traffic traffic_of(std::int64_t tile) const {
    const Route& route = route_of(tile);
    Traffic traffic(arrays_.size());
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      const std::int64_t period = pipeline_.flow.arrays[array].period;
      if (arrays_[array].is_read && tile % period == 0)
        traffic[array].uploads = route.uploads[array].value().piece_count();
      if (const std::optional<Crossing>& download = route.downloads[array];
          download && (tile + 1) % period == 0)
        traffic[array].downloads = download->piece_count();
    }
    return traffic;
  }

  [[nodiscard]] std::byte* twin(std::size_t array, std::int64_t tile) const {
    return run_.workspace + pipeline_.rings[array].offset_of(tile);
  }

  void launch(std::int64_t tile) {
    std::vector<void*> parts(arrays_.size());
    for (std::size_t array = 0; array < parts.size(); ++array) parts[array] = twin(array, tile);
    pipeline_.work->launch(*route_of(tile).child, tile, run_,
                           {.arrays = parts,
                            .workspace = run_.workspace + pipeline_.rings.back().end(),
                            .stream = kernels_.stream()});
  }

  void move(const std::optional<Crossing>& crossing, const Job& job, const BorrowedLane& lane) const {
    const HostArray& array = arrays_[job.array];
    const Ends ends{.host = array.data + pipeline_.work->offset_of(job.tile, job.array),
                    .device = twin(job.array, job.tile),
                    .host_is_pinned = array.is_pinned,
                    .wrote_to_host = run_.wrote_to_host};
    crossing.value().move(job.piece, ends, lane);
  }

  void perform(const Job& job, const BorrowedLane& lane) {
    gpu::Event& computed = computed_[static_cast<std::size_t>(job.tile % pipeline_.flow.depth)];
    switch (job.kind) {
      case Job::Kind::upload: move(route_of(job.tile).uploads[job.array], job, lane); break;
      case Job::Kind::launch:
        launch(job.tile);
        computed.record(kernels_.stream());
        break;
      case Job::Kind::await: computed.wait(); break;
      case Job::Kind::download: move(route_of(job.tile).downloads[job.array], job, lane); break;
    }
  }

  const Pipeline& pipeline_;
  const Run& run_;
  gpu::Call* call_ = gpu::current_call();
  std::vector<HostArray> arrays_;
  std::vector<gpu::Event> computed_;
  BorrowedLane kernels_;  ///< For its stream. The run's own may mean another one on each thread.
  Agenda agenda_;
};

Route route_of(const TileShape& shape, const Pipeline& pipeline) {
  Route route{.child = shape.child};
  for (std::size_t array = 0; array < shape.layouts.size(); ++array) {
    const Layout& layout = shape.layouts[array];
    std::optional<Crossing>& upload = route.uploads.emplace_back();
    std::optional<Crossing>& download = route.downloads.emplace_back();
    if (pipeline.work->extent(array).bytes() == 0) continue;
    upload.emplace(layout, Direction::to_device, pipeline.movers);
    if (array >= pipeline.flow.first_output) download.emplace(layout, Direction::to_host, pipeline.movers);
  }
  return route;
}

}  // namespace

Plan plan_pipeline(std::shared_ptr<const TiledWork> work, const Flow& flow,
                   const std::vector<TileShape>& shapes, const Target& target) {
  const auto pipeline = std::make_shared<Pipeline>(
      Pipeline{.work = std::move(work), .flow = flow, .device = target.device, .rings = rings_of(flow)});
  const std::size_t rings = pipeline->rings.back().end();
  const auto threads = static_cast<std::size_t>(std::min(target.threads, most_movers));
  pipeline->movers = static_cast<int>(std::clamp<std::size_t>(rings / least_bytes_per_mover, 1, threads));

  Plan plan;
  for (const TileShape& shape : shapes) {
    pipeline->routes.push_back(route_of(shape, *pipeline));
    plan.workspace_bytes = std::max(plan.workspace_bytes, rings + shape.child->workspace_bytes);
    plan.children.push_back(shape.child);
  }
  plan.run = [pipeline](const Run& run) {
    // The lanes' streams are not ordered after this one, which may still be using the workspace or the
    // arrays.
    gpu::synchronize(run.stream);
    Passage passage(*pipeline, run);
    try {
      parallel_for(pipeline->movers, pipeline->movers,
                   [&](std::int64_t, std::int64_t, int) { passage.work(); });
    } catch (...) {
      passage.wait_for_kernels();
      throw;
    }
  };
  return plan;
}

}  // namespace tilefly::staging
