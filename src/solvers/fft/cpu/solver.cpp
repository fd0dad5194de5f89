// Every transform on the CPU.
#include "planner/solver.hpp"

#include "cpu/dispatch.hpp"
#include "machine/cpu_profile.hpp"
#include "solvers/fft/cpu/task.hpp"

namespace tilefly {
namespace {

/// The engine counts the cycles in which it issues instructions. With its stalls it takes this many times
/// more.
constexpr double stall_factor = 2.5;

Plan build(const cpu_fft::KernelSet& kernels, const FftProblem& problem, int threads) {
  const std::shared_ptr<cpu_fft::Task> task = cpu_fft::make_task(kernels, problem);
  const std::size_t table_bytes = task->make_tables();
  return {.run =
              [task, threads](const Run& run) {
                task->run(static_cast<const std::byte*>(run.input()), static_cast<std::byte*>(run.output()),
                          {.scratch = run.workspace, .threads = threads});
              },
          .workspace_bytes = static_cast<std::size_t>(task->scratch_bytes(threads)),
          .table_bytes = table_bytes};
}

Offer offer(const FftProblem& problem, const Target& target, Planner& /*planner*/) {
  if (problem.in_place && !cpu_fft::lines_stay_in_place(problem)) {
    return decline("in place, the two layouts must be the same, or be real rows padded to their spectra");
  }
  const cpu::InstructionSet& set = cpu::best_instruction_set();
  const cpu_fft::TaskPointer task = cpu_fft::make_task(cpu_fft::kernels_for(set), problem);
  const int threads = target.threads;
  return offer_one(
      {.variant = format("{}: {}", set.name, task->describe()),
       .seconds = machine::cpu::seconds_of_cycles(stall_factor * task->cycles()) /
                  cpu_fft::useful_threads(task->cycles(), threads),
       .workspace_bytes = static_cast<std::size_t>(task->scratch_bytes(threads)),
       .build = [&set, problem, threads] { return build(cpu_fft::kernels_for(set), problem, threads); }});
}

}  // namespace

const cpu_fft::KernelSet& cpu_fft::kernels_for(const cpu::InstructionSet& set) {
  return TILEFLY_DISPATCH(set, kernel_set);
}

extern const Solver cpu_fft_solver = make_solver<FftProblem, offer>("cpu-fft", Place::cpu);

}  // namespace tilefly
