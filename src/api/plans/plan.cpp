#include "api/plans/plan.hpp"

#include <bit>

#include "api/operations/operations.hpp"
#include "api/placement.hpp"
#include "api/plans/overlap.hpp"
#include "api/solver_table.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "solvers/host/transfer.hpp"

namespace tilefly::api {
namespace {

/// How many of the last axes of a product's array belong to one matrix or vector.
std::size_t matrix_axes(std::size_t slot, const Arguments& arguments) {
  const std::size_t rows = arguments.arrays[a_slot]->rank > 1 ? 1 : 0;
  const std::size_t columns = arguments.arrays[b_slot]->rank > 1 ? 1 : 0;
  if (slot == out_slot) return rows + columns;
  return 1 + (slot == a_slot ? rows : columns);
}

Operand operand_in(std::size_t slot, const Arguments& arguments, const Request& request) {
  Operand operand;
  if (is_scalar(arguments.routine, slot)) {
    operand.layout.type = scalar_type(std::get<GemmProblem>(request.problem));
  } else if (const tilefly_array* array = arguments.arrays[slot];
             array != nullptr && !is_empty(*array) && !has_flag(*array, TILEFLY_FIXED)) {
    operand.layout = layout_of(*array);
    operand.is_table = has_flag(*array, TILEFLY_POINTER_TABLE);
    if (operand.is_table) {
      operand.layout.type = sizeof(void*) == size_of(DType::f64) ? DType::f64 : DType::f32;
      operand.layout.dimensions.resize(shape_of(*array).size() - matrix_axes(slot, arguments));
    }
  } else {
    return operand;
  }
  operand.name = name_of(arguments.routine, slot);
  operand.extent = extent_of(operand.layout);
  return operand;
}

Decision decide_for(const tilefly_plan& plan) {
  const Request& request = plan.request;
  if (plan.routine != Routine::copy || request.target.place != Place::staged) {
    return decide(solver_table(), request);
  }
  const Direction direction = plan.operands[out_slot].on_device ? Direction::to_device : Direction::to_host;
  Plan transfer = plan_transfer(std::get<CopyProblem>(request.problem), direction, request.target);
  transfer.solver = direction == Direction::to_device ? "upload" : "download";
  transfer.problem = to_text(request.problem);
  return {.plan = std::make_shared<const Plan>(std::move(transfer)), .grounds = "the only way"};
}

void complete(tilefly_plan& plan, PlacementReason reason) {
  const Target& target = plan.request.target;
  std::optional<gpu::DeviceScope> scope;
  if (target.device != nullptr) {
    scope.emplace(*target.device);
    plan.generation = target.device->generation();
  }
  const Decision decision = decide_for(plan);
  plan.root = decision.plan;
  plan.description = describe(*plan.root);
  log_line("{}: on {}, because {}; by {} ({})", plan.root->problem, place_text(target), text_of(reason),
           solver_names(*plan.root), plan.request.script.empty() ? decision.grounds : "as recorded");
}

std::int64_t filter_shift_of(const tilefly_plan& plan) {
  if (plan.routine != Routine::correlate) return 0;
  const auto& problem = std::get<ConvolutionProblem>(plan.request.problem);
  std::int64_t elements = 0;
  for (const FilterAxis& axis : problem.axes) elements -= (axis.taps - 1) * axis.filter_stride;
  return in_bytes(elements, problem.filter_type);
}

void complete_with_filter(tilefly_plan& plan, PlacementReason reason, const tilefly_array& filter,
                          const Options& options) {
  const Target& target = plan.request.target;
  const Memory values = packed_copy(filter, target.place == Place::gpu ? target.device : nullptr, options);
  complete(plan, reason);
  plan.prepared_filter = prepare_filter(*plan.root, target, values.get() + plan.filter_shift);
  if (target.place == Place::staged) plan.filter_on_host = values;
}

}  // namespace

Request request_from(Problem problem, const Arguments& arguments, const Options& options,
                     const Residence& residence) {
  if (auto* product = std::get_if<GemmProblem>(&problem)) {
    product->alpha.on_device = residence.on_device[alpha_slot];
    product->beta.on_device = residence.on_device[beta_slot];
  }
  Request request{.problem = std::move(problem),
                  .target = residence.target,
                  .effort = options.effort,
                  .solver = std::string(options.solver)};
  if (arguments.variant != nullptr) request.variant = arguments.variant;
  if (arguments.script != nullptr) request.script = *arguments.script;
  return request;
}

std::string place_text(const Target& target) {
  if (target.device == nullptr) return "the CPU";
  if (target.device->is_offline()) return format("an offline {}", target.device->properties().name);
  return format("GPU {} ({})", target.device->ordinal(), target.device->properties().name);
}

Options planning_options(const tilefly_options* given) {
  const Options options = read_options(given);
  if (options.stream != nullptr) {
    fail(Status::invalid, "options.stream is set, but a plan has no stream; pass it to tilefly_run instead");
  }
  return options;
}

Options planning_options(const Arguments& arguments, const tilefly_options* given) {
  const Options options = planning_options(given);
  check_arrays(arguments);
  return options;
}

std::optional<Request> request_for(const Arguments& arguments, const tilefly_options* options) {
  const Options checked = planning_options(arguments, options);
  std::optional<Problem> problem = problem_of(arguments);
  if (!problem) return std::nullopt;
  return request_from(std::move(*problem), arguments, checked, locate(arguments, checked, expected_runs));
}

std::unique_ptr<tilefly_plan> make_plan(const Arguments& arguments, const tilefly_options* options) {
  return make_plan(arguments, planning_options(arguments, options));
}

std::unique_ptr<tilefly_plan> make_plan(const Arguments& arguments, const Options& options) {
  if (problem_of(arguments)) return make_plan(arguments, options, locate(arguments, options, expected_runs));
  auto plan = std::make_unique<tilefly_plan>();
  plan->description = "nothing: the output is empty\n";
  return plan;
}

std::unique_ptr<tilefly_plan> make_plan(const Arguments& arguments, const Options& options,
                                        const Residence& residence) {
  auto plan = std::make_unique<tilefly_plan>();
  plan->routine = arguments.routine;
  plan->request = request_from(problem_of(arguments).value(), arguments, options, residence);
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    plan->operands[slot] = operand_in(slot, arguments, plan->request);
    plan->operands[slot].on_device = residence.on_device[slot];
  }
  check_distinct(plan->operands[out_slot]);
  check_addresses(*plan, addresses_of(arguments));

