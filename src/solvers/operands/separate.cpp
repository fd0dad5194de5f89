// Any problem whose operands are not plain, as a plain one on dense buffers, with a step that fills or
// empties each. That gives every other solver, cuFFT and cuBLAS among them, every feature.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "base/checked.hpp"
#include "base/host_memory.hpp"
#include "planner/side_by_side.hpp"
#include "solvers/gpu_cost.hpp"
#include "solvers/operands/copy.hpp"

namespace tilefly {
namespace {

/// Among the arrays of a product's run.
constexpr std::size_t beta_slot = 3;

struct CopyStep {
  enum class Kind : std::uint8_t { input, added_output, output };

  Kind kind;
  std::size_t slot;    ///< An input's, among the run's arrays.
  std::size_t offset;  ///< Of its buffer.
  Candidate candidate;
  Plan plan{};
};

struct Steps {
  std::vector<CopyStep> copies;  ///< The output's is last.
  std::size_t buffer_bytes = 0;
  bool is_staged = false;            ///< Then the buffers are on the host, and the workspace is on the GPU.
  std::optional<DType> host_beta{};  ///< Its type, if a product's beta is on the host.

  [[nodiscard]] std::size_t own_workspace() const { return is_staged ? 0 : buffer_bytes; }

  [[nodiscard]] bool may_add_output(const Run& run) const {
    const void* const beta = run.input(beta_slot);
    return beta != nullptr && !(host_beta && is_zero_at(beta, *host_beta));
  }
};

void run_steps(const Steps& steps, const Plan& child, const Run& run) {
  if (steps.is_staged) gpu::synchronize(run.stream);
  const BorrowedHostMemory borrowed(steps.is_staged ? steps.buffer_bytes : 0);
  std::byte* const buffers = steps.is_staged ? borrowed.data() : run.workspace;
  std::array<void*, most_problem_arrays> arrays{};
  std::ranges::copy(run.arrays, arrays.begin());
  Run inner = run;
  inner.arrays = std::span(arrays).first(run.arrays.size());
  inner.workspace += steps.own_workspace();
  for (const CopyStep& copy : steps.copies) {
    std::byte* const buffer = buffers + copy.offset;
    if (copy.kind == CopyStep::Kind::input) {
      copy.plan.run(run.on({std::exchange(arrays[copy.slot], buffer), buffer}));
    } else if (copy.kind == CopyStep::Kind::output) {
      arrays[run.arrays.size() - 1] = buffer;
      inner.wrote_to_host = nullptr;
    } else if (steps.may_add_output(run)) {
      copy.plan.run(run.on({run.output(), buffer}));
    }
  }
  child.run(inner);
  if (inner.output() != run.output()) steps.copies.back().plan.run(run.on({inner.output(), run.output()}));
}

Plan build(Steps steps, const Choice& choice, const Target& target) {
  PlanPointer child;
  build_side_by_side(steps.copies.size() + 1, target, [&](std::size_t index) {
    if (index == steps.copies.size()) {
      child = choice.build();
    } else {
      steps.copies[index].plan = steps.copies[index].candidate.build();
    }
  });
  return {.run = [steps, child](const Run& run) { run_steps(steps, *child, run); },
          .workspace_bytes = steps.own_workspace() + child->workspace_bytes,
          .children = {child},
          .preparation = child->preparation,
          .prepared_bytes = child->prepared_bytes};
}

Offer offer(const Problem& problem, const Target& target, Planner& planner) {
  const auto* const product = std::get_if<GemmProblem>(&problem);
  if (product != nullptr && (has_tables(*product) || is_half(product->input_type)))
    return decline("it takes neither tables of pointers nor arithmetic on half precision");
  Steps steps{.copies = {}, .is_staged = target.place == Place::staged};
  if (product != nullptr && !product->beta.on_device) steps.host_beta = scalar_type(*product);
  Candidate whole{.variant = {}, .build = {}};
  const auto add = [&](CopyStep::Kind kind, std::size_t index, const DenseOperand& dense) {
    const Candidate copy = operand_copy(dense, kind != CopyStep::Kind::output, target);
    if (kind != CopyStep::Kind::added_output) whole.seconds += copy.seconds;  // Most products have no beta.
    whole.compiles = whole.compiles || copy.compiles;
    steps.copies.push_back({kind, first_input_of(problem) + index, steps.buffer_bytes, copy});
  };

  std::vector<Layout> layouts = layouts_of(problem);
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    if (operand_of(problem, index).is_plain()) continue;
    const DenseOperand dense = dense_operand(problem, index);
    if (dense.function && !dense.function->on_host && target.place != Place::gpu)
      return decline("the function {} has only device code; put the arrays on the GPU", dense.function->name);
    if (dense.count == 0) continue;
    const bool is_output = index + 1 == layouts.size();
    if (is_output && product != nullptr) {
      DenseOperand added = dense;
      added.function = nullptr;
      add(CopyStep::Kind::added_output, index, added);
    }
    add(is_output ? CopyStep::Kind::output : CopyStep::Kind::input, index, dense);
    layouts[index] = dense.layout;
    steps.buffer_bytes += round_up(dense.bytes(), workspace_alignment);
  }
  // The child moves at least the buffers. Where this needs no compiler, it is the fall-back of those that do.
  if (whole.compiles &&
      whole.seconds + memory_seconds(*target.device, static_cast<double>(steps.buffer_bytes)) >=
          planner.time_to_beat())
    return decline("another solver is quicker than it could be");

  const Problem plain = with_layouts(with_plain_operands(problem), layouts);
  const std::optional<Choice> choice =
      planner.choose(plain, without_workspace(target, steps.own_workspace()));
  if (!choice) return decline("no solver takes {}", to_text(plain));
  whole.seconds += choice->seconds;
  whole.workspace_bytes = steps.own_workspace() + choice->workspace_bytes;
  whole.compiles = whole.compiles || choice->compiles;
  whole.build = [steps, choice = *choice, target] { return build(steps, choice, target); };
  return offer_one(std::move(whole));
}

/// A round trip hands its operands on to its transforms.
bool takes(const Problem& problem) {
  return features_of(problem) != 0 && !std::holds_alternative<RoundTripProblem>(problem);
}

}  // namespace

extern const Solver cpu_separate_operands_solver{"cpu-separate-operands", Place::cpu, takes, offer};
extern const Solver gpu_separate_operands_solver{"separate-operands", Place::gpu, takes, offer};
extern const Solver staged_separate_operands_solver{"staged-separate-operands", Place::staged, takes, offer};

}  // namespace tilefly
