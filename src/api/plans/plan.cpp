#include "api/plans/plan.hpp"

#include <functional>
#include <optional>

#include "api/placement.hpp"
#include "api/plans/fixed_filter.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "solvers/host/transfer.hpp"

namespace tilefly::api {
namespace {

std::string place_text(const Target& target) {
  if (target.device == nullptr) return "the CPU";
  if (target.device->is_offline()) return format("an offline {}", target.device->properties().name);
  return format("GPU {} ({})", target.device->ordinal(), target.device->properties().name);
}

void set_root(tilefly_plan& plan, const Residence& residence, const Options& options,
              const RootMaker& make_root) {
  const Target& target = plan.target = residence.target;
  plan.may_fall_back = residence.reason == PlacementReason::gpu_is_faster;
  std::optional<gpu::DeviceScope> scope;
  if (target.device != nullptr) {
    scope.emplace(*target.device);
    plan.generation = target.device->generation();
  }
  const auto [root, basis, seconds] = make_root(target, options);
  plan.root = root;
  plan.seconds = seconds;
  plan.description = describe(*root);
  log_line("{}: on {}, because {}; by {}{}", root->problem, place_text(target), text_of(residence.reason),
           solver_names(*root), basis.empty() ? "" : format(" ({})", basis));
  if (target.place == Place::staged && residence.reason != PlacementReason::crossing_copy)
    plan.make_root = make_root;
}

std::vector<PlannedArray> planned_arrays(const Call& call, const Residence& residence) {
  const Roles roles = roles_of(call);
  const DType output_type = type_of(call.output);
  std::vector<PlannedArray> arrays;
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const tilefly_array& view = call.array(index);
    if (is_empty(view) || has_flag(view, TILEFLY_FIXED)) continue;
    const bool is_output = index == call.inputs.size();
    const bool is_table = has_flag(view, TILEFLY_POINTER_TABLE);
    Layout layout = is_table ? table_layout(call, index) : layout_of(call.stored_array(index));
    if (!call.operands.empty()) layout.storage = call.operands[index].storage;
    // A run may pass a scalar that planning omitted.
    if (roles[index].is_scalar) layout = {.type = is_half(output_type) ? DType::f32 : output_type};
    arrays.push_back({.role = roles[index],
                      .layout = layout,
                      .index = index,
                      .position = is_output ? 0 : index,
                      .is_output = is_output,
                      .on_device = residence.on_device.at(index),
                      .is_table = is_table,
                      .in_place = !is_output && call.in_place()});
  }
  return arrays;
}

Request request_for(const Problem& problem, const Target& target, const Options& options) {
  Request request{.problem = problem,
                  .target = target,
                  .effort = options.effort,
                  .solver = std::string(options.solver),
                  .may_compile = options.may_compile};
  if (options.variant != nullptr) request.variant = options.variant;
  if (options.script != nullptr) request.script = *options.script;
  return request;
}

Decision plan_problem(const Problem& problem, const Target& target, const Options& options) {
  const Request request = request_for(problem, target, options);
  Decision decision = decide(solver_table(), request);
  if (!request.script.empty()) decision.basis = "as recorded";
  if (!request.may_compile) decision.basis = "until compiling pays";
  return decision;
}

Decision plan_crossing_copy(const Problem& problem, bool is_upload, const Target& target) {
  Plan transfer = plan_transfer(std::get<CopyProblem>(problem),
                                is_upload ? Direction::to_device : Direction::to_host, target);
  transfer.solver = is_upload ? "upload" : "download";
  transfer.problem = to_text(problem);
  return {std::make_shared<const Plan>(std::move(transfer)), "the only way"};
}

}  // namespace

void complete_plan(tilefly_plan& plan, const Residence& residence, const Options& options,
                   const RootMaker& make_root) {
  plan.takes_ordinary_memory = residence.has_ordinary_memory;
  plan.ignores_default_stream = options.backend == Backend::cpu;
  try {
    set_root(plan, residence, options, make_root);
  } catch (const Error& error) {
    if (residence.target.place != Place::staged || !note_gpu_failure(error) || !plan.may_fall_back) throw;
    set_root(plan, on_cpu(options, PlacementReason::gpu_failed), options, make_root);
  }
}

Request request_for(const Call& call, const Options& options, const Residence& residence) {
  Problem problem = problem_of(call).value();
  if (auto* product = std::get_if<GemmProblem>(&problem)) {
    product->alpha.on_device = residence.on_device[alpha_index];
    product->beta.on_device = residence.on_device[beta_index];
  }
  return request_for(problem, residence.target, options);
}

std::unique_ptr<tilefly_plan> make_plan(const Call& call, const Options& options) {
  check_arrays(call);
  if (!problem_of(call)) return std::make_unique<tilefly_plan>();
  return make_plan(call, options, locate(call, options, expected_runs));
}

std::unique_ptr<tilefly_plan> make_plan(const Call& call, const Options& options,
                                        const Residence& residence) {
  const Problem problem = request_for(call, options, residence).problem;
  auto plan = std::make_unique<tilefly_plan>();
  plan->arrays = planned_arrays(call, residence);
  plan->address_count = call.array_count();
  check_new_arrays(plan->arrays, addresses_of(call));

  RootMaker make_root = std::bind_front(plan_problem, problem);
  if (residence.reason == PlacementReason::crossing_copy) {
    make_root = [&](const Target& target, const Options&) {
      return plan_crossing_copy(problem, plan->arrays.back().on_device, target);
    };
  } else if (const auto* convolution = std::get_if<ConvolutionProblem>(&problem)) {
    make_root = binding_filter(std::move(make_root), call, *convolution, residence.target, options);
  }
  complete_plan(*plan, residence, options, make_root);
  return plan;
}

std::size_t kept_bytes(const Plan& root, std::size_t node_bytes) {
  std::size_t bytes = node_bytes + root.table_bytes;
  for (const PlanPointer& child : root.children) bytes += kept_bytes(*child, node_bytes);
  return bytes;
}

std::array<void*, most_problem_arrays> addresses_of(const Call& call) {
  std::array<void*, most_problem_arrays> addresses{};
  for (std::size_t index = 0; index < call.array_count(); ++index) addresses[index] = call.array(index).data;
  return addresses;
}

}  // namespace tilefly::api

size_t tilefly_plan_workspace_bytes(const tilefly_plan* plan) {
  return plan != nullptr && plan->root && !plan->may_fall_back ? plan->root->workspace_bytes : 0;
}

const char* tilefly_plan_describe(const tilefly_plan* plan) {
  return plan != nullptr ? plan->description.c_str() : "";
}

void tilefly_plan_destroy(tilefly_plan* plan) { delete plan; }
