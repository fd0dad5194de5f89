// Offsets and lengths that do not fit in 32 bits.
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "cpu_fft/engine.hpp"
#include "solvers/fft/cpu/task.hpp"

namespace tilefly::cpu_fft {
namespace {

using Value = std::complex<float>;
constexpr std::int64_t value_bytes = sizeof(Value);

/// Zeros that take memory only where they are touched. Null if the system refuses.
std::shared_ptr<std::byte> lazy_zeros(std::int64_t bytes) {
  void* const data =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) return nullptr;
  return {static_cast<std::byte*>(data), [bytes](std::byte* mapped) { munmap(mapped, bytes); }};
}

/// Transforms an impulse at the last index of each line, in place, and checks every `sampling`th output.
void expect_roots(const Axis& axis, const Axis& loop, std::int64_t sampling, int threads) {
  const TaskPointer task = make_task(kernels_for(cpu::best_instruction_set()),
                                     canonical({.axes = {axis}, .loops = {loop}, .in_place = true}));
  const auto offset = [&](std::int64_t line, std::int64_t index) {
    return line * loop.in_stride + index * axis.in_stride;
  };
  const auto array = lazy_zeros((offset(loop.length - 1, axis.length - 1) + 1) * value_bytes);
  const auto scratch = lazy_zeros(task->scratch_bytes(threads));
  if (!array || !scratch) GTEST_SKIP() << "the system refuses the address space";
  auto* const values = reinterpret_cast<Value*>(array.get());
  for (std::int64_t line = 0; line < loop.length; ++line) values[offset(line, axis.length - 1)] = 1;
  task->make_tables();
  task->run(array.get(), array.get(), {.scratch = scratch.get(), .threads = threads});
  for (std::int64_t line = 0; line < loop.length; ++line) {
    for (std::int64_t index = axis.length - 1; index >= 0; index -= sampling) {
      ASSERT_LT(std::abs(values[offset(line, index)] - Value(impulse_spectrum(index, axis.length))), 2e-6)
          << "line " << line << ", index " << index << ", by " << task->describe();
    }
  }
}

Axis in_place(std::int64_t length, std::int64_t stride) {
  return {.length = length, .in_stride = stride, .out_stride = stride};
}

TEST(FarIndices, StridesReachPastThem) {
  constexpr std::int64_t far = (std::int64_t{1} << 28) + 1;
  expect_roots(in_place(20, far), in_place(17, 1), 1, 1);
  expect_roots(in_place(20, 1), in_place(17, far), 1, 1);
  expect_roots(in_place(512, 1), in_place(17, far), 1, 1);
}

TEST(LargeFarIndices, OneLineReachesPastThem) {
  constexpr std::int64_t length = (std::int64_t{1} << 26) * 33;
  // The line and its workspace, with as much again to spare.
  constexpr std::int64_t needed_bytes = 4 * length * value_bytes;
  if (sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) < needed_bytes) {
    GTEST_SKIP() << "needs " << (needed_bytes >> 30) << " GiB of memory";
  }
  const int threads = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  expect_roots(in_place(length, 1), {}, 100003, threads);
}

}  // namespace
}  // namespace tilefly::cpu_fft
