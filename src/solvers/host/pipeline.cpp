#include "solvers/host/pipeline.hpp"

#include <algorithm>
#include <complex>
#include <optional>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "gpu/timer.hpp"
#include "solvers/host/agenda.hpp"
#include "solvers/host/crossing.hpp"
#include "solvers/host/link.hpp"
#include "solvers/host/prepared_filters.hpp"

namespace tilefly::staging {
namespace {

/// Waking another thread pays for no less.
constexpr std::size_t least_bytes_per_mover = std::size_t{512} << 10;

/// The places on the device that an array's parts take in turn.
struct Ring {
  std::size_t start = 0;  ///< In the workspace.
  std::size_t part_bytes = 0;
  std::int64_t period = 1;  ///< Tiles in a row that share a part.
  std::int64_t places = 1;

  [[nodiscard]] std::size_t offset_of(std::int64_t tile) const {
    return start + static_cast<std::size_t>(tile / period % places) * part_bytes;
  }
  [[nodiscard]] std::size_t end() const { return start + static_cast<std::size_t>(places) * part_bytes; }
};

std::vector<Ring> rings_of(const Tiling& tiling, std::int64_t depth) {
  std::vector<Ring> rings;
  for (const std::size_t part_bytes : tiling.part_bytes()) {
    const std::int64_t period = tiling.period_of(rings.size());
    // So many parts can be met by `depth` tiles in a row.
    const std::int64_t at_once = 1 + divide_up(depth - 1, period);
    rings.push_back({.start = rings.empty() ? 0 : rings.back().end(),
                     .part_bytes = part_bytes,
                     .period = period,
                     .places = std::min(at_once, tiling.tile_count() / period)});
  }
  return rings;
}

/// What all tiles of one shape share.
struct Shape {
  PlanPointer child;
  std::vector<std::optional<Crossing>> uploads{};  ///< Nothing for an empty array.
  std::optional<Crossing> download{};
};

struct Pipeline {
  Tiling tiling;
  std::int64_t depth;
  const gpu::Device* device;
  std::vector<Ring> rings;
  std::vector<Extent> extents{};  ///< Of the whole arrays.
  std::vector<Shape> shapes{};
  std::optional<PreparedFilters> filters{};
  int movers = 1;
};

/// One run of a pipeline.
class Passage {
 public:
  Passage(const Pipeline& pipeline, const Run& run)
      : pipeline_(pipeline),
        run_(run),
        first_input_(first_input_of(pipeline.tiling.whole())),
        output_(pipeline.rings.size() - 1),
        kernels_(*pipeline.device),
        agenda_(pipeline.tiling.tile_count(), pipeline.depth,
                [this](std::int64_t tile) { return traffic_of(tile); }) {
    for (std::size_t array = 0; array <= output_; ++array) {
      const Extent extent = pipeline.extents[array];
      is_read_[array] = extent.bytes() > 0 && is_read(array);
      is_pinned_[array] =
          extent.bytes() > 0 && gpu::is_pinned(host_array(array) + extent.begin, extent.bytes());
    }
    const std::int64_t under_way = std::min(pipeline.depth, pipeline.tiling.tile_count());
    for (std::int64_t tile = 0; tile < under_way; ++tile) computed_.emplace_back(*pipeline.device);
  }

