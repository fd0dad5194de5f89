// Independent parts of a problem, one after another: for solvers that take few loops, and for work that needs
// too much memory when done at once. A transform is cut along its loops; a product along its batch, then its
// rows and columns.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "planner/solver.hpp"
#include "problem/layout.hpp"

namespace tilefly {
namespace {

constexpr std::string_view gpu_name = "loop";
constexpr std::string_view staged_name = "staging-loop";

/// An axis along which a problem can be cut.
struct Cut {
  std::int64_t* length;                  ///< In the problem.
  std::array<std::int64_t, 3> in_steps;  ///< Bytes from one index to the next, in the order of Run::inputs.
  std::int64_t out_step;
};

std::int64_t bytes(std::int64_t elements, DType type) {
  return elements * static_cast<std::int64_t>(size_of(type));
}

/// In place, one index's output must not fall on another's input.
bool has_separate_parts(FftProblem problem, std::size_t index) {
  if (!problem.in_place) return true;
  if (const std::vector<Layout> layouts = layouts_of(problem); layouts.front() == layouts.back()) return true;
  Axis& loop = problem.loops[index];
  const std::int64_t step = bytes(loop.in_stride, input_type(problem));
  if (step != bytes(loop.out_stride, output_type(problem))) return false;
  loop.length = 1;
  const std::vector<Layout> part = layouts_of(problem);
  const Extent extent = covering(extent_of(part.front()), extent_of(part.back()));
  return extent.end - extent.begin <= std::abs(step);
}

std::optional<Cut> cut_of(FftProblem& problem) {
  for (std::size_t index = 0; index < problem.loops.size(); ++index) {
    Axis& loop = problem.loops[index];
    if (!has_separate_parts(problem, index)) continue;
    return Cut{.length = &loop.length,
               .in_steps = {bytes(loop.in_stride, input_type(problem))},
               .out_step = bytes(loop.out_stride, output_type(problem))};
  }
  return std::nullopt;
}

std::optional<Cut> cut_of(GemmProblem& problem) {
  const auto along = [&](std::int64_t& length, std::int64_t a, std::int64_t b, std::int64_t c) {
    return Cut{.length = &length,
               .in_steps = {0, bytes(a, problem.input_type), bytes(b, problem.input_type)},
               .out_step = bytes(c, problem.output_type)};
  };
  if (!problem.batch.empty()) {
    BatchAxis& axis = problem.batch.front();
    return along(axis.length, axis.a_stride, axis.b_stride, axis.c_stride);
  }
  if (problem.n > problem.m) return along(problem.n, 0, problem.b.column_stride, problem.c.column_stride);
  if (problem.m > 1) return along(problem.m, problem.a.row_stride, 0, problem.c.row_stride);
  return std::nullopt;
}

/// Runs `full` on as many whole chunks as there are, and `last`, if any, on the rest.
Plan build(const Cut& cut, std::int64_t length, std::int64_t chunk, const PlanPointer& full,
           const PlanPointer& last) {
  Plan plan{.run =
                [=, in_steps = cut.in_steps, out_step = cut.out_step](const Run& whole) {
                  for (std::int64_t first = 0; first < length; first += chunk) {
                    Run run = whole;
                    for (std::size_t input = 0; input < in_steps.size(); ++input) {
                      run.inputs[input] =
                          static_cast<const std::byte*>(whole.inputs[input]) + first * in_steps[input];
                    }
                    run.output = static_cast<std::byte*>(whole.output) + first * out_step;
                    (first + chunk <= length ? full : last)->run(run);
                  }
                },
            .workspace_bytes = std::max(full->workspace_bytes, last ? last->workspace_bytes : 0),
            .children = {full}};
  if (last) plan.children.push_back(last);
  return plan;
}

template <class Kind>
Offer offer_loop(Kind part, const Target& target, Planner& planner) {
  const std::optional<Cut> cut = cut_of(part);
  if (!cut) return decline("there is no loop whose parts are independent");
  const std::int64_t length = *cut->length;
  const auto choose = [&](std::int64_t chunk) {
    *cut->length = chunk;
    return planner.choose(part, target);
  };
  // While a chunk would only be cut along the same axis again, take that chunk's chunk instead.
  const auto is_cut_again = [&](const Choice& choice) {
    const bool loops = choice.solver == gpu_name || choice.solver == staged_name;
    return loops && *cut->length > 1 && cut_of(part).value_or(Cut{}).length == cut->length;
  };
  auto chunk = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length - 1)));
  std::optional<Choice> full = choose(chunk);
  while (full && is_cut_again(*full)) full = choose(chunk /= 2);
  const bool has_rest = length % chunk != 0;
  const std::optional<Choice> last = full && has_rest ? choose(length % chunk) : std::nullopt;
  if (!full || (has_rest && !last)) return decline("no solver takes even one part");

  const std::int64_t full_chunks = length / chunk;
  return offer_one(
      {.variant = format("{} of {} at a time", chunk, length),
       .seconds = static_cast<double>(full_chunks) * full->seconds + (last ? last->seconds : 0),
       .workspace_bytes = std::max(full->workspace_bytes, last ? last->workspace_bytes : 0),
       .build = [=] { return build(*cut, length, chunk, full->build(), last ? last->build() : nullptr); }});
}

Offer offer_transform(const FftProblem& problem, const Target& target, Planner& planner) {
  return offer_loop(problem, target, planner);
}

bool is_staged_kind(const Problem& problem) { return !std::holds_alternative<CopyProblem>(problem); }

Offer offer_staged(const Problem& problem, const Target& target, Planner& planner) {
  if (const auto* product = std::get_if<GemmProblem>(&problem)) return offer_loop(*product, target, planner);
  return offer_loop(std::get<FftProblem>(problem), target, planner);
}

}  // namespace

extern const Solver gpu_loop_solver =
    as_last_resort(make_solver<FftProblem, offer_transform>(gpu_name, Place::gpu));
extern const Solver staging_loop_solver = as_last_resort(
    {.name = staged_name, .place = Place::staged, .takes = is_staged_kind, .offer = offer_staged});

}  // namespace tilefly
