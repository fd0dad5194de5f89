#include "solvers/host/tiled_problem.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <optional>

#include "solvers/host/pipeline.hpp"
#include "solvers/host/prepared_filters.hpp"

namespace tilefly::staging {
namespace {

constexpr std::size_t beta_array = 3;  ///< In the run of a product.

class TiledProblem final : public TiledWork {
 public:
  TiledProblem(Tiling tiling, std::optional<PreparedFilters> filters)
      : tiling_(std::move(tiling)),
        filters_(std::move(filters)),
        first_input_(first_input_of(tiling_.whole())) {
    for (const Layout& layout : layouts_of(tiling_.whole())) extents_.push_back(extent_of(layout));
    if (filters_) extents_[filter_array] = {};
  }

  [[nodiscard]] Extent extent(std::size_t array) const override { return extents_[array]; }

  [[nodiscard]] const void* host_array(const Run& run, std::size_t array) const override {
    return array == output() ? run.output() : run.input(first_input_ + array);
  }

  [[nodiscard]] bool is_read(const Run& run, std::size_t array) const override {
    const auto* const product = std::get_if<GemmProblem>(&tiling_.whole());
    if (product == nullptr) return array != output();
    const void* const factor = array == output() ? run.input(beta_array) : run.input();
    return factor == nullptr ? array != output() : !is_zero_at(factor, scalar_type(*product));
  }

  [[nodiscard]] std::size_t shape_of(std::int64_t tile) const override { return tiling_.tile(tile).shape; }

  [[nodiscard]] std::int64_t offset_of(std::int64_t tile, std::size_t array) const override {
    return tiling_.tile(tile).offsets[array];
  }

  void launch(const Plan& child, std::int64_t index, const Run& host, Run device) const override {
    static constexpr std::complex<float> single_one = 1;
    static constexpr std::complex<double> double_one = 1;
    const Tiling::Tile tile = tiling_.tile(index);
    const std::span<void* const> parts = device.arrays;
    std::array<const void*, most_problem_arrays - 1> inputs{};
    std::ranges::copy(host.arrays.first(host.arrays.size() - 1), inputs.begin());
    for (std::size_t array = 0; array < output(); ++array) inputs[first_input_ + array] = parts[array];
    if (filters_)
      inputs[filter_array] =
          static_cast<const std::byte*>(host.input(filter_array)) + filters_->start_for(tile);
    if (tile.continues_sum) {
      const bool has_doubles = is_double(std::get<GemmProblem>(tiling_.whole()).output_type);
      inputs[beta_array] = has_doubles ? static_cast<const void*>(&double_one) : &single_one;
    }
    child.run(device.on({inputs[0], inputs[1], inputs[2], inputs[3], parts.back()}));
  }

 private:
  [[nodiscard]] std::size_t output() const { return extents_.size() - 1; }

  Tiling tiling_;
  std::optional<PreparedFilters> filters_;
  std::size_t first_input_;
  std::vector<Extent> extents_;
};

}  // namespace

Flow flow_of(const Tiling& tiling, std::int64_t depth) {
  Flow flow{.tiles = tiling.tile_count(), .depth = depth};
  for (const std::size_t bytes : tiling.part_bytes())
    flow.arrays.push_back({.bytes = bytes, .period = tiling.period_of(flow.arrays.size())});
  flow.first_output = flow.arrays.size() - 1;
  return flow;
}

Problem on_device(const Problem& shape) {
  std::vector<Layout> layouts = layouts_of(shape);
  for (Layout& layout : layouts) layout = packed(layout);
  Problem problem = with_layouts(shape, layouts);
  if (auto* transform = std::get_if<FftProblem>(&problem)) transform->in_place = false;
  return problem;
}

Plan plan_tiles(const Tiling& tiling, std::int64_t depth, const std::vector<PlanPointer>& children,
                const Target& target) {
  std::vector<TileShape> shapes;
  shapes.reserve(children.size());
  for (const PlanPointer& child : children)
    shapes.push_back({.child = child, .layouts = layouts_of(tiling.shape(shapes.size()))});
  std::optional<PreparedFilters> filters;
  if (has_fixed_filter(tiling.whole())) filters.emplace(tiling, children);
  Plan plan =
      plan_pipeline(std::make_shared<TiledProblem>(tiling, filters), flow_of(tiling, depth), shapes, target);
  if (filters) {
    plan.preparation = std::make_shared<const Plan>(filters->preparation(tiling, *target.device));
    plan.prepared_bytes = filters->bytes();
  }
  return plan;
}

}  // namespace tilefly::staging
