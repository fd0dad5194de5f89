// The independent parts of a transform, one after another: for solvers that take few loops, and for work that
// needs too much memory when done at once.
#include <algorithm>
#include <bit>

#include "planner/solver.hpp"
#include "problem/layout.hpp"

namespace tilefly {
namespace {

constexpr std::string_view name = "loop";

/// An axis along which a problem can be cut.
struct Cut {
  std::int64_t* length;  ///< In the problem.
  std::int64_t in_step;  ///< Bytes from one index to the next.
  std::int64_t out_step;
};

std::optional<Cut> cut_of(FftProblem& problem) {
  for (std::size_t index = 0; index < problem.loops.size(); ++index) {
    Axis& loop = problem.loops[index];
    if (!has_separate_parts(problem, index)) continue;
    return Cut{.length = &loop.length,
               .in_step = in_bytes(loop.in_stride, input_type(problem)),
               .out_step = in_bytes(loop.out_stride, output_type(problem))};
  }
  return std::nullopt;
}

/// Runs `full` on as many whole chunks as there are, and `last`, if any, on the rest.
Plan build(const Cut& cut, std::int64_t length, std::int64_t chunk, const PlanPointer& full,
           const PlanPointer& last) {
  Plan plan{.run =
                [=, in_step = cut.in_step, out_step = cut.out_step](const Run& whole) {
                  for (std::int64_t first = 0; first < length; first += chunk) {
                    const auto* const in = static_cast<const std::byte*>(whole.input()) + first * in_step;
                    auto* const out = static_cast<std::byte*>(whole.output()) + first * out_step;
                    (first + chunk <= length ? full : last)->run(whole.on({in, out}));
                  }
                },
            .workspace_bytes = std::max(full->workspace_bytes, last ? last->workspace_bytes : 0),
            .children = {full}};
  if (last) plan.children.push_back(last);
  return plan;
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  FftProblem part = problem;
  const std::optional<Cut> cut = cut_of(part);
  if (!cut) return decline("there is no loop whose parts are independent");
  const std::int64_t length = *cut->length;
  const auto choose = [&](std::int64_t chunk) {
    *cut->length = chunk;
    return planner.choose(part, target);
  };
  // While a chunk would only be cut along the same axis again, halve it.
  const auto is_cut_again = [&](const Choice& choice) {
    return choice.solver == name && *cut->length > 1 && cut_of(part).value_or(Cut{}).length == cut->length;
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
       .build = [=] { return build(*cut, length, chunk, full->build(), last ? last->build() : nullptr); },
       .compiles = full->compiles || (last && last->compiles)});
}

}  // namespace

extern const Solver gpu_loop_solver = as_last_resort(make_solver<FftProblem, offer>(name, Place::gpu));

}  // namespace tilefly
