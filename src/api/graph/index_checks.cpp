#include "api/graph/index_checks.hpp"

#include <array>
#include <map>
#include <span>

#include "api/graph/graph.hpp"
#include "base/error.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

/// Runs the work, waits, and gives its further outputs.
std::vector<std::int64_t> run_for_extremes(const IndexChecks::Work& work, const Target& target, Run run,
                                           std::size_t count) {
  std::vector<std::int64_t> extremes(count);
  std::vector<void*> arrays(run.arrays.begin(), run.arrays.end());
  const auto run_into = [&](void* memory) {
    for (std::size_t index = 0; index < count; ++index)
      arrays.push_back(static_cast<std::int64_t*>(memory) + index);
    run.arrays = arrays;
    work(run);
  };
  if (target.place != Place::gpu) {
    run_into(extremes.data());
    return extremes;
  }
  if (gpu::is_capturing(run.stream)) {
    fail(Status::unsupported, "a plan with TILEFLY_CHECK_INDICES waits, so it cannot be captured in a graph");
  }
  const std::size_t bytes = std::span(extremes).size_bytes();
  const gpu::PooledMemory on_device(*target.device, bytes, run.stream);
  run_into(on_device.data());
  gpu::copy_bytes(extremes.data(), on_device.data(), bytes, run.stream);
  gpu::synchronize(run.stream);
  return extremes;
}

}  // namespace

graph::Extract IndexChecks::extract(const graph::Builder& given, std::vector<graph::Output> outputs) {
  graph::Builder builder = given.without_limit();
  std::map<graph::NodeId, std::size_t> minima;  // By the node of the indices.
  for (const auto& [node, range] : given.index_ranges(outputs)) {
    const auto [entry, is_new] = minima.try_emplace(range.indices, output_count_);
    checks_.push_back({.node = node, .range = range, .minimum = entry->second});
    if (!is_new) continue;
    for (const std::int64_t combine : {TILEFLY_COMBINE_MINIMUM, TILEFLY_COMBINE_MAXIMUM}) {
      const graph::NodeId extreme = builder.apply(TILEFLY_OP_REDUCE, std::array{range.indices},
                                                  std::array{std::int64_t{TILEFLY_ALL_AXES}, combine});
      outputs.push_back({.node = builder.apply(TILEFLY_OP_CAST, std::array{extreme},
                                               std::array{std::int64_t{TILEFLY_I64}})});
      ++output_count_;
    }
  }
  return builder.extract(std::move(outputs));
}

IndexChecks::Work IndexChecks::around(Work work, const Target& target) const {
  return [*this, work = std::move(work), target](const Run& run) {
    const std::vector<std::int64_t> extremes = run_for_extremes(work, target, run, output_count_);
    for (const Check& check : checks_) {
      check.require_in_range(extremes[check.minimum]);
      check.require_in_range(extremes[check.minimum + 1]);
    }
  };
}

void IndexChecks::Check::require_in_range(std::int64_t index) const {
  if (index >= range.lowest && index <= range.highest) return;
  const std::string rule = range.lowest > range.highest
                               ? "the axis is empty"
                               : format("it must be from {} to {}", range.lowest, range.highest);
  fail(Status::out_of_range, "node {}, {}: an index is {}, but {}", handle_of(node), range.user, index, rule);
}

}  // namespace tilefly::api
