// A scatter: a launch for each tally (see kernels/graph/tallies.cuh), and one for the result.
#include <algorithm>
#include <bit>
#include <limits>

#include "base/checked.hpp"
#include "graph/cuda/launches.hpp"
#include "graph/cuda/steps.hpp"
#include "kernels/graph/scratch.cuh"

namespace tilefly::graph {
namespace {

/// The elements that a thread takes at once. Each is two loads or more.
constexpr int items = 4;
constexpr std::int64_t block_elements = std::int64_t{kernels::step_threads} * items;
/// The most shared memory for a block's own tallies. Every device grants this much.
constexpr std::size_t most_private_bytes = 48 << 10;
/// A block with its own tallies takes at least this many values for each, since it must merge them all.
constexpr std::int64_t values_per_private_tally = 8;
/// For each multiprocessor, of a launch that tallies.
constexpr std::int64_t tallying_blocks = 8;

/// The arguments of kernels::ScatterShape.
struct ScatterShape {
  std::string_view index;
  std::int64_t outer = 1;
  std::int64_t entries = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;

  [[nodiscard]] std::int64_t values() const { return outer * entries * inner; }
  [[nodiscard]] std::int64_t destinations() const { return outer * length * inner; }
  [[nodiscard]] std::string text() const {
    return format("ScatterShape<{}, {}, {}, {}, {}, {}>", index, outer, entries, length, inner, items);
  }
};

/// One pass over the values.
struct Tally {
  ScatterShape shape;
  std::string type;
  std::size_t destination_bytes = 0;
  std::string values = "Values";

  [[nodiscard]] std::size_t bytes() const {
    return checked_multiply(static_cast<std::size_t>(shape.destinations()), destination_bytes);
  }
};

/// They lie one after another in scratch memory.
std::vector<Tally> floating_sum(const ScatterShape& shape, DType type) {
  const std::size_t parts = parts_of(type);
  const Tally exponents{.shape = shape,
                        .type = format("HighestExponent<{}>", device_type(type)),
                        .destination_bytes = parts * sizeof(unsigned)};
  // Even if all entries have one destination, no limb overflows, and what they lose is under a unit in the
  // largest's last place.
  const int carries = 64 - std::countl_zero(static_cast<std::uint64_t>(shape.entries));
  const int bits = std::numeric_limits<std::int64_t>::digits - carries;
  const int digits =
      is_double(type) ? std::numeric_limits<double>::digits : std::numeric_limits<float>::digits;
  const int limbs = divide_up(digits + carries, bits);
  return {exponents,
          {.shape = shape,
           .type = format("FixedPointSum<{}, {}, {}, {}>", device_type(type), limbs, bits,
                          round_up(exponents.bytes(), workspace_alignment)),
           .destination_bytes = parts * static_cast<std::size_t>(limbs) * sizeof(std::int64_t)}};
}

std::vector<Tally> tallies_of(const ScatterShape& shape, DType type, Combine combine) {
  if (combine == Combine::last) {
    return {{.shape = {.index = shape.index, .entries = shape.entries, .length = shape.length},
             .type = format("Greatest<{}>", shape.index),
             .destination_bytes = shape.index == "unsigned" ? sizeof(unsigned) : sizeof(std::uint64_t),
             .values = format("CountFromOne<{}>", shape.index)}};
  }
  if (combine == Combine::sum && !is_exact(type)) return floating_sum(shape, type);
  return {{.shape = shape,
           .type = combine == Combine::sum
                       ? format("IntegerSum<{}>", device_type(type))
                       : format("ExtremeKey<{}, {}>", device_type(type), device_combine(combine)),
           .destination_bytes = std::max(size_of(type), sizeof(unsigned))}};
}

Launch launch_of(const Tally& tally, const gpu::DeviceProperties& properties) {
  const ScatterShape& shape = tally.shape;
  const std::int64_t private_blocks = shape.values() / shape.destinations() / values_per_private_tally;
  const bool is_private = tally.bytes() <= most_private_bytes && private_blocks > 0;
  const std::int64_t blocks =
      std::min(divide_up(shape.values(), block_elements), tallying_blocks * properties.multiprocessors);
  return {.header = "scatter",
          .function = "tally_values",
          .template_arguments =
              format("{}, {}, {}, Indices, {}", shape.text(), tally.type, tally.values, is_private),
          .definitions = {},
          .blocks = is_private ? std::min(blocks, private_blocks) : blocks,
          .shared_bytes = is_private ? tally.bytes() : 0};
}

}  // namespace

Plan plan_scatter(const Fusion& fusion, const Step& step, const Context& context) {
  const Node& node = fusion.node(step.core.value());
  const auto& scatter = std::get<Scatter>(node.action);
  const auto add_load = [&](Functions& functions, std::string_view name, std::size_t operand) {
    functions.add_load(name, node.operands[operand], flat_digits(fusion.node(node.operands[operand]).shape));
  };
  ScatterShape shape{.index = index_type(std::max(element_count(node.shape),
                                                  element_count(fusion.node(node.operands[2]).shape))),
                     .entries = element_count(fusion.node(node.operands[1]).shape),
                     .length = node.shape[scatter.axis]};
  for (std::size_t axis = 0; axis < node.shape.size(); ++axis) {
    if (axis != scatter.axis) (axis < scatter.axis ? shape.outer : shape.inner) *= node.shape[axis];
  }
  const bool keeps_last = scatter.combine == Combine::last;
  const std::vector<Tally> tallies = tallies_of(shape, node.type, scatter.combine);

  Launches launches(context);
  Functions first(fusion);
  add_load(first, "Indices", 1);
  if (!keeps_last) add_load(first, "Values", 2);
  std::string variant;
  for (const Tally& tally : tallies) {
    launches.reserve(tally.bytes());
    const Launch launch = launch_of(tally, launches.properties());
    launches.add(first, launch);
    variant += format("{}{} bytes a destination in {} memory", variant.empty() ? "" : ", then ",
                      tally.destination_bytes, launch.shared_bytes > 0 ? "shared" : "device");
  }
  launches.clear_reserved();

  Functions last(fusion);
  add_load(last, "Load", 0);
  if (keeps_last) add_load(last, "Values", 2);
  last.add_store("Store", step, flat_digits(node.shape));
  const std::string finish = keeps_last ? format("LastValue<{}, Values>", shape.text()) : tallies.back().type;
  launches.add(last, {.header = "scatter",
                      .function = "finish_scatter",
                      .template_arguments = format("{}, {}, Load, Store", shape.text(), finish),
                      .definitions = {},
                      .blocks = divide_up(shape.destinations(), block_elements)});
  return launches.plan("scatter", variant);
}

}  // namespace tilefly::graph
