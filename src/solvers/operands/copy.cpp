#include "solvers/operands/copy.hpp"

#include <algorithm>
#include <bit>
#include <complex>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "gpu/kernel.hpp"
#include "gpu/source.hpp"
#include "kernels/graph/map_shape.cuh"
#include "solvers/gpu_cost.hpp"

namespace tilefly {
namespace {

using kernels::Complex;
using kernels::OperandCopy;

/// Fewer elements are copied before another thread has woken.
constexpr std::int64_t least_elements_per_thread = std::int64_t{1} << 14;

/// For the divisions that find a run of elements.
constexpr double cpu_run_cycles = 40;
/// For an element that is converted, mapped or gathered, which takes no vector instruction.
constexpr double cpu_element_cycles = 5;

/// Whether the CPU can move its runs as bytes.
bool has_byte_runs(const kernels::OperandShape& shape, const FusedFunction* function) {
  return function == nullptr && shape.storage == kernels::Storage::native && shape.axes[0].stride == 1;
}

/// How many elements from `index` on lie along the fastest axis, and either all exist or all do not.
std::int64_t run_length(const kernels::OperandShape& shape, std::int64_t index) {
  if (shape.rank == 0) return 1;
  const auto [length, stride, head, tail] = shape.axes[0];
  const std::int64_t place = index % length;
  if (place < head) return head - place;
  return (place < length - tail ? length - tail : length) - place;
}

double seconds_on_host(const DenseOperand& operand) {
  const auto count = static_cast<double>(operand.count);
  const auto bytes = static_cast<double>(operand.bytes());
  const double runs = count / static_cast<double>(std::max<std::int64_t>(operand.shape.axes[0].length, 1));
  const double elements = has_byte_runs(operand.shape, operand.function.get()) ? 0 : count;
  // A buffer that no cache holds goes to memory and back.
  const double spilled = operand.bytes() > cpu_cached_bytes ? 2 * bytes : 0;
  return machine::cpu::seconds_of_cycles(cpu_run_cycles * runs + cpu_element_cycles * elements) +
         bytes / machine::cpu::cache_bytes_per_second + spilled / machine::cpu::core_bytes_per_second;
}

OperandCopy for_run(OperandCopy copy, const Run& run) {
  copy.in = run.input();
  copy.out = run.output();
  return copy;
}

/// Widens `count` adjacent parts from `first` on. With its storage and its length known, the inner loop is
/// vectorised.
template <class Real, kernels::Storage Stored>
void widen_parts(const void* __restrict in, std::int64_t first, Real* __restrict out, std::int64_t count) {
  constexpr int lanes = 16;
  std::int64_t done = 0;
  for (; done + lanes <= count; done += lanes) {
    for (int lane = 0; lane < lanes; ++lane)
      out[done + lane] = kernels::load_part<Real>(Stored, in, first + done + lane);
  }
  for (; done < count; ++done) out[done] = kernels::load_part<Real>(Stored, in, first + done);
}

template <class Real>
auto widener_for(kernels::Storage storage) {
  using enum kernels::Storage;
  if (storage == f16 || storage == bf16)
    return storage == f16 ? widen_parts<Real, f16> : widen_parts<Real, bf16>;
  return storage == i8 ? widen_parts<Real, i8> : widen_parts<Real, i16>;
}

template <class Value>
void copy_on_host(const OperandCopy& copy, const FusedFunction* function, std::int64_t begin,
                  std::int64_t end) {
  using Real = kernels::RealOf<Value>;
  const auto map = [function](Value value, std::int64_t offset) -> Value {
    if (function == nullptr) return value;
    if constexpr (kernels::parts_of<Value> == 2) {
      const std::complex<double> result = function->on_host({value.re, value.im}, offset);
      return {static_cast<Real>(result.real()), static_cast<Real>(result.imag())};
    } else {
      return static_cast<Real>(function->on_host(value, offset).real());
    }
  };
  const auto* const in = static_cast<const Value*>(copy.in);
  auto* const out = static_cast<Value*>(copy.out);
  const std::int64_t stride = copy.shape.axes[0].stride;
  for (std::int64_t index = begin, count = 0; index < end; index += count) {
    count = std::min(run_length(copy.shape, index), end - index);
    const auto [exists, offset] = find_stored(copy.shape, index);
    if (!exists) {
      if (copy.is_load) std::fill_n(out + index, count, Value{});
    } else if (has_byte_runs(copy.shape, function)) {
      std::copy_n(in + (copy.is_load ? offset : index), count, out + (copy.is_load ? index : offset));
    } else if (copy.is_load && stride == 1 && function == nullptr) {
      constexpr int parts = kernels::parts_of<Value>;
      widener_for<Real>(copy.shape.storage)(copy.in, parts * offset,
                                            static_cast<Real*>(copy.out) + parts * index, parts * count);
    } else {
      for (std::int64_t step = 0; step < count; ++step)
        copy_operand_element<Value>(copy, index + step, {true, offset + step * stride}, map);
    }
  }
}

Plan plan_on_host(const OperandCopy& fixed, DType type, const FunctionPointer& function, int threads) {
  auto copy = is_double(type) ? copy_on_host<double> : copy_on_host<float>;
  if (is_complex(type)) copy = is_double(type) ? copy_on_host<Complex<double>> : copy_on_host<Complex<float>>;
  return {.run = [=](const Run& run) {
    parallel_for(threads, fixed.count, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      copy(for_run(fixed, run), function.get(), begin, end);
    });
  }};
}

Plan plan_built_in(const OperandCopy& fixed, DType type, const gpu::Device& device) {
  const gpu::Kernel kernel =
      gpu::built_in_kernel(device, "operand_copy", format("copy_operand_{}", name_of(type)),
                           {.threads = kernels::operand_copy_threads});
  return {.run = [=](const Run& run) {
    kernel.launch(divide_up(fixed.count, kernels::operand_copy_threads), for_run(fixed, run), run.stream);
  }};
}

Plan plan_compiled(const DenseOperand& operand, bool is_load, const gpu::Device& device) {
  const std::string name = "tilefly_operand_kernel";
  const int unrolled = map_unrolling(operand.count, operand.layout.type, device);
  const std::string text = format(
      "{}{}using {} = WorkspaceArray<{}, {}>;\n"
      "constexpr MapShape shape{{.lengths = {{0, 1, 1}}, .threads = {{map_threads, 1, 1}}, .unrolled = {}, "
      ".interleaved = true}};\n"
      "TILEFLY_KERNEL({}, MapArguments, map_threads, 1) {{ map<Load, Store, shape>(arguments); }}\n",
      function_preamble, operand.as_function(is_load)->code(), is_load ? "Store" : "Load",
      gpu::device_type(operand.layout.type), operand.index_type(), unrolled, name);
  const gpu::Kernel kernel =
      gpu::compiled_kernel(device, {.header = "kernels/graph/map.cuh", .text = text, .name = name},
                           {.threads = kernels::map_threads});
  return {.run = [kernel, count = operand.count, unrolled](const Run& run) {
    kernel.launch(divide_up(count, kernels::map_threads * unrolled),
                  kernels::MapArguments{count, bindings_of(run)}, run.stream);
  }};
}

}  // namespace

