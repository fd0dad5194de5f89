#include "cli/harness/operand_baseline.hpp"

#include <array>
#include <limits>

#include "base/checked.hpp"
#include "base/format.hpp"
#include "gpu/source.hpp"

namespace tilefly::harness {
namespace {

/// Has a thread for the elements that it writes. Its sizes are constants, and it moves complex values whole.
constexpr std::string_view convert_kernel = R"(
struct alignas(sizeof(Part) * parts_of<Value>) Stored { Part parts[parts_of<Value>]; };
struct alignas(sizeof(Value)) Dense { Value value; };
struct Arguments { const void* from; void* to; };

TILEFLY_DEVICE_INLINE Index index_of(int slot) {
  return (static_cast<Index>(block_index()) * per_thread + slot) * threads + thread_index();
}

TILEFLY_DEVICE_INLINE void pad(const Stored* from, Dense* to) {
  constexpr OperandShape shape = array_shape;
  Stored values[per_thread] = {};
  TILEFLY_UNROLL
  for (int slot = 0; slot < per_thread; ++slot) {
    const StoredPlace place = find_stored(shape, index_of(slot));
    if (index_of(slot) < count && place.exists) values[slot] = from[place.offset];
  }
  TILEFLY_UNROLL
  for (int slot = 0; slot < per_thread; ++slot) {
    if (index_of(slot) < count) to[index_of(slot)] = {load_stored<Value>(shape.storage, values[slot].parts, 0)};
  }
}

TILEFLY_DEVICE_INLINE void crop(const Dense* from, Stored* to) {
  constexpr OperandShape shape = array_shape;
  Dense values[per_thread] = {};
  Int64 offsets[per_thread] = {};
  TILEFLY_UNROLL
  for (int slot = 0; slot < per_thread; ++slot) {
    Index rest = index_of(slot);
    Int64 dense_offset = 0;
    Int64 dense_stride = 1;
    TILEFLY_UNROLL
    for (int number = 0; number < shape.rank; ++number) {
      const OperandAxis axis = shape.axes[number];
      const auto places = static_cast<Index>(axis.head + axis.tail);
      const auto place = static_cast<Int64>(rest % places);
      rest /= places;
      offsets[slot] += place * axis.stride;
      dense_offset += (place < axis.head ? place : place + axis.length - axis.head - axis.tail) * dense_stride;
      dense_stride *= axis.length;
    }
    if (index_of(slot) < count) values[slot] = from[dense_offset];
  }
  TILEFLY_UNROLL
  for (int slot = 0; slot < per_thread; ++slot) {
    Stored stored{};
    store_stored(shape.storage, stored.parts, 0, values[slot].value);
    if (index_of(slot) < count) to[offsets[slot]] = stored;
  }
}

TILEFLY_KERNEL(convert_operand, Arguments, threads, 1) {
  if constexpr (is_load) {
    pad(static_cast<const Stored*>(arguments.from), static_cast<Dense*>(arguments.to));
  } else {
    crop(static_cast<const Dense*>(arguments.from), static_cast<Stored*>(arguments.to));
  }
}
)";

constexpr int threads = 256;

/// With this many dense bytes from each thread, enough loads are in flight to fill the memory bus.
constexpr std::int64_t bytes_per_thread = 64;

/// In the order of Storage.
constexpr std::array part_types{"RealOf<Value>", "Float16", "BFloat16", "signed char", "short"};

std::function<void(const void*, void*)> compile_step(const Call& call, std::size_t index) {
  const Operand& operand = call.operands[index];
  if (operand.is_plain()) return {};
  const bool is_load = index == 0;
  const tilefly_array& array = call.array(index);
  std::string axes;
  for (int axis = array.rank; axis-- > 0;) {
    const auto [head, tail] =
        operand.valid.empty() ? ValidRange{.head = array.shape[axis]} : operand.valid[axis];
    axes += format("{{{}, {}, {}, {}}}, ", array.shape[axis], array.stride[axis], head, tail);
  }
  const std::int64_t count = element_count(is_load ? array : call.stored_array(index));
  const std::int64_t per_thread = bytes_per_thread / element_bytes(array);
  const auto storage = static_cast<std::size_t>(operand.storage);
  const std::string source = format(
      "#include \"kernels/copy/operand_shape.cuh\"\nusing namespace tilefly::kernels;\n"
      "using Value = {};\nusing Part = {};\nusing Index = {};\nconstexpr bool is_load = {};\n"
      "constexpr int threads = {}, per_thread = {};\nconstexpr Index count = {};\n"
      "constexpr OperandShape array_shape{{Storage{{{}}}, {}, {{{}}}}};\n{}",
      gpu::device_type(type_of(array)), part_types.at(storage),
      count <= std::numeric_limits<std::int32_t>::max() ? "unsigned" : "Uint64", is_load, threads, per_thread,
      count, storage, array.rank, axes, convert_kernel);
  KernelLaunch launch;
  check(tilefly_private_compile(source.c_str(), "convert_operand", threads, &launch));
  return [launch, blocks = divide_up(count, threads * per_thread)](const void* from, void* to) {
    check(launch(blocks, {from, to}));
  };
}

}  // namespace

Case OperandBaseline::plain_case(const Case& problem) {
  Case plain = problem;
  for (std::size_t index = 0; index < problem.call().operands.size(); ++index) {
    if (problem.call().operands[index].is_plain()) continue;
    for (const char* const key : {"storage", "valid", "strides"})
      plain = plain.with(format("{}_{}", index == 0 ? "in" : "out", key), "");
  }
  return plain;
}

OperandBaseline::OperandBaseline(const Call& call)
    : load_(compile_step(call, 0)), store_(compile_step(call, 1)) {}

void OperandBaseline::run(const tilefly_plan& plan, const BenchArrays& arrays,
                          const BenchArrays& dense) const {
  if (load_) load_(arrays.address(0), dense.address(0));
  dense.run(plan, (load_ ? dense : arrays).address(0), (store_ ? dense : arrays).output());
  if (store_) store_(dense.output(), arrays.output());
}

}  // namespace tilefly::harness
