// In place between any two layouts: the input is copied to the workspace, and transformed from there.
#include "base/checked.hpp"
#include "planner/solver.hpp"
#include "problem/layout.hpp"

namespace tilefly {
namespace {

Plan build(const PlanPointer& copy, const PlanPointer& transform, std::size_t buffer_bytes) {
  return {
      .run =
          [=](const Run& run) {
            std::byte* const rest = run.workspace + buffer_bytes;
            copy->run(
                {.inputs = run.inputs, .output = run.workspace, .workspace = rest, .stream = run.stream});
            transform->run(
                {.inputs = {run.workspace}, .output = run.output, .workspace = rest, .stream = run.stream});
          },
      .workspace_bytes = buffer_bytes + std::max(copy->workspace_bytes, transform->workspace_bytes),
      .children = {copy, transform}};
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (!problem.in_place) return decline("the transform is not in place");
  const std::vector<Layout> layouts = layouts_of(problem);
  const Layout buffer = packed(layouts.front());
  const std::size_t buffer_bytes = round_up(extent_of(buffer).bytes(), workspace_alignment);
  if (buffer_bytes > target.max_workspace_bytes) return decline("its buffer needs {} bytes", buffer_bytes);
  Target rest = target;
  rest.max_workspace_bytes -= buffer_bytes;

  FftProblem apart = problem;
  apart.in_place = false;
  const std::optional<Choice> copy = planner.choose(copy_between(layouts.front(), buffer), rest);
  const std::optional<Choice> transform = planner.choose(with_layouts(apart, {buffer, layouts.back()}), rest);
  if (!copy || !transform) return decline("no solver takes the transform out of place");
  return offer_one(
      {.variant = "",
       .seconds = copy->seconds + transform->seconds,
       .workspace_bytes = buffer_bytes + std::max(copy->workspace_bytes, transform->workspace_bytes),
       .build = [=] { return build(copy->build(), transform->build(), buffer_bytes); }});
}

}  // namespace

extern const Solver cpu_buffered_solver = make_solver<FftProblem, offer>("cpu-buffered", Place::cpu);
extern const Solver gpu_buffered_solver = make_solver<FftProblem, offer>("buffered", Place::gpu);

}  // namespace tilefly
