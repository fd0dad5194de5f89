#include "solvers/fft/cpu/table_transform.hpp"

#include "cpu/instruction_sets.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly {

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
