#include "solvers/fft/cpu/table_transform.hpp"

#include <algorithm>

#include "cpu/instruction_sets.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly {

std::vector<std::complex<double>> bluestein_filter(std::int64_t inputs, std::int64_t outputs,
                                                   std::int64_t padded) {
  const auto chirp = make_chirp(std::max(inputs, outputs));
  std::vector<std::complex<double>> filter(padded);
  for (std::int64_t j = 1 - inputs; j < outputs; ++j)
    filter[(padded + j) % padded] = std::conj(chirp(std::abs(j)));
  return filter;
}

std::vector<std::complex<double>> rader_filter(std::int64_t prime) {
  const UnitRoots roots(prime);
  std::vector<std::complex<double>> filter;
  for (const std::int64_t power : generator_powers(prime)) filter.emplace_back(roots(power));
  std::reverse(filter.begin() + 1, filter.end());
  return filter;
}

void transform_table(std::vector<std::complex<double>>& values) {
  using namespace cpu_fft;
  if (values.empty()) return;
  const Width width = Width::single(kernels_for(cpu::best_instruction_set()).f64);
  const TransformPointer transform = choose_complex(width, std::ssize(values));
  transform->make_tables();
  std::vector<CacheLine> scratch(transform->scratch_bytes(1) / cache_line_bytes);
  const Lines line = width.buffer(reinterpret_cast<std::byte*>(values.data()));
  transform->run(line, line, {.scratch = reinterpret_cast<std::byte*>(scratch.data()), .threads = 1});
}

}  // namespace tilefly
