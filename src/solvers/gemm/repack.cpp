// Makes a product fit cuBLAS. An operand whose layout it refuses is copied to a dense one. If it refuses c's
// layout, or alpha or beta is in device memory, it writes bare sums to the workspace, and a kernel of ours
// takes them from there to c.
#include <algorithm>
#include <ranges>

#include "base/checked.hpp"
#include "planner/solver.hpp"
#include "solvers/gemm/plain_kernels.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

/// Which arrays go through the workspace.
struct Route {
  bool a;
  bool b;
  bool c;
};

/// The places in Run::arrays.
constexpr std::size_t a_input = 1;
constexpr std::size_t b_input = 2;

/// One of the three arrays, as a member of any problem.
struct Side {
  MatrixLayout GemmProblem::* layout;
  std::int64_t GemmProblem::* rows;
  std::int64_t GemmProblem::* columns;
  std::int64_t BatchAxis::* batch_stride;
};

constexpr Side side_a{&GemmProblem::a, &GemmProblem::m, &GemmProblem::k, &BatchAxis::a_stride};
constexpr Side side_b{&GemmProblem::b, &GemmProblem::k, &GemmProblem::n, &BatchAxis::b_stride};
constexpr Side side_c{&GemmProblem::c, &GemmProblem::m, &GemmProblem::n, &BatchAxis::c_stride};

/// Makes one array of `problem` dense and column-major, and returns the axes of a copy from what it was.
Axes make_dense(GemmProblem& problem, const Side& side) {
  Axes axes;
  std::int64_t count = 1;
  const auto append = [&](std::int64_t length, std::int64_t& stride) {
    axes.push_back({.length = length, .in_stride = stride, .out_stride = count});
    stride = count;
    count = checked_multiply(count, length);
  };
  MatrixLayout& layout = problem.*side.layout;
  append(problem.*side.rows, layout.row_stride);
  append(problem.*side.columns, layout.column_stride);
  layout.conjugate = false;
  for (BatchAxis& axis : std::views::reverse(problem.batch)) {
    if (axis.*side.batch_stride != 0) append(axis.length, axis.*side.batch_stride);
  }
  return axes;
}

/// A dense copy of such an array could be any number of times its size.
bool repeats_elements(const Axes& axes) {
  return std::ranges::any_of(axes, [](const Axis& axis) { return axis.length > 1 && axis.in_stride == 0; });
}

std::size_t aligned_bytes(const Axes& axes, DType type) {
  return round_up(checked_multiply(static_cast<std::size_t>(element_count(axes)), size_of(type)),
                  workspace_alignment);
}

template <class Work>
struct OperandCopy {
  std::size_t input;
  std::size_t offset;
  Work work;
};

/// The workspace holds the copies, then the sums, then what the children need.
struct Scheme {
  ArrangedProduct problem;
  std::vector<OperandCopy<Choice>> copies{};
  std::optional<std::size_t> sums_offset{};
  std::size_t own_bytes = 0;
  Choice product{};
};

std::optional<Scheme> scheme_for(const ArrangedProduct& problem, Route route, Target target,
                                 Planner& planner) {
  Scheme scheme{.problem = problem};
  GemmProblem child = problem;
  Target copying = target;
  copying.max_workspace_bytes = 0;
  const auto add_copy = [&](const Side& side, std::size_t input) {
    const CopyProblem copy{.type = problem.input_type,
                           .axes = make_dense(child, side),
                           .conjugate = (problem.*side.layout).conjugate};
    const auto choice = repeats_elements(copy.axes) ? std::nullopt : planner.choose(copy, copying);
    if (!choice) return false;
    scheme.copies.push_back({.input = input, .offset = scheme.own_bytes, .work = *choice});
    scheme.own_bytes = checked_add(scheme.own_bytes, aligned_bytes(copy.axes, copy.type));
    return true;
  };
  if ((route.a && !add_copy(side_a, a_input)) || (route.b && !add_copy(side_b, b_input))) return std::nullopt;
  if (route.c) {
    child.output_type = scalar_type(problem);
    child.alpha = child.beta = {};
    scheme.sums_offset = scheme.own_bytes;
    scheme.own_bytes =
        checked_add(scheme.own_bytes, aligned_bytes(make_dense(child, side_c), child.output_type));
  }
  if (scheme.own_bytes > target.max_workspace_bytes) return std::nullopt;
  target.max_workspace_bytes -= scheme.own_bytes;
  const auto product = planner.choose(child, target, "cublas");
  if (!product) return std::nullopt;
  scheme.product = *product;
  return scheme;
}

