// The tensor-core pipeline as the run-time compiler instantiates it, with an epilogue and a format of the
// test's own.
#include <gmock/gmock.h>

#include <algorithm>
#include <complex>
#include <random>
#include <string>
#include <vector>

#include "base/format.hpp"
#include "gpu/compiler.hpp"
#include "gpu/real_nvrtc.hpp"
#include "kernels/gemm/elements.cuh"
#include "kernels/gemm/split_layout.cuh"

namespace tilefly::test {
namespace {

using kernels::Int64;
using kernels::panel_lines;

struct Instance {
  std::string instruction;
  std::string format;
  bool is_complex;
  bool stores_halves;

  [[nodiscard]] bool is_wgmma() const { return instruction == "Wgmma"; }
};

struct Arguments {
  kernels::SplitArguments split;
  const void* addends;
  void* calls;
};

constexpr const char* parts_of_the_test = R"(
#include "kernels/gemm/pipeline_mma.cuh"
#include "kernels/gemm/pipeline_wgmma.cuh"
using namespace tilefly::kernels;

struct Arguments {
  SplitArguments split;
  const void* addends;
  unsigned* calls;
};

template <class Value, class Element>
struct AddAndCount {
  using Output = Element;
  const Arguments& arguments;

  TILEFLY_DEVICE_INLINE Value operator()(Value result, OutputIndex at) const {
    const Product& product = arguments.split.product;
    const Int64 index = (at.member * product.b.lines + at.column) * product.a.lines + at.row;
    atomic_add(arguments.calls + index, 1);
    return result + static_cast<const Value*>(arguments.addends)[index];
  }
};

// One term that stays in the tensor cores, as a format of integers would have.
template <class Value>
struct HighHalves : SplitFormat<Value> {
  static constexpr bool promotes = false;

  template <class Mma>
  TILEFLY_DEVICE_INLINE static void for_each_term(Mma mma) { mma(high_plane, high_plane); }

  TILEFLY_DEVICE_INLINE static float combine(float, float others) { return others; }
};
)";

gpu::KernelInstance kernel_of(const Instance& instance) {
  const std::string value = instance.is_complex ? "Complex<float>" : "float";
  return {
      .header = "kernels/gemm/split_format.cuh",
      .text =
          parts_of_the_test +
          format("TILEFLY_KERNEL(fused, Arguments, {0}Block<SplitLayout>::threads, 1) {{\n"
                 "  run_pipeline<{1}<{2}>, {0}>(arguments.split, AddAndCount<{2}, {3}>{{arguments}});\n"
                 "}}\n",
                 instance.instruction, instance.format, value, instance.stores_halves ? "Float16" : value),
      .name = "fused"};
}

std::vector<Instance> instances() {
  return {{.instruction = "Wgmma", .format = "SplitFormat", .is_complex = false, .stores_halves = true},
          {.instruction = "MmaSync", .format = "SplitFormat", .is_complex = true, .stores_halves = false},
          {.instruction = "Wgmma", .format = "HighHalves", .is_complex = true, .stores_halves = false},
          {.instruction = "MmaSync", .format = "HighHalves", .is_complex = false, .stores_halves = false}};
}

/// A batch of small integers, whose products are exact. Each array is dense, with its lines fastest.
struct Integers {
  static constexpr Int64 members = 3;
  static constexpr Int64 depth = 128;

  /// A tile of which one warpgroup's half is whole.
  explicit Integers(Int64 value_parts) : parts(value_parts), rows(70 / parts), columns(panel_lines / parts) {
    std::mt19937 random(1);
    const auto draw = [&](Int64 count) {
      std::vector<float> values(members * count * parts);
      for (float& value : values) value = static_cast<float>(random() % 7) - 3;
      return values;
    };
    a = draw(rows * depth);
    b = draw(columns * depth);
    addends = draw(rows * columns);
    // The guard recomputes a sum whose row and column both have so large an integer: none in member 0, one in
    // member 1, and so many in member 2 that it takes plain tiles.
    const auto widen = [&](std::vector<float>& operand, Int64 lines, Int64 at_depth) {
      operand[((depth + at_depth) * lines + 5) * parts] = 4096;
      for (Int64 line = 0; line < lines; ++line)
        operand[((2 * depth + at_depth) * lines + line) * parts] = 4096;
    };
    widen(a, rows, 0);
    widen(b, columns, 1);
  }

  [[nodiscard]] std::vector<float> results() const {
    const auto at = [&](const std::vector<float>& values, Int64 index) {
      return std::complex<float>(values[index * parts], parts == 2 ? values[index * parts + 1] : 0);
    };
    std::vector<float> all;
    for (Int64 output = 0; output < members * rows * columns; ++output) {
      const Int64 first = output / (rows * columns) * depth;
      std::complex<float> sum = at(addends, output);
      for (Int64 term = first; term < first + depth; ++term) {
        sum += at(a, term * rows + output % rows) * at(b, term * columns + output / rows % columns);
      }
      all.push_back(sum.real());
      if (parts == 2) all.push_back(sum.imag());
    }
    return all;
  }

