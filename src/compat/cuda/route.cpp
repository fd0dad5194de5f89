#include "compat/cuda/route.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>

#include "api/plans/cache.hpp"
#include "api/plans/overlap.hpp"
#include "api/solver_table.hpp"
#include "base/fork_safe.hpp"
#include "base/log.hpp"
#include "compat/cuda/allowance.hpp"
#include "compat/cuda/shapes.hpp"
#include "gpu/call.hpp"
#include "machine/cpu_profile.hpp"
#include "planner/wisdom.hpp"
#include "solvers/operands/dense.hpp"

namespace tilefly::compat::cuda {
namespace {

constexpr Refusal no_gain = "Tilefly expects no gain";

/// A smaller saving on the GPU may be lost on the host, where a plan of several launches takes longer to
/// queue than the vendor's call.
constexpr double least_saving_for_a_transform = 1e-6;
constexpr double least_saving_for_a_product = 3e-6;

/// Such a product borrows memory and makes several launches. A loop of shorter ones would wait for the host.
constexpr double seconds_to_queue_with_workspace = 25e-6;

/// What a route without a plan is charged. It is more than its size, so that the cache keeps some 30000.
constexpr std::size_t refusal_bytes = std::size_t{8} << 10;

constinit Allowance searching(0.3, machine::cpu::planning_seconds);
constinit Allowance compiling(6.5, machine::cpu::compiling_seconds);

/// A product of this many operations takes cuBLAS longer than a search does.
constexpr double operations_worth_a_search = 2e10;

/// The program's own call, as a candidate that builds nothing.
constexpr Solver vendor_solver{
    .name = "vendor",
    .place = Place::gpu,
    .takes = [](const Problem&) { return true; },
    .offer =
        [](const Problem&, const Target& target, Planner&) {
          if (target.rival_seconds == 0) return decline("it is not the program's call");
          return offer_one({.variant = "", .seconds = target.rival_seconds, .build = [] { return Plan{}; }});
        }};

/// Those would open the release that Tilefly was built for, which need not be the program's.
bool calls_vendor(std::string_view solver) { return solver == "cufft" || solver == "cublas"; }

/// The vendor is first, and so wins a tie.
Solvers solvers() {
  struct Table : std::vector<const Solver*> {
    Table() : vector{&vendor_solver} {
      std::ranges::copy_if(solver_table(), std::back_inserter(*this),
                           [](const Solver* solver) { return !calls_vendor(solver->name); });
    }
  };
  return immortal<Table>();
}

template <class Shape>
Request request_for(const Shape& shape, const gpu::Device& device) {
  return {.problem = problem_of(shape),
          .target = {.place = Place::gpu, .device = &device, .accuracy = default_accuracy()}};
}

Refusal check_output(const Problem& problem) {
  const Layout output = layouts_of(problem).back();
  const auto* const product = std::get_if<GemmProblem>(&problem);
  // The members of a table lie anywhere, and cuBLAS's arguments allow none that overlaps itself.
  return (product == nullptr || !product->c.is_table) && api::overlaps_itself(output)
             ? "its output overlaps itself"
             : nullptr;
}

/// Makes the vendor a candidate, unless it has won already.
Refusal admit_vendor(Request& request, std::optional<double> seconds, double least_saving) {
  const std::optional<Method> measured = recall(with_plain_operands(request.problem), request.target);
  if (measured && calls_vendor(measured->solver)) return "wisdom says that the vendor is faster";
  if (!seconds || *seconds <= least_saving) return no_gain;
  request.target.rival_seconds = *seconds - least_saving;
  return nullptr;
}

Route planned_route(const Request& request) {
  Decision decision = decide(solvers(), request);
  const Target& target = request.target;
  if (gpu::has_lacked_memory()) return Route{}.on_full_gpu(*target.device);
  if (decision.plan->solver == vendor_solver.name) return {.refusal = no_gain};
  auto plan = std::make_shared<tilefly_plan>();
  plan->address_count = std::holds_alternative<GemmProblem>(request.problem) ? most_problem_arrays : 2;
  api::complete_plan(*plan, {.target = target}, {},
                     [&](const Target&, const api::Options&) { return decision; });
  Route route{.plan = std::move(plan),
              .layouts = layouts_of(request.problem),
              .saving = std::max(target.rival_seconds - decision.seconds, 0.0)};
  return route.bytes() <= most_route_bytes ? route
                                           : Route{.refusal = "its tables would be too large to keep"};
}

/// Turns a failure into a refusal.
template <class Choose>
Route in_context(const gpu::Device& device, const Choose& choose) {
  const gpu::DeviceScope scope(device);
  try {
    return choose();
  } catch (const Error& error) {
    log_line("no plan, because {}", error.what());
    if (error.status() == Status::no_memory) return Route{}.on_full_gpu(device);
    return {.refusal = "Tilefly has no plan for it"};
  }
}

}  // namespace

bool Route::is_due(const gpu::Device& device) const {
  if (!shortage) return interim.has_expired();
  // Asking the driver takes longer than passing a call on.
  if (const unsigned calls = ++shortage->calls; calls > 8 && calls % 64 != 0) return false;
  const gpu::DeviceScope scope(device);
  return gpu::free_bytes() > shortage->free_bytes;
}

std::size_t Route::bytes() const {
  return plan ? api::kept_bytes(*plan->root, api::bytes_per_step) : refusal_bytes;
}

void Route::count_call() const {
  if (interim.payback) interim.payback->add(interim.saving);
  if (refusal == nullptr) Allowance::earn(saving);
}

Route Route::on_full_gpu(const gpu::Device& device) const {
  const gpu::DeviceScope scope(device);
  Route route = *this;
  route.refusal = lack_of_memory;
  route.shortage = std::make_shared<Shortage>(gpu::free_bytes());
  return route;
}

Route Route::with_room() const { return {.plan = plan, .layouts = layouts, .saving = saving}; }

Route choose_route(const TransformShape& shape, const gpu::Device& device, bool is_forced) {
  return in_context(device, [&]() -> Route {
    Request request = request_for(shape, device);
    if (const Refusal refusal = check_output(request.problem)) return {.refusal = refusal};
    if (is_forced) return planned_route(request);
    const std::optional<double> vendor = vendor_seconds(shape, request.target);
    if (const Refusal refusal = admit_vendor(request, vendor, least_saving_for_a_transform))
      return {.refusal = refusal};
    const std::shared_ptr<Payback> payback = Payback::of(request.problem, request.target);
    const std::optional<double> best =
        payback->is_reached() ? std::nullopt : seconds_if_compiled(solvers(), request);
    if (!best) return planned_route(request);
    return {.refusal = "its calls have not yet paid for compiling a kernel",
            .interim = {.payback = payback, .saving = *vendor - *best}};
  });
}

Route choose_route(const ProductShape& shape, const gpu::Device& device, bool is_forced) {
  return in_context(device, [&]() -> Route {
    if (!is_forced && operations_of(shape) < operations_worth_a_search && !searching.spend())
      return {.refusal = "the program has had too many shapes to plan another"};
    Request request = request_for(shape, device);
    request.target.negligible_seconds = api::least_saving_to_compile_a_product;
    if (const Refusal refusal = check_output(request.problem)) return {.refusal = refusal};
    if (is_forced) return planned_route(request);
    if (const Refusal refusal =
            admit_vendor(request, vendor_seconds(shape, request.target), least_saving_for_a_product))
      return {.refusal = refusal};
    const bool is_unhindered = limit_compiling(solvers(), request, compiling);
    Route route = planned_route(request);
    if (route.plan && route.plan->root->workspace_bytes > 0 &&
        request.target.rival_seconds < seconds_to_queue_with_workspace)
      route = {.refusal = no_gain};
    if (route.refusal == no_gain && !is_unhindered)
      route.refusal = "the program has had too many shapes to compile for another";
    return route;
  });
}

}  // namespace tilefly::compat::cuda
