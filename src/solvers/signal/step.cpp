#include "solvers/signal/step.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/checked.hpp"
#include "base/host_memory.hpp"
#include "base/threads.hpp"
#include "cpu/dispatch.hpp"
#include "gpu/memory.hpp"
#include "solvers/gpu_cost.hpp"

namespace tilefly::signal {
namespace {

/// A multiprocessor loads one value for every four that it could multiply, and the loop takes its share.
constexpr double gpu_sum_efficiency = 0.15;

/// On the CPU: to find a row, and to multiply in single precision.
constexpr double cpu_row_seconds = machine::cpu::seconds_of_cycles(45);
constexpr double cpu_operations_per_second = 9 * machine::cpu::clock_hertz;

template <class Real>
Table table_of(std::span<const double> values, const Target& target) {
  const std::vector<Real> rounded(values.begin(), values.end());
  const std::span<const std::byte> bytes = std::as_bytes(std::span(rounded));
  if (target.device != nullptr)
    return {.memory = gpu::upload_table(*target.device, bytes), .bytes = bytes.size()};
  HostMemory memory = allocate_host(bytes.size());
  std::memcpy(memory.get(), bytes.data(), bytes.size());
  return {.memory = std::move(memory), .bytes = bytes.size()};
}

}  // namespace

const SignalStep* steps_for(const cpu::InstructionSet& set) { return TILEFLY_DISPATCH(set, signal_steps); }

RowKernel::RowKernel(const std::string& name, const Target& target) : threads_(target.threads) {
  if (target.device != nullptr) {
    kernel_ = gpu::built_in_kernel(*target.device, "signal_steps", name, {.threads = threads});
    return;
  }
  for (cpu_step_ = steps_for(cpu::best_instruction_set()); cpu_step_->name != nullptr; ++cpu_step_) {
    if (cpu_step_->name == name) return;
  }
  fail(Status::internal, "there is no step {}", name);
}

void RowKernel::cut_into_pieces(Rows& rows) const {
  rows.pieces = divide_up(rows.length, kernel_ ? gpu_piece : signal_piece);
  rows.lane_bits = std::countr_zero(std::bit_ceil(std::min<std::uint64_t>(rows.length, warp_lanes)));
}

std::int64_t RowKernel::blocks_for(const Rows& rows) {
  return divide_up(rows.count * rows.pieces << rows.lane_bits, threads);
}

void RowKernel::run_on_cpu(const void* arguments, const Rows& rows) const {
  parallel_for(threads_, rows.count * rows.pieces, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    cpu_step_->run(arguments, begin, end);
  });
}

double step_seconds(const Load& load, const Target& target) {
  if (target.device == nullptr) {
    return static_cast<double>(load.rows) * cpu_row_seconds +
           load.bytes / machine::cpu::cache_bytes_per_second +
           load.operations * (is_double(load.type) ? 2 : 1) / cpu_operations_per_second;
  }
  const double arithmetic =
      2 * load.operations / (gpu_sum_efficiency * plain_peak(*target.device, load.type));
  return launch_seconds + std::max(memory_seconds(*target.device, load.bytes), arithmetic);
}

double strided_bytes(std::int64_t count, DType type, std::int64_t stride) {
  return static_cast<double>(count) *
         static_cast<double>(std::clamp<std::int64_t>(in_bytes(std::abs(stride), type), in_bytes(1, type),
                                                      gpu::sector_bytes));
}

Table make_table(std::span<const double> values, DType type, const Target& target) {
  return is_double(type) ? table_of<double>(values, target) : table_of<float>(values, target);
}

}  // namespace tilefly::signal
