// Contiguous complex lines of 2^k values, on kernels that are in the library and so need no compiler.
#include <algorithm>
#include <array>
#include <utility>

#include "kernels/fft/built_in_shapes.cuh"
#include "solvers/fft/pass/launch.hpp"

namespace tilefly {
namespace {

struct Instance {
  std::string_view name;
  kernels::BuiltInPass pass;
};

#define TILEFLY_INSTANCE(Real, lines, threads, blocks, first, second, third) \
  Instance{"fft_" #Real "_" #first "_" #second "_" #third,                   \
           {2 * sizeof(Real), lines, threads, {first, second, third}}},
constexpr std::array instances{TILEFLY_BUILT_IN_PASSES(TILEFLY_INSTANCE)};

bool suits(const kernels::BuiltInPass& pass, const FftProblem& problem) {
  const std::int64_t length = std::int64_t{pass.radices[0]} * pass.radices[1] * pass.radices[2];
  const auto follows = [&](const Axis& loop) {
    return loop.in_stride == length && loop.out_stride == length;
  };
  return problem.kind == FftKind::complex && std::cmp_equal(size_of(input_type(problem)), pass.value_bytes) &&
         problem.axes == Axes{{.length = length, .in_stride = 1, .out_stride = 1}} &&
         std::ranges::all_of(problem.loops, follows);
}

pass::Design design_of(const kernels::BuiltInPass& built_in, pass::PassTask task) {
  const std::vector<std::int64_t> widths = pass::widths_for(task, built_in.lines);
  pass::Method method;
  std::ranges::copy_if(built_in.radices, std::back_inserter(method.radices),
                       [](int radix) { return radix > 1; });
  const pass::Tiling tiling{
      .task = std::make_shared<const pass::PassTask>(std::move(task)), .methods = {method}, .widths = widths};
  return {.passes = {std::make_shared<const pass::PassDesign>(
              pass::PassDesign{tiling, pass::workload_of(tiling)})},
          .threads = built_in.threads};
}

Plan build(const Instance& instance, const pass::Design& design, const FftProblem& problem,
           const gpu::Device& device) {
  pass::KernelConstants constants{.shape = built_in_shape(instance.pass),
                                  .tables = pass::Tables(problem.precision),
                                  .block = {.threads = design.threads},
                                  .ragged_lengths = {element_count(problem.loops)}};
  kernels::Pass& shape = constants.shape.passes[0];
  constants.tables.add(shape, *design.passes.front()->tiling.task);
  const int shared_bytes = shape.transforms[0].line_pitch * instance.pass.lines * instance.pass.value_bytes;
  constants.block.shared_bytes = static_cast<std::size_t>(shared_bytes);
  const gpu::Kernel kernel = gpu::built_in_kernel(device, "built_in_passes", instance.name, constants.block);
  return pass::launch_plan(design, constants, kernel, pass::factors_of(problem), device);
}

Offer offer(const FftProblem& problem, const Target& target, Planner& /*planner*/) {
  const auto* const instance =
      std::ranges::find_if(instances, [&](const Instance& one) { return suits(one.pass, problem); });
  const std::optional<pass::PassTask> task = pass::whole_task(problem);
  if (instance == instances.end() || !task) {
    return decline("it takes contiguous complex lines of a power of two, from 64 values to 64 KiB");
  }
  pass::Design design = design_of(instance->pass, *task);
  if (!evaluate(design, target.device->properties())) return decline("the GPU has too little shared memory");
  return offer_one({.variant = describe(design),
                    .seconds = design.seconds,
                    .build = [instance, design, problem, device = target.device] {
                      return build(*instance, design, problem, *device);
                    }});
}

}  // namespace

extern const Solver built_in_pass_solver = make_solver<FftProblem, offer>("built-in-pass", Place::gpu);

}  // namespace tilefly
