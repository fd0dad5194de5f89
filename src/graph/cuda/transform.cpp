// A step whose core is a transform. Each end that is not plain memory becomes a function of the problem.
#include "graph/cuda/steps.hpp"
#include "graph/source/functions.hpp"

namespace tilefly::graph {
namespace {

/// An end without strides is dense.
FftProblem problem_of(const Graph& graph, NodeId id, const Strides* in = nullptr,
                      const Strides* out = nullptr) {
  const Node& node = graph.nodes[id];
  const std::array strides{in != nullptr ? *in : dense_strides(graph.nodes[node.operands[0]].shape),
                           out != nullptr ? *out : dense_strides(node.shape)};
  return std::get<FftProblem>(child_of(graph.nodes, id, strides).problem);
}

/// Functions::add_middle applies the first scale, and the conjugations of a trip that starts with the
/// inverse.
RoundTripProblem round_trip(FftProblem first, FftProblem second, FunctionPointer middle) {
  first.scale = 1;
  first.conjugate_output = false;
  second.conjugate_input = true;
  return {std::move(first), std::move(second), std::move(middle)};
}

}  // namespace

Plan plan_transform(const Fusion& fusion, const Step& step, const Context& context) {
  const NodeId core = step.core.value();
  const NodeId first = step.forward.value_or(core);
  const NodeId source = fusion.node(first).operands[0];
  const std::optional<Placement> in = find_in_memory(fusion, source);
  const auto digits = [&](NodeId id) { return flat_digits(fusion.node(id).shape); };

  Functions functions(fusion);
  const Operand input{.function = in ? nullptr : functions.add_load("Load", source, digits(source))};
  const Operand output{.function =
                           step.result == core ? nullptr : functions.add_store("Store", step, digits(core))};
  const Strides* const in_strides = in ? &in->strides : nullptr;
  const Strides* const out_strides = output.function ? nullptr : &step.destination.strides;
  FftProblem forward = problem_of(*fusion.graph, first, in_strides, first == core ? out_strides : nullptr);
  forward.operands = {input, first == core ? output : Operand{}};
  Request request{.problem = forward, .target = context.target, .effort = context.effort};
  if (first != core) {
    FftProblem inverse = problem_of(*fusion.graph, core, nullptr, out_strides);
    inverse.operands.back() = output;
    request.problem =
        round_trip(forward, inverse,
                   functions.add_middle("Middle", first, fusion.node(core).operands[0], digits(first)));
  }

  Plan plan = *decide(context.solvers, request).plan;
  // A load function follows no address, so the output's stands in.
  plan.run = [inner = std::move(plan.run), bind = functions.binder(), to = step.destination.array,
              from = in ? in->array : step.destination.array,
              offset = in ? in_bytes(in->offset, fusion.node(source).type) : 0](Run run) {
    kernels::Bindings bindings{};
    bind(run, bindings);
    run.bindings = &bindings;
    inner(run.on({static_cast<const std::byte*>(run.arrays[from]) + offset, run.arrays[to]}));
  };
  return plan;
}

bool can_fuse_inverse(const Graph& graph, NodeId forward, NodeId inverse, const Context& context) {
  const auto& first = std::get<Transform>(graph.nodes[forward].action);
  const auto& second = std::get<Transform>(graph.nodes[inverse].action);
  const bool is_complex_trip = first.kind == FftKind::complex && second.kind == FftKind::complex;
  const bool is_real_trip = first.kind == FftKind::real_to_complex && second.kind == FftKind::complex_to_real;
  if ((!is_complex_trip && !is_real_trip) || first.axes != second.axes ||
      first.is_inverse == second.is_inverse ||
      graph.nodes[graph.nodes[forward].operands[0]].shape != graph.nodes[inverse].shape) {
    return false;
  }
  // The functions are not known yet, so this asks for the hardest case, which has all three.
  const FunctionPointer any = share({});
  RoundTripProblem trip = round_trip(problem_of(graph, forward), problem_of(graph, inverse), any);
  trip.forward.operands.front().function = trip.inverse.operands.back().function = any;
  return FreePlanner(context.solvers, context.effort).choose(trip, context.target, "round-trip").has_value();
}

}  // namespace tilefly::graph