  /// What each thread does.
  void work() {
    try {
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
  [[nodiscard]] std::byte* host_array(std::size_t array) const {
    return static_cast<std::byte*>(array == output_ ? run_.output
                                                    : const_cast<void*>(run_.inputs[first_input_ + array]));
  }

  [[nodiscard]] bool is_read(std::size_t array) const {
    const auto* const product = std::get_if<GemmProblem>(&pipeline_.tiling.whole());
    if (product == nullptr) return array != output_;
    const void* const factor = array == output_ ? run_.inputs.back() : run_.inputs.front();
    return factor == nullptr ? array != output_ : !is_zero_at(factor, scalar_type(*product));
  }

  [[nodiscard]] Traffic traffic_of(std::int64_t tile) const {
    const Shape& shape = pipeline_.shapes[pipeline_.tiling.tile(tile).shape];
    Traffic traffic;
    for (std::size_t array = 0; array <= output_; ++array) {
      if (is_read_[array] && tile % pipeline_.rings[array].period == 0) {
        traffic.uploads[array] = shape.uploads[array].value().piece_count();
      }
    }
    if ((tile + 1) % pipeline_.rings[output_].period == 0)
      traffic.downloads = shape.download.value().piece_count();
    return traffic;
  }

  [[nodiscard]] std::byte* twin(std::size_t array, std::int64_t tile) const {
    return run_.workspace + pipeline_.rings[array].offset_of(tile);
  }

  void launch(std::int64_t index, const Tiling::Tile& tile) {
    static constexpr std::complex<float> single_one = 1;
    static constexpr std::complex<double> double_one = 1;
    Run device{.inputs = run_.inputs,
               .output = twin(output_, index),
               .workspace = run_.workspace + pipeline_.rings.back().end(),
               .stream = kernels_.stream()};
    for (std::size_t array = 0; array < output_; ++array)
      device.inputs[first_input_ + array] = twin(array, index);
    if (pipeline_.filters)
      device.inputs[filter_array] =
          static_cast<const std::byte*>(run_.inputs[filter_array]) + pipeline_.filters->start_for(tile);
    if (tile.continues_sum) {
      const bool has_doubles = is_double(std::get<GemmProblem>(pipeline_.tiling.whole()).output_type);
      device.inputs.back() = has_doubles ? static_cast<const void*>(&double_one) : &single_one;
    }
    pipeline_.shapes[tile.shape].child->run(device);
  }

  void perform(const Job& job, const BorrowedLane& lane) {
    const Tiling::Tile tile = pipeline_.tiling.tile(job.tile);
    const Shape& shape = pipeline_.shapes[tile.shape];
    gpu::Event& computed = computed_[static_cast<std::size_t>(job.tile % pipeline_.depth)];
    const auto ends_of = [&](std::size_t array) {
      return Ends{.host = host_array(array) + tile.offsets[array],
                  .device = twin(array, job.tile),
                  .host_is_pinned = is_pinned_[array],
                  .wrote_to_host = run_.wrote_to_host};
    };
    switch (job.kind) {
      case Job::Kind::upload:
        shape.uploads[job.array].value().move(job.piece, ends_of(job.array), lane);
        break;
      case Job::Kind::launch:
        launch(job.tile, tile);
        computed.record(kernels_.stream());
        break;
      case Job::Kind::await: computed.wait(); break;
      case Job::Kind::download: shape.download.value().move(job.piece, ends_of(output_), lane); break;
    }
  }

  const Pipeline& pipeline_;
  const Run& run_;
  std::size_t first_input_;
  std::size_t output_;
  std::array<bool, most_arrays> is_read_{};
  std::array<bool, most_arrays> is_pinned_{};
  std::vector<gpu::Event> computed_;
  BorrowedLane kernels_;  ///< For its stream. The run's own may mean another one on each thread.
  Agenda agenda_;
};

Shape shape_of(const Problem& problem, PlanPointer child, int movers) {
  Shape shape{.child = std::move(child)};
  const std::vector<Layout> layouts = layouts_of(problem);
  for (const Layout& layout : layouts) {
    std::optional<Crossing>& upload = shape.uploads.emplace_back();
    if (extent_of(layout).bytes() > 0) upload.emplace(layout, Direction::to_device, movers);
  }
  shape.download.emplace(layouts.back(), Direction::to_host, movers);
  return shape;
}

}  // namespace

std::size_t ring_bytes(const Tiling& tiling, std::int64_t depth) {
  return rings_of(tiling, depth).back().end();
}

Problem on_device(const Problem& shape) {
  std::vector<Layout> layouts = layouts_of(shape);
  for (Layout& layout : layouts) layout = packed(layout);
  Problem problem = with_layouts(shape, layouts);
  if (auto* transform = std::get_if<FftProblem>(&problem)) transform->in_place = false;
  return problem;
}

Plan plan_pipeline(const Tiling& tiling, std::int64_t depth, std::vector<PlanPointer> children,
                   const Target& target) {
  const auto pipeline = std::make_shared<Pipeline>(
      Pipeline{.tiling = tiling, .depth = depth, .device = target.device, .rings = rings_of(tiling, depth)});
  for (const Layout& layout : layouts_of(tiling.whole())) pipeline->extents.push_back(extent_of(layout));
  const std::size_t rings = pipeline->rings.back().end();
  const auto threads = static_cast<std::size_t>(std::min(target.threads, most_movers));
  pipeline->movers = static_cast<int>(std::clamp<std::size_t>(rings / least_bytes_per_mover, 1, threads));

  Plan plan;
  for (std::size_t index = 0; index < children.size(); ++index) {
    pipeline->shapes.push_back(shape_of(tiling.shape(index), children[index], pipeline->movers));
    plan.workspace_bytes = std::max(plan.workspace_bytes, rings + children[index]->workspace_bytes);
  }
  if (has_fixed_filter(tiling.whole())) {
    const PreparedFilters& filters = pipeline->filters.emplace(tiling, children);
    pipeline->extents[filter_array] = {};
    plan.preparation = std::make_shared<const Plan>(filters.preparation(tiling, *target.device));
    plan.prepared_bytes = filters.bytes();
  }
  plan.children = std::move(children);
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
