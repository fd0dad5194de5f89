#include "cpu/instruction_sets.hpp"

#include <algorithm>
#include <array>

#include "base/config.h"

namespace tilefly::cpu {

std::span<const InstructionSet> instruction_sets() {
  static const auto sets = std::to_array<InstructionSet>({
      {.name = "baseline", .vector_bytes = 16, .available = true},
#ifdef TILEFLY_HAVE_AVX2
      {.name = "avx2",
       .vector_bytes = 32,
       .available = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")},
#endif
#ifdef TILEFLY_HAVE_AVX512
      {.name = "avx512",
       .vector_bytes = 64,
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

}  // namespace tilefly::cpu
