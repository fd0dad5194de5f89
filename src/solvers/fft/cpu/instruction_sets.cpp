#include "solvers/fft/cpu/instruction_sets.hpp"

#include <algorithm>
#include <array>

#include "base/config.h"

namespace tilefly::cpu_fft {

std::span<const InstructionSet> instruction_sets() {
  static const auto sets = std::to_array<InstructionSet>({
      {.name = "baseline",
       .kernels = &baseline::kernel_set,
       .signal_steps = baseline::signal_steps,
       .available = true},
#ifdef TILEFLY_HAVE_AVX2
      {.name = "avx2",
       .kernels = &avx2::kernel_set,
       .signal_steps = avx2::signal_steps,
       .available = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
#ifdef TILEFLY_HAVE_AVX512
      {.name = "avx512",
       .kernels = &avx512::kernel_set,
       .signal_steps = avx512::signal_steps,
       .available = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                    __builtin_cpu_supports("avx512vl")},
#endif
  });
  return sets;
}

const InstructionSet& best_instruction_set() {
  const std::span<const InstructionSet> sets = instruction_sets();
  return *std::ranges::find_if(sets.rbegin(), sets.rend(), &InstructionSet::available);
}

}  // namespace tilefly::cpu_fft