double estimate(const Scheme& scheme, const gpu::Device& device) {
  double seconds = scheme.product.seconds;
  for (const auto& copy : scheme.copies) seconds += copy.work.seconds;
  if (!scheme.sums_offset) return seconds;
  return seconds + update_seconds(device, static_cast<double>(scheme.own_bytes - *scheme.sums_offset));
}

Plan build(const Scheme& scheme, const gpu::Device& device) {
  const PlanPointer product = scheme.product.build();
  Plan plan{.run = {}, .workspace_bytes = scheme.own_bytes + product->workspace_bytes};
  std::vector<OperandCopy<PlanPointer>> copies;
  for (const auto& copy : scheme.copies) {
    copies.push_back({.input = copy.input, .offset = copy.offset, .work = copy.work.build()});
    plan.children.push_back(copies.back().work);
  }
  plan.children.push_back(product);
  const UpdateLaunch update = scheme.sums_offset ? update_launch(device, scheme.problem) : nullptr;

  plan.run = [=, problem = scheme.problem, sums_offset = scheme.sums_offset,
              own_bytes = scheme.own_bytes](const Run& run) {
    const kernels::Product whole = product_of(problem, run);
    Run inner = run;
    std::array inputs{run.input(0), whole.a.data, whole.b.data, run.input(3)};
    inner.workspace += own_bytes;
    const bool reads_operands = !has_zero_alpha(whole);
    for (const auto& copy : copies) {
      std::byte* const dense = run.workspace + copy.offset;
      if (reads_operands) copy.work->run(inner.on({inputs.at(copy.input), dense}));
      inputs.at(copy.input) = dense;
    }
    if (!sums_offset) {
      product->run(inner.on({inputs[0], inputs[a_input], inputs[b_input], inputs[3], run.output()}));
      return;
    }
    std::byte* const sums = run.workspace + *sums_offset;
    if (reads_operands) product->run(inner.on({nullptr, inputs[a_input], inputs[b_input], nullptr, sums}));
    update(whole, sums, 1, run);
  };
  return plan;
}

Offer offer(const GemmProblem& given, const Target& target, Planner& planner) {
  if (given.k == 0) return decline("k is 0");
  if (has_tables(given)) return decline("a matrix is given as a table of pointers");
  const ArrangedProduct problem = arranged(given);
  Offer offer;
  // Every route but the empty one, which is cuBLAS's own.
  for (unsigned bits = 1; bits < 8; ++bits) {
    const Route route{.a = (bits & 1U) != 0, .b = (bits & 2U) != 0, .c = (bits & 4U) != 0};
    const auto scheme = scheme_for(problem, route, target, planner);
    if (!scheme) continue;
    offer.candidates.push_back(
        {.variant = format("dense{}{}{}", route.a ? " a" : "", route.b ? " b" : "", route.c ? " c" : ""),
         .seconds = estimate(*scheme, *target.device),
         .workspace_bytes = scheme->own_bytes + scheme->product.workspace_bytes,
         .build = [scheme, device = target.device] { return build(*scheme, *device); }});
  }
  if (offer.candidates.empty())
    return decline("no dense copies make it fit cuBLAS and the workspace's limit");
  return offer;
}

}  // namespace

extern const Solver repacked_product_solver = make_solver<GemmProblem, offer>("gemm-repack", Place::gpu);

}  // namespace tilefly