  Int64 parts;
  Int64 rows;
  Int64 columns;
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> addends;
};

class Pipeline : public OnGpu, public testing::WithParamInterface<Instance> {
 protected:
  void* zeros(std::size_t bytes) {
    void* const memory = buffers_.emplace_back(gpu::allocate(device(), bytes)).get();
    gpu::fill_bytes(memory, 0, bytes, nullptr);
    return memory;
  }

  void* uploaded(const std::vector<float>& values) {
    void* const memory = zeros(values.size() * sizeof(float));
    gpu::copy_bytes(memory, values.data(), values.size() * sizeof(float), nullptr);
    return memory;
  }

  kernels::SplitArguments arguments_for(const Integers& data, std::size_t output_bytes) {
    constexpr int steps = Integers::depth / kernels::step_depth;
    const auto operand = [&](const std::vector<float>& values, Int64 lines) -> kernels::Operand {
      return {.data = uploaded(values),
              .lines = lines,
              .line_stride = 1,
              .depth_stride = lines,
              .conjugate = false};
    };
    const auto packed = [&]() -> kernels::PackedOperand {
      return {
          .panels = static_cast<char*>(zeros(Integers::members * steps * kernels::SplitPanel::step_bytes)),
          .records = static_cast<int*>(zeros(Integers::members * panel_lines * sizeof(int))),
          .panel_count = 1,
          .members = Integers::members};
    };
    return {.product = {.a = operand(data.a, data.rows),
                        .b = operand(data.b, data.columns),
                        .depth = Integers::depth,
                        .c = zeros(output_bytes),
                        .c_row_stride = 1,
                        .c_column_stride = data.rows,
                        .alpha = {.value = {1, 0}, .address = nullptr, .conjugate = false},
                        .beta = {},
                        .tables = {}},
            .batch = {.length = Integers::members,
                      .a_stride = data.rows * Integers::depth,
                      .b_stride = data.columns * Integers::depth,
                      .c_stride = data.rows * data.columns},
            .a = packed(),
            .b = packed(),
            .steps = steps,
            .pack_cluster_blocks = 1,
            .last_depth = Integers::depth};
  }

 private:
  std::vector<gpu::Buffer> buffers_;
};

template <template <class> class Block>
constexpr gpu::BlockShape shape_of{.threads = Block<kernels::SplitLayout>::threads,
                                   .shared_bytes = Block<kernels::SplitLayout>::shared_bytes};

TEST_P(Pipeline, EachOutputPassesThroughTheEpilogueOnce) {
  const Instance& instance = GetParam();
  const int architecture = device().properties().architecture;
  if (instance.is_wgmma() ? architecture != 90 : architecture < 80)
    GTEST_SKIP() << "it lacks the instruction";
  const Integers data(instance.is_complex ? 2 : 1);
  const std::vector<float> expected = data.results();
  const std::size_t outputs = expected.size() / data.parts;
  const Arguments arguments{
      .split = arguments_for(
          data, expected.size() * (instance.stores_halves ? sizeof(kernels::Float16) : sizeof(float))),
      .addends = uploaded(data.addends),
      .calls = zeros(outputs * sizeof(unsigned))};

  gpu::built_in_kernel(device(), "split_mma_product",
                       instance.is_complex ? "split_pack_short_c64" : "split_pack_short_f32",
                       {.threads = kernels::pack_threads, .shared_bytes = kernels::pack_shared_bytes})
      .launch(2 * Integers::members * panel_lines / kernels::pack_lines, arguments.split, nullptr);
  const gpu::Kernel fused = gpu::compiled_kernel(
      device(), kernel_of(instance),
      instance.is_wgmma() ? shape_of<kernels::WgmmaBlock> : shape_of<kernels::MmaSyncBlock>);
  fused.launch(2, arguments, nullptr);

  EXPECT_TRUE(download<unsigned>(arguments.calls, outputs) == std::vector<unsigned>(outputs, 1));
  if (instance.stores_halves) {
    std::vector<unsigned short> halves;
    for (const float value : expected) {
      kernels::Float16 half{};
      kernels::narrow(value, half);
      halves.push_back(half.bits);
    }
    EXPECT_EQ(download<unsigned short>(arguments.split.product.c, halves.size()), halves);
  } else {
    EXPECT_EQ(download<float>(arguments.split.product.c, expected.size()), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(, Pipeline, testing::ValuesIn(instances()),
                         [](const auto& test) { return test.param.instruction + test.param.format; });

/// The stand-in compiles kernels with the host's compiler, so NVRTC itself sees the templates here.
void expect_cubin(const Instance& instance) {
  const gpu::KernelInstance kernel = kernel_of(instance);
  const gpu::Source source =
      gpu::make_source(gpu::include_line(kernel.header) + kernel.text, instance.is_wgmma() ? 90 : 80);
  EXPECT_THAT(gpu::machine_code(source), testing::StartsWith("\177ELF"));
}

TEST_F(RealNvrtc, InstantiatesThePipeline) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubin(instances().front()); });
}

using LargeRealNvrtc = RealNvrtc;

TEST_F(LargeRealNvrtc, InstantiatesThePipelineOnEachInstructionAndFormat) {
  EXPECT_IN_NEW_PROCESS([] { std::ranges::for_each(instances(), expect_cubin); });
}

}  // namespace
}  // namespace tilefly::test
