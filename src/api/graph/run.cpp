// Running a graph's plan: its pointers, and the check of its indices.
#include <algorithm>
#include <bit>

#include "api/graph/graph.hpp"
#include "base/error.hpp"
#include "gpu/memory.hpp"

namespace tilefly::api {
namespace {

std::uintptr_t byte_at(const PlacedOperand& placed, std::int64_t offset) {
  return std::bit_cast<std::uintptr_t>(placed.address) + static_cast<std::uintptr_t>(offset);
}

/// Run::arrays, with room for the hidden outputs.
std::vector<void*> checked_arrays(const tilefly_plan& plan, const void* const* inputs, void* const* outputs,
                                  const tilefly_launch& launch) {
  const graph::Graph& graph = plan.graph->extract.graph;
  std::vector<void*> arrays(graph.input_count + graph.outputs.size());
  std::vector<PlacedOperand> placed;
  placed.reserve(plan.graph->operands.size() + 1);
  for (const auto& [name, operand, position, array, is_output] : plan.graph->operands) {
    const void* const* const given = is_output ? outputs : inputs;
    if (given == nullptr) {
      fail(Status::invalid, "{} is NULL; pass an array of data pointers", is_output ? "outputs" : "inputs");
    }
    const void* const address = given[position];
    if (address == nullptr) fail(Status::invalid, "the pointer for {} is NULL", name);
    check_memory(operand.name, address, operand.on_device ? plan.request.target.device : nullptr);
    check_alignment(operand.name, address, operand.layout.type);
    arrays[array] = const_cast<void*>(address);
    placed.push_back({.operand = &operand, .address = address, .is_written = is_output});
  }
  const std::optional<Operand> workspace = checked_workspace(plan, launch);
  if (workspace) placed.push_back({.operand = &*workspace, .address = launch.workspace, .is_written = true});
  check_all_apart(std::move(placed));
  return arrays;
}

/// Runs the plan, waits, and gives its hidden outputs.
std::vector<std::int64_t> run_for_extremes(const tilefly_plan& plan, const Run& run,
                                           std::span<void*> hidden) {
  std::vector<std::int64_t> extremes(hidden.size());
  const auto run_into = [&](void* memory) {
    for (std::size_t index = 0; index < hidden.size(); ++index) {
      hidden[index] = static_cast<std::int64_t*>(memory) + index;
    }
    run_root(plan, run);
  };
  const Target& target = plan.request.target;
  if (target.place != Place::gpu) {
    run_into(extremes.data());
    return extremes;
  }
  const gpu::DeviceScope scope(*target.device);
  if (gpu::is_capturing(run.stream)) {
    fail(Status::unsupported, "a plan with TILEFLY_CHECK_INDICES waits, so it cannot be captured in a graph");
  }
  const std::size_t bytes = std::span(extremes).size_bytes();
  const gpu::PooledMemory on_device(*target.device, bytes, run.stream);
  run_into(on_device.data());
  if (bytes != 0) gpu::copy_bytes(extremes.data(), on_device.data(), bytes, run.stream);
  gpu::synchronize(run.stream);
  return extremes;
}

void check_range(const IndexCheck& check, std::int64_t index) {
  const graph::IndexRange& range = check.range;
  if (index >= range.lowest && index <= range.highest) return;
  const std::string rule = range.lowest > range.highest
                               ? "the axis is empty"
                               : format("it must be from {} to {}", range.lowest, range.highest);
  fail(Status::out_of_range, "node {}, {}: an index is {}, but {}", handle_of(check.node), range.user, index,
       rule);
}

}  // namespace

/// In the order of their addresses, each meets only those that it starts within.
void check_all_apart(std::vector<PlacedOperand> operands) {
  const auto start = [](const PlacedOperand& placed) {
    return byte_at(placed, placed.operand->extent.begin);
  };
  std::ranges::stable_sort(operands, {}, start);
  std::vector<PlacedOperand> read;
  std::vector<PlacedOperand> written;
  for (const PlacedOperand& next : operands) {
    const auto has_ended = [&](const PlacedOperand& earlier) {
      return byte_at(earlier, earlier.operand->extent.end) <= start(next);
    };
    std::erase_if(written, has_ended);
    for (const PlacedOperand& other : written) {
      check_apart(*next.operand, next.address, *other.operand, other.address);
    }
    if (next.is_written) {
      std::erase_if(read, has_ended);
      for (const PlacedOperand& other : read) {
        check_apart(*other.operand, other.address, *next.operand, next.address);
      }
    }
    (next.is_written ? written : read).push_back(next);
  }
}

void run_graph(const tilefly_plan& plan, const void* const* inputs, void* const* outputs,
               const tilefly_launch& launch) {
  const PlannedGraph& planned = *plan.graph;
  std::vector<void*> arrays = checked_arrays(plan, inputs, outputs, launch);
  const Run run{
      .arrays = arrays, .workspace = static_cast<std::byte*>(launch.workspace), .stream = launch.stream};
  if (!planned.checks_indices) {
    run_root(plan, run);
    return;
  }
  const std::vector<std::int64_t> extremes =
      run_for_extremes(plan, run, std::span(arrays).last(planned.hidden_outputs));
  for (const IndexCheck& check : planned.checks) {
    check_range(check, extremes[check.extremes]);
    check_range(check, extremes[check.extremes + 1]);
  }
}

}  // namespace tilefly::api
