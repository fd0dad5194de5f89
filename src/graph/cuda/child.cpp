// A step whose core is a product or a convolution, with its operands in memory. The nodes after a product
// become a function of its c.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <ranges>

#include "graph/cuda/steps.hpp"
#include "graph/source/functions.hpp"
#include "problem/layout.hpp"
#include "solvers/operands/copy.hpp"

namespace tilefly::graph {
namespace {

/// A product's kernel takes several times as long to compile as an elementwise one.
constexpr double least_saved_share = 0.02;

/// A product's kernel repeats its epilogue for each of a thread's sums, and has few warps to hide it behind.
constexpr double most_epilogue_instructions = 100;

std::array<Placement, 2> operands_of(const Fusion& fusion, const Step& step) {
  const Node& core = fusion.node(step.core.value());
  return {find_in_memory(fusion, core.operands[0]).value(), find_in_memory(fusion, core.operands[1]).value()};
}

Child bare_child(const Fusion& fusion, const Step& step, const Strides& out) {
  const std::array operands = operands_of(fusion, step);
  return child_of(fusion.graph->nodes, step.core.value(),
                  std::array{operands[0].strides, operands[1].strides, out});
}

/// Its c is dense in the order of the destination's axes, so that the kernel's stores are neighbours there.
Child with_epilogue(const Fusion& fusion, const Step& step, Functions& functions) {
  const Shape& shape = fusion.node(step.result).shape;
  Digits digits = flat_digits(shape);
  std::ranges::stable_sort(digits[0], std::greater{},
                           [&](std::size_t axis) { return std::abs(step.destination.strides[axis]); });
  Strides strides(shape.size());
  std::int64_t count = 1;
  for (const std::size_t axis : std::views::reverse(digits[0])) {
    strides[axis] = count;
    count *= shape[axis];
  }
  Child child = bare_child(fusion, step, strides);
  std::get<GemmProblem>(child.problem).operands.back().function = functions.add_store("Store", step, digits);
  return child;
}

}  // namespace

Plan plan_child(const Fusion& fusion, const Step& step, const Context& context) {
  const Node& core = fusion.node(step.core.value());
  const std::array operands = operands_of(fusion, step);
  Functions functions(fusion);
  const Child child = step.result == step.core ? bare_child(fusion, step, step.destination.strides)
                                               : with_epilogue(fusion, step, functions);
  const std::array offsets{
      in_bytes(operands[0].offset, fusion.node(core.operands[0]).type),
      in_bytes(operands[1].offset + child.filter_shift, fusion.node(core.operands[1]).type)};
  Plan plan =
      *decide(context.solvers, {.problem = child.problem, .target = context.target, .effort = context.effort})
           .plan;
  plan.run = [inner = std::move(plan.run), bind = functions.binder(), operands, offsets,
              first = first_input_of(child.problem), output = step.destination.array](Run run) {
    kernels::Bindings bindings{};
    bind(run, bindings);
    run.bindings = &bindings;
    std::array<void*, most_problem_arrays> arrays{};
    for (std::size_t index = 0; index < operands.size(); ++index)
      arrays[first + index] = static_cast<std::byte*>(run.arrays[operands[index].array]) + offsets[index];
    arrays.back() = run.arrays[output];
    run.arrays = arrays;
    inner(run);
  };
  return plan;
}

bool gains_from_epilogue(const Fusion& fusion, const Step& step, const Context& context) {
  Functions functions(fusion);
  const Problem problem = with_epilogue(fusion, step, functions).problem;
  const DenseOperand c = dense_operand(problem, 2);
  if (c.function->instructions > most_epilogue_instructions) return false;
  FreePlanner planner(context.solvers, context.effort);
  const std::optional<Choice> fused = planner.choose(problem, context.target);
  const std::optional<Choice> bare = planner.choose(
      bare_child(fusion, step, dense_strides(fusion.node(step.result).shape)).problem, context.target);
  if (!fused || !bare) return false;
  const double saved = bare->seconds + operand_copy(c, false, context.target).seconds - fused->seconds;
  // If the bare product is compiled too, fusing spares the compiler a kernel.
  return saved > (bare->compiles
                      ? 0
                      : std::max(least_saved_share * fused->seconds, context.target.negligible_seconds));
}

}  // namespace tilefly::graph
