#include "gpu/switched_source.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"

namespace tilefly::gpu {
namespace {

/// These products split or scale subnormal values, so their error bounds fail if those are flushed to zero.
/// Some of their warps also trade registers, and would wait for ever for those that a cap had withheld.
/// build-aux/kernels.mk makes the same exception.
bool is_emulated_product(const Source& source) {
  return std::ranges::any_of(source.headers, [](const EmbeddedSource& header) {
    constexpr std::array starts{"split_", "residue_", "bf16x6", "dmma_hopper"};
    return std::ranges::any_of(starts, [&](std::string_view start) {
      return std::string_view(header.path).starts_with(format("kernels/gemm/{}", start));
    });
  });
}

void cap_registers(Source& source, int count) {
  constexpr std::string_view path = "kernels/common/register_cap.cuh";
  source.headers.push_back(*std::ranges::find(embedded_sources(), path, &EmbeddedSource::path));
  source.text.insert(0, format("#define TILEFLY_MAX_REGISTERS {}\n{}", count, include_line(path)));
}

}  // namespace

Source with_switches(Source source, const KernelSwitches& switches) {
  if (switches.debug) source.options.emplace_back("--device-debug");
  if (switches.line_info) source.options.emplace_back("--generate-line-info");
  if (is_emulated_product(source)) return source;
  if (switches.fast_math) source.options.emplace_back("--use_fast_math");
  if (switches.max_registers != 0) cap_registers(source, switches.max_registers);
  return source;
}

}  // namespace tilefly::gpu
