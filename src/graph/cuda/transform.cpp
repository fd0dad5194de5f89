// A step whose core is a transform. An end that is not plain memory becomes a function in the FFT kernel, or
// an elementwise kernel of its own where that is quicker, as it is beside cuFFT.
#include "base/error.hpp"
#include "graph/cuda/hooked.hpp"
#include "graph/cuda/map.hpp"
#include "graph/cuda/steps.hpp"
#include "solvers/fft/sequence.hpp"
#include "solvers/gpu_cost.hpp"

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

/// A map beside the transform binds its own words.
struct GraphBindings : kernels::Bindings {
  std::span<void* const> arrays;
};

class TransformPlanner {
 public:
  TransformPlanner(const Fusion& fusion, const Step& step, const Context& context)
      : fusion_(fusion),
        step_(step),
        target_(context.target),
        planner_(context.solvers, context.effort),
        core_(step.core.value()),
        first_(step.way_there.value_or(core_)),
        source_(fusion.node(first_).operands[0]),
        in_(find_in_memory(fusion, source_)),
        has_store_(step.result != core_) {}

  Plan plan() {
    std::optional<Choice> choice = step_.way_there ? round_trip() : one_way();
    if (!choice && step_.way_there) {
      // can_turn has found a way for dense ends.
      in_.reset();
      has_store_ = true;
      choice = round_trip();
    }
    if (!choice) {
      fail(target_.max_workspace_bytes == Target{}.max_workspace_bytes ? Status::unsupported
                                                                       : Status::no_memory,
           "no solver takes {} within max_device_bytes",
           to_text(canonical(problem_of(*fusion_.graph, first_))));
    }
    Plan plan = *choice->build();
    plan.run = [inner = std::move(plan.run), in = in_, type = fusion_.node(source_).type,
                output = step_.destination.array, bind = all_functions(!in_, has_store_).binder()](Run run) {
      GraphBindings bindings{{}, run.arrays};
      bind(run, bindings);
      run.bindings = &bindings;
      const void* const input =
          in ? static_cast<const std::byte*>(run.arrays[in->array]) + in_bytes(in->offset, type)
             : run.arrays[output];
      inner(run.on({input, run.arrays[output]}));
    };
    return plan;
  }

 private:
  [[nodiscard]] const Strides* in_strides() const { return in_ ? &in_->strides : nullptr; }
  [[nodiscard]] const Strides* out_strides() const {
    return has_store_ ? nullptr : &step_.destination.strides;
  }

  [[nodiscard]] Functions functions(bool load, bool store) const {
    Functions functions(fusion_);
    if (load) functions.add_load("Load", source_, flat_digits(fusion_.node(source_).shape));
    if (store) functions.add_store("Store", step_, flat_digits(fusion_.node(core_).shape));
    return functions;
  }

  [[nodiscard]] Functions all_functions(bool load, bool store) const {
    Functions all = functions(load, store);
    if (step_.way_there)
      all.add_middle("Middle", first_, fusion_.node(core_).operands[0],
                     flat_digits(fusion_.node(first_).shape));
    return all;
  }

  [[nodiscard]] pass::FusedFunctions hooks(bool load, bool store) const {
    return {.load = load,
            .middle = step_.way_there.has_value(),
            .store = store,
            .text = all_functions(load, store).text()};
  }

  std::optional<Choice> round_trip() {
    return choose_round_trip({.there = problem_of(*fusion_.graph, first_, in_strides()),
                              .back = problem_of(*fusion_.graph, core_, nullptr, out_strides())},
                             hooks(!in_, has_store_), target_, planner_);
  }

  std::optional<Choice> one_way() {
    const FftProblem problem = problem_of(*fusion_.graph, core_, in_strides(), out_strides());
    const std::optional<Choice> fused = choose_hooked(problem, hooks(!in_, has_store_), target_, planner_);
    std::optional<Choice> apart = planner_.choose(problem, target_);
    if (apart && has_store_) apart = beside_map(*apart, false);
    if (apart && !in_) apart = beside_map(*apart, true);
    return fused && (!apart || fused->seconds <= apart->seconds) ? fused : apart;
  }

  /// The load function into a buffer and then the transform, or the transform and then the store function.
  std::optional<Choice> beside_map(const Choice& transform, bool is_load) {
    const NodeId id = is_load ? source_ : core_;
    const Node& node = fusion_.node(id);
    Functions own = functions(is_load, !is_load);
    is_load ? own.add_plain_store("Store", id) : own.add_plain_load("Load", id);
    const double bytes = bytes_of(element_count(node.shape), node.type);
    const OwnWork map{.seconds = launch_seconds + memory_seconds(*target_.device, 2 * bytes),
                      .build = [own, &node, device = target_.device] {
                        Plan plan = plan_flat_map(own, node, *device);
                        plan.run = [inner = plan.run](Run run) {
                          std::vector<void*> arrays(run.arrays.begin(), run.arrays.end());
                          const auto graph_arrays = static_cast<const GraphBindings*>(run.bindings)->arrays;
                          arrays.insert(arrays.begin(), graph_arrays.begin(), graph_arrays.end());
                          run.arrays = arrays;
                          inner(run);
                        };
                        return plan;
                      }};
    Sequence sequence{.variant = is_load ? "before" : "after",
                      .buffer_bytes = static_cast<std::size_t>(bytes),
                      .steps = {{.work = transform, .from = Endpoint::input, .to = Endpoint::buffer},
                                {.work = transform, .from = Endpoint::buffer, .to = Endpoint::output}}};
    sequence.steps[is_load ? 0 : 1].work = map;
    return quickest(offer_sequence(sequence, target_, planner_).candidates, "map", {}, target_);
  }

  const Fusion& fusion_;
  const Step& step_;
  Target target_;
  FreePlanner planner_;
  NodeId core_;
  NodeId first_;   ///< The transform that comes first.
  NodeId source_;  ///< Its operand.
  std::optional<Placement> in_;
  bool has_store_;
};

}  // namespace

Plan plan_transform(const Fusion& fusion, const Step& step, const Context& context) {
  return TransformPlanner(fusion, step, context).plan();
}

bool can_turn(const Graph& graph, NodeId way_there, NodeId way_back, const Context& context) {
  const auto& there = std::get<Transform>(graph.nodes[way_there].action);
  const auto& back = std::get<Transform>(graph.nodes[way_back].action);
  const bool is_complex_trip = there.kind == FftKind::complex && back.kind == FftKind::complex;
  const bool is_real_trip = there.kind == FftKind::real_to_complex && back.kind == FftKind::complex_to_real;
  if ((!is_complex_trip && !is_real_trip) || there.axes != back.axes || there.is_inverse == back.is_inverse ||
      graph.nodes[graph.nodes[way_there].operands[0]].shape != graph.nodes[way_back].shape) {
    return false;
  }
  FreePlanner planner(context.solvers, context.effort);
  return choose_round_trip({.there = problem_of(graph, way_there), .back = problem_of(graph, way_back)},
                           {.load = true, .middle = true, .store = true}, context.target, planner)
      .has_value();
}

}  // namespace tilefly::graph
