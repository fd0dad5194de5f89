#include "cli/harness/operand_baseline.hpp"

#include <algorithm>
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

struct Place { bool is_written; bool is_stored; Int64 stored; Int64 dense; };

template <int Number = 0>
TILEFLY_DEVICE_INLINE Place place_of(Index index, Place place, Int64 dense_stride = 1) {
  if constexpr (Number == shape.rank) {
    return place;
  } else {
    constexpr OperandAxis axis = shape.axes[Number];
    constexpr Int64 gap = axis.length - axis.head - axis.tail;
    constexpr auto written = static_cast<Index>(is_load ? axis.length : axis.length - gap);
    const auto along = static_cast<Int64>(index % written);
    const Int64 skipped = along < axis.head ? 0 : gap;
    if (is_load && gap > 0 && along >= axis.head && along < axis.head + gap) place.is_stored = false;
    place.stored += (is_load ? along - skipped : along) * axis.stride;
    place.dense += (is_load ? along : along + skipped) * dense_stride;
    return place_of<Number + 1>(index / written, place, dense_stride * axis.length);
  }
}

TILEFLY_KERNEL(convert_operand, Arguments, threads, 1) {
  constexpr Storage storage = shape.storage;
  Place places[per_thread];
  Dense dense[per_thread] = {};
  Stored stored[per_thread] = {};
  TILEFLY_UNROLL
  for (int slot = 0; slot < per_thread; ++slot) {
    const Index index = (static_cast<Index>(block_index()) * per_thread + slot) * threads + thread_index();
    const Place place = places[slot] = place_of(index, {index < count, index < count, 0, 0});
    if (!place.is_stored) continue;
    if (is_load) stored[slot] = static_cast<const Stored*>(arguments.from)[place.stored];
    if (!is_load) dense[slot] = static_cast<const Dense*>(arguments.from)[place.dense];
  }
  TILEFLY_UNROLL
  for (int slot = 0; slot < per_thread; ++slot) {
    if (!places[slot].is_written) continue;
    if (is_load) {
      static_cast<Dense*>(arguments.to)[places[slot].dense] = {load_stored<Value>(storage, stored[slot].parts, 0)};
    } else {
      store_stored(storage, stored[slot].parts, 0, dense[slot].value);
      static_cast<Stored*>(arguments.to)[places[slot].stored] = stored[slot];
    }
  }
}
)";

constexpr int threads = 256;

/// With this many dense bytes from each thread, enough loads are in flight to fill the memory bus.
constexpr std::int64_t bytes_per_thread = 64;

/// The offsets of more elements would take too many registers.
constexpr std::int64_t most_per_thread = 8;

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
  const std::int64_t per_thread = std::min(bytes_per_thread / element_bytes(array), most_per_thread);
  const auto storage = static_cast<std::size_t>(operand.storage);
  const std::string source = format(
      "#include \"kernels/copy/operand_shape.cuh\"\nusing namespace tilefly::kernels;\n"
      "using Value = {};\nusing Part = {};\nusing Index = {};\nconstexpr bool is_load = {};\n"
      "constexpr int threads = {}, per_thread = {};\nconstexpr Index count = {};\n"
      "constexpr OperandShape shape{{Storage{{{}}}, {}, {{{}}}}};\n{}",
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
