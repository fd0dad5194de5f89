// A batch of transforms with boxes or narrow storage on the CPU, in blocks of its outermost loop. The buffers
// in which a block is padded or converted then stay in a core's cache, and each thread has its own.
#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "solvers/gpu_cost.hpp"
#include "solvers/operands/copy.hpp"

namespace tilefly {
namespace {

/// A block of many items has a multiple of this, which fills vectors and cache lines across them.
constexpr std::int64_t most_lanes = 16;

struct Blocks {
  std::int64_t count;  ///< Of whole blocks.
  int threads;
  std::int64_t in_step;  ///< Bytes from one block to the next.
  std::int64_t out_step;

  /// `block` and `rest` are what one of each needs.
  [[nodiscard]] std::size_t workspace_bytes(std::size_t block, std::size_t rest) const {
    return std::max(static_cast<std::size_t>(threads) * round_up(block, workspace_alignment), rest);
  }
};

/// `rest`, if any, follows the whole blocks.
Plan build(const Blocks& blocks, const PlanPointer& block, const PlanPointer& rest) {
  const auto run_all = [=, pitch = round_up(block->workspace_bytes, workspace_alignment)](const Run& run) {
    const auto run_one = [&](const Plan& plan, std::int64_t index, int worker) {
      Run own = run;
      own.workspace += static_cast<std::size_t>(worker) * pitch;
      plan.run(own.on({static_cast<const std::byte*>(run.input()) + index * blocks.in_step,
                       static_cast<std::byte*>(run.output()) + index * blocks.out_step}));
    };
    parallel_for(blocks.threads, blocks.count, [&](std::int64_t begin, std::int64_t end, int worker) {
      for (std::int64_t index = begin; index < end; ++index) run_one(*block, index, worker);
    });
    if (rest) run_one(*rest, blocks.count, 0);
  };
  Plan plan{
      .run = run_all,
      .workspace_bytes = blocks.workspace_bytes(block->workspace_bytes, rest ? rest->workspace_bytes : 0),
      .children = {block}};
  if (rest) plan.children.push_back(rest);
  return plan;
}

std::int64_t items_in_block(const FftProblem& problem) {
  const Axis& loop = problem.loops.front();
  const double item_bytes = trip_bytes(problem) / static_cast<double>(loop.length);
  const auto items = static_cast<std::int64_t>(static_cast<double>(cpu_cached_bytes) / item_bytes);
  const bool interleaves = std::min(std::abs(loop.in_stride), std::abs(loop.out_stride)) < most_lanes;
  if (items < most_lanes && !interleaves) return std::max<std::int64_t>(items, 1);
  return std::max<std::int64_t>(items / most_lanes, 1) * most_lanes;
}

Offer offer(const Problem& given, const Target& target, Planner& planner) {
  const auto& problem = std::get<FftProblem>(given);
  if (problem.loops.empty()) return decline("there is only one transform");
  const Axis loop = problem.loops.front();
  const std::int64_t items = items_in_block(problem);
  if (items >= loop.length) return decline("the whole batch makes one block");

  const auto step = [&](std::int64_t stride, DType type, const Operand& operand) {
    return items * stride * static_cast<std::int64_t>(size_of(type, operand.storage));
  };
  const std::int64_t count = loop.length / items;
  // Too few blocks for the threads go one after another, each on all of them.
  const Blocks blocks{.count = count,
                      .threads = count >= target.threads ? target.threads : 1,
                      .in_step = step(loop.in_stride, input_type(problem), problem.operands.front()),
                      .out_step = step(loop.out_stride, output_type(problem), problem.operands.back())};
  const auto choose = [&](std::int64_t length, int threads) {
    FftProblem part = problem;
    part.loops.front().length = length;
    Target own = target;
    own.threads = threads;
    return planner.choose(part, own);
  };
  const std::optional<Choice> block = choose(items, target.threads / blocks.threads);
  const bool has_rest = loop.length % items != 0;
  const std::optional<Choice> rest = has_rest ? choose(loop.length % items, target.threads) : std::nullopt;
  if (!block || (has_rest && !rest)) return decline("no solver takes one block");
  return offer_one(
      {.variant = format("{} at a time", items),
       .seconds = static_cast<double>(divide_up(count, blocks.threads)) * block->seconds +
                  (rest ? rest->seconds : 0),
       .workspace_bytes = blocks.workspace_bytes(block->workspace_bytes, rest ? rest->workspace_bytes : 0),
       .build = [=] { return build(blocks, block->build(), rest ? rest->build() : nullptr); }});
}

/// A function is given offsets from the start of the whole array, which a block does not know.
bool takes(const Problem& problem) {
  const OperandFeatures features = features_of(problem);
  return std::holds_alternative<FftProblem>(problem) && features != 0 && (features & fused_functions) == 0;
}

}  // namespace

extern const Solver cpu_blocks_solver{"cpu-blocks", Place::cpu, takes, offer};

}  // namespace tilefly