  plan->filter_shift = filter_shift_of(*plan);
  plan->may_fall_back = residence.reason == PlacementReason::gpu_is_faster;
  plan->ignores_default_stream = options.backend == Backend::cpu;
  try {
    if (arguments.has_fixed_filter()) {
      complete_with_filter(*plan, residence.reason, *arguments.arrays[filter_slot], options);
    } else {
      complete(*plan, residence.reason);
    }
  } catch (const Error& error) {
    if (residence.target.place != Place::staged || !note_gpu_failure(error) || !plan->may_fall_back) throw;
    return make_plan(arguments, options, on_cpu(options, PlacementReason::gpu_failed));
  }
  return plan;
}

Addresses addresses_of(const Arguments& arguments) {
  Addresses addresses{};
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    if (arguments.arrays[slot] != nullptr) addresses[slot] = arguments.arrays[slot]->data;
  }
  return addresses;
}

void check_addresses(const tilefly_plan& plan, const Addresses& addresses) {
  const Operand& output = plan.operands[out_slot];
  for (std::size_t slot = 0; slot < slot_count; ++slot) {
    const Operand& operand = plan.operands[slot];
    if (operand.name == nullptr || addresses[slot] == nullptr) continue;
    check_alignment(operand.name, addresses[slot], operand.layout.type,
                    operand.is_table ? "pointer" : nullptr);
    // A scalar that is read before the work starts may be anywhere.
    const bool is_read_early = is_scalar(plan.routine, slot) && !operand.on_device;
    if (slot == out_slot || addresses[out_slot] == nullptr || is_read_early ||
        is_in_place(plan.request.problem)) {
      continue;
    }
    check_apart(operand, addresses[slot], output, addresses[out_slot]);
  }
}

void check_distinct(const Operand& output) {
  if (overlaps_itself(output.layout)) {
    fail(Status::invalid, "{} overlaps itself: its strides give two elements one address", output.name);
  }
}

void check_apart(const Operand& first, const void* first_address, const Operand& second,
                 const void* second_address) {
  const auto distance = static_cast<std::int64_t>(std::bit_cast<std::uintptr_t>(second_address) -
                                                  std::bit_cast<std::uintptr_t>(first_address));
  if (distance >= first.extent.end - second.extent.begin ||
      distance <= first.extent.begin - second.extent.end) {
    return;
  }
  if (overlap(first.layout, second.layout, distance)) {
    fail(Status::invalid, "{} overlaps {}; give it memory of its own", second.name, first.name);
  }
}

}  // namespace tilefly::api