Candidate operand_copy(const DenseOperand& operand, bool is_load, const Target& target) {
  const OperandCopy fixed{
      .in = nullptr, .out = nullptr, .count = operand.count, .is_load = is_load, .shape = operand.shape};
  if (target.place != Place::gpu) {
    const auto threads = static_cast<int>(
        std::clamp<std::int64_t>(operand.count / least_elements_per_thread, 1, target.threads));
    return {.variant = {}, .seconds = seconds_on_host(operand) / threads, .build = [=] {
              return plan_on_host(fixed, operand.layout.type, operand.function, threads);
            }};
  }
  const gpu::Device* const device = target.device;
  const auto bytes = static_cast<double>(operand.bytes());
  return {.variant = {},
          .seconds = launch_seconds + memory_seconds(*device, 2 * bytes) +
                     function_seconds(operand.as_function(is_load), operand.count, bytes, *device),
          .build =
              [=] {
                return operand.function ? plan_compiled(operand, is_load, *device)
                                        : plan_built_in(fixed, operand.layout.type, *device);
              },
          .compiles = operand.function != nullptr};
}

int map_unrolling(std::int64_t count, DType type, const gpu::Device& device) {
  // With this much from each thread, a multiprocessor has enough loads in flight.
  constexpr std::size_t bytes_per_thread = 32;
  constexpr std::size_t most_unrolled = 8;
  const gpu::DeviceProperties& properties = device.properties();
  const auto per_thread =
      static_cast<std::size_t>(count / properties.multiprocessors / properties.threads_per_multiprocessor);
  const std::size_t most = std::min({bytes_per_thread / size_of(type), most_unrolled, per_thread});
  return static_cast<int>(std::bit_floor(std::max<std::size_t>(most, 1)));
}

}  // namespace tilefly
