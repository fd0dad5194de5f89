// Products whose c has a fused function or narrow storage, which each solver stores through an epilogue.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "api/solver_table.hpp"
#include "base/format.hpp"
#include "gemm/matrices.hpp"
#include "gemm/planning.hpp"
#include "gpu/precompiled_kernels.hpp"
#include "gpu/real_nvrtc.hpp"
#include "gpu/reference_gpus.hpp"
#include "kernels/graph/bindings.cuh"
#include "planner/planner.hpp"
#include "problem/fused_function.hpp"

namespace tilefly::test {
namespace {

using enum DType;

struct Instance {
  std::string solver;
  DType type;
  bool is_narrow = false;  ///< c holds 16-bit integers, and has no function.
};

std::ostream& operator<<(std::ostream& stream, const Instance& instance) {
  std::string solver = instance.solver;
  std::erase_if(solver, [](char letter) { return letter == ':' || letter == ' ' || letter == '-'; });
  return stream << solver << '_' << name_of(instance.type) << (instance.is_narrow ? "_narrow" : "");
}

/// It counts its calls for each output, and adds a bias.
FunctionPointer counting_store(DType type) {
  return share({.source = format(R"(struct Store {{
  using Value = {};
  using Index = int;
  template <bool Aligned = false, bool Streamed = false>
  TILEFLY_DEVICE_INLINE static void store(const Bindings& bindings, Value value, Index offset) {{
    atomic_add(array_at<unsigned, 0>(bindings) + offset, 1U);
    write<Aligned>(static_cast<Value*>(bindings.out) + offset,
                   value + read<Aligned>(array_at<const Value, 1>(bindings) + offset));
  }}
}};
)",
                                 gpu::device_type(type))});
}

GemmProblem fused_problem(const Instance& instance, const Trial& trial) {
  GemmProblem problem = problem_of(trial);
  problem.operands[2] = instance.is_narrow ? Operand{.storage = Storage::i16}
                                           : Operand{.function = counting_store(instance.type)};
  return problem;
}

/// Whole numbers by rows, with the parts of a complex one side by side.
std::vector<std::int32_t> numbers_of(const Entries& entries, DType type, std::int64_t rows,
                                     std::int64_t columns) {
  std::vector<std::int32_t> parts;
  for (std::int64_t index = 0; index < rows * columns; ++index) {
    const Number value = entries(index / columns, index % columns);
    parts.push_back(static_cast<std::int32_t>(value.real()));
    if (is_complex(type)) parts.push_back(static_cast<std::int32_t>(value.imag()));
  }
  return parts;
}

/// Every sum is a small integer, which every solver gets exactly.
class Epilogue : public OnGpu, public testing::WithParamInterface<Instance> {
 protected:
  void SetUp() override {
    if (const std::string reason = why_unavailable(GetParam().solver); !reason.empty())
      GTEST_SKIP() << reason;
    OnGpu::SetUp();
  }

  static Trial product(std::int64_t members, std::int64_t m, std::int64_t n, std::int64_t k) {
    return {.type = GetParam().type,
            .m = m,
            .n = n,
            .k = k,
            .a = {integers(1, 2)},
            .b = {integers(2, 2)},
            .c = {integers(3, 50)},
            .alpha = -1,
            .beta = 2,
            .batch = {members}};
  }

  /// `split` recomputes a sum whose row and column both have so large an integer: none in member 0, one in
  /// member 1, and in member 2 so many that it hands the tile over. For the one-hot row there, `residue` does
  /// too.
  static Trial strained(Trial trial) {
    const auto is_wide = [](std::int64_t member, std::int64_t line) {
      return member == 2 || (member == 1 && line == 5);
    };
    trial.a.entries = [=, m = trial.m, small = trial.a.entries](std::int64_t row,
                                                                std::int64_t depth) -> Number {
      if (depth == 0 && is_wide(row / m, row % m)) return 4096;
      return row == 2 * m ? 0 : small(row, depth);
    };
    trial.b.entries = [=, k = trial.k, small = trial.b.entries](std::int64_t depth,
                                                                std::int64_t column) -> Number {
      return depth % k == 1 && is_wide(depth / k, column) ? 4096 : small(depth, column);
    };
    return trial;
  }

  /// Returns the bytes of the plan's workspace.
  std::size_t expect_stored_once(const std::string& solver, const Trial& trial) {
    if (is_double(trial.type)) return expect_stored_once_in<double>(solver, trial);
    return expect_stored_once_in<float>(solver, trial);
  }

 private:
  template <class Real>
  void* uploaded(const std::vector<std::int32_t>& values) {
    const std::vector<Real> converted(values.begin(), values.end());
    void* const memory = buffers_.emplace_back(gpu::allocate(device(), values.size() * sizeof(Real))).get();
    gpu::copy_bytes(memory, converted.data(), values.size() * sizeof(Real), nullptr);
    gpu::synchronize(nullptr);
    return memory;
  }

  /// Adds alpha a b to `c`.
  static void add_product(const Trial& trial, const std::vector<std::int32_t>& a,
                          const std::vector<std::int32_t>& b, std::vector<std::int32_t>& c) {
    const std::int64_t parts = parts_of(trial.type);
    const std::int64_t width = trial.n * parts;
    for (std::int64_t entry = 0; entry < std::ssize(a) / parts; ++entry) {
      const std::int64_t row = entry / trial.k;
      const std::int32_t* const from = &b[(row / trial.m * trial.k + entry % trial.k) * width];
      std::int32_t* const to = &c[row * width];
      const std::int32_t re = a[entry * parts] * static_cast<std::int32_t>(trial.alpha.real());
      for (std::int64_t index = 0; index < width; ++index) to[index] += re * from[index];
      if (parts == 1) continue;
      const std::int32_t im = a[entry * parts + 1] * static_cast<std::int32_t>(trial.alpha.real());
      for (std::int64_t index = 0; index < width; index += 2) {
        to[index] -= im * from[index + 1];
        to[index + 1] += im * from[index];
      }
    }
  }

  template <class Real>
  std::size_t expect_stored_once_in(const std::string& solver, const Trial& trial) {
    SCOPED_TRACE(solver);
    const bool is_narrow = GetParam().is_narrow;
    Request request{.problem = fused_problem(GetParam(), trial),
                    .target = {.place = Place::gpu, .device = &device()},
                    .solver = solver};
    if (trial.max_device_bytes != 0) request.target.max_workspace_bytes = trial.max_device_bytes;
    const PlanPointer plan = decide(solver_table(), request).plan;

    const std::int64_t rows = trial.batch.front() * trial.m;
    const std::vector a = numbers_of(trial.a.entries, trial.type, rows, trial.k);
    const std::vector b = numbers_of(trial.b.entries, trial.type, trial.batch.front() * trial.k, trial.n);
    const std::vector old_c = numbers_of(trial.c.entries, trial.type, rows, trial.n);
    const std::vector bias = numbers_of(integers(4, is_narrow ? 0 : 100), trial.type, rows, trial.n);
    std::vector expected = bias;
    for (std::size_t index = 0; index < expected.size(); ++index)
      expected[index] += static_cast<std::int32_t>(trial.beta.real()) * old_c[index];
    add_product(trial, a, b, expected);

    const auto outputs = static_cast<std::size_t>(rows * trial.n);
    void* const calls = uploaded<unsigned>(std::vector<std::int32_t>(outputs));
    void* const c = is_narrow ? uploaded<std::int16_t>(old_c) : uploaded<Real>(old_c);
    kernels::Bindings bindings{};
    bindings.words[0] = reinterpret_cast<std::uintptr_t>(calls);
    bindings.words[1] = reinterpret_cast<std::uintptr_t>(uploaded<Real>(bias));
    const Memory workspace(plan->workspace_bytes + 1, TILEFLY_MEMORY_DEVICE);
    const std::complex<Real> alpha(trial.alpha);
    const std::complex<Real> beta(trial.beta);
    plan->run(tilefly::Run{.workspace = workspace.data(), .bindings = &bindings}.on(
        {&alpha, uploaded<Real>(a), uploaded<Real>(b), &beta, c}));

    if (is_narrow) {
      EXPECT_TRUE(std::ranges::equal(download<std::int16_t>(c, expected.size()), expected));
    } else {
      EXPECT_TRUE(download<unsigned>(calls, outputs) == std::vector<unsigned>(outputs, 1));
      EXPECT_TRUE(download<Real>(c, expected.size()) == std::vector<Real>(expected.begin(), expected.end()));
    }
    return plan->workspace_bytes;
  }

  std::vector<gpu::Buffer> buffers_;
};

TEST_P(Epilogue, StoresEachOutputOnceOnEveryPath) {
  const std::string& solver = GetParam().solver;
  const bool is_small = on_standin() || solver == "plain: dots";
  const std::int64_t k = std::max<std::int64_t>(least_depth(solver), 40);
  Trial trial = is_small ? product(3, 35, 20, k) : product(50, 270, 100, k);
  expect_stored_once(solver, strained(trial));
  trial.batch = {is_small && solver.starts_with("residue") ? 2 : trial.batch.front()};
  trial.beta = 0;
  expect_stored_once(solver, trial);
  trial.alpha = 0;
  trial.beta = 2;
  expect_stored_once(solver, trial);
}

class EpilogueAfterSplitK : public Epilogue {};

TEST_P(EpilogueAfterSplitK, TakesOnlyWholeSums) {
  const std::string& solver = GetParam().solver;
  if (solver == "dmma" && !device().properties().has_clusters) GTEST_SKIP() << "no clusters";
  const std::int64_t members = solver == "bf16x6" ? 1 : 3;  // It shares out k only for a lone product.
  const Trial trial = solver == "fitted" ? product(3, 6, 6, 40'000)
                                         : product(members, 12, 14, solver.starts_with("split") ? 600 : 1500);
  const GemmProblem problem = fused_problem(GetParam(), trial);
  expect_stored_once(with_partial_sums(solver, problem), strained(trial));
  if (solver.starts_with("split")) expect_stored_once(with_stream_k(solver, problem), strained(trial));
}

class EpilogueInParts : public Epilogue {};

// The limit has room for one tile of one member. `residue` cuts its rows into parts and its columns into
// strips.
TEST_P(EpilogueInParts, GetsTheOffsetsOfTheWholeArray) {
  const std::string& solver = GetParam().solver;
  const bool is_split = solver.starts_with("split");
  Trial trial = product(3, is_split ? 130 : 260, 130, least_depth(solver));
  trial.max_device_bytes = (is_split ? 270 : 1400 * parts_of(trial.type)) << 10;
  EXPECT_LE(expect_stored_once(solver, strained(trial)), trial.max_device_bytes);
}

/// Each is a kernel or two to compile, and these share what they can.
std::vector<Instance> few_instances() {
  return {{.solver = "plain: tiles", .type = f32}, {.solver = "plain: dots", .type = c128, .is_narrow = true},
          {.solver = "fitted", .type = f32},       {.solver = "split", .type = f32},
          {.solver = "split-mma", .type = f32},    {.solver = "residue", .type = f64},
          {.solver = "bf16x6", .type = f32},       {.solver = "dmma", .type = f64}};
}

std::vector<Instance> all_instances() {
  std::vector<Instance> instances;
  for (const char* solver : {"plain: tiles", "plain: dots", "fitted", "split", "split-mma", "residue",
                             "residue-mma", "bf16x6", "dmma"}) {
    for (const DType type : {f32, c64, f64, c128}) {
      if (!takes(solver, {.type = type, .k = 256})) continue;
      for (const bool is_narrow : {false, true})
        instances.push_back({.solver = solver, .type = type, .is_narrow = is_narrow});
    }
  }
  return instances;
}

auto of_solvers(std::vector<Instance> instances, const std::vector<std::string>& prefixes) {
  std::erase_if(instances, [&](const Instance& instance) {
    return std::ranges::none_of(
        prefixes, [&](const std::string& prefix) { return instance.solver.starts_with(prefix); });
  });
  return testing::ValuesIn(instances);
}

auto sharing_out_k(const std::vector<Instance>& instances) {
  return of_solvers(instances, {"fitted", "split", "bf16x6", "dmma"});
}
auto with_workspace(const std::vector<Instance>& instances) {
  return of_solvers(instances, {"split", "residue"});
}

INSTANTIATE_TEST_SUITE_P(Solver, Epilogue, testing::ValuesIn(few_instances()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Solver, EpilogueAfterSplitK, sharing_out_k(few_instances()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Solver, EpilogueInParts, with_workspace(few_instances()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Large, Epilogue, testing::ValuesIn(all_instances()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Large, EpilogueAfterSplitK, sharing_out_k(all_instances()),
                         testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(Large, EpilogueInParts, with_workspace(all_instances()),
                         testing::PrintToStringParamName());

/// The stand-in compiles kernels with the host's compiler, so NVRTC itself sees the templates here. Returns
/// their texts.
std::string expect_cubins(const std::vector<Instance>& instances, int architecture) {
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(architecture), &precompiled);
  for (const Instance& instance : instances) {
    const Trial trial{.type = instance.type, .m = 8, .n = 8, .k = 256, .batch = {1000}};
    decide(solver_table(), {.problem = fused_problem(instance, trial),
                            .target = {.place = Place::gpu, .device = &device},
                            .solver = instance.solver});
  }
  std::string texts;
  for (const auto& [key, order] : precompiled.orders) {
    if (order.text.find("FusedStore") == std::string::npos) continue;  // It is built in too.
    EXPECT_THAT(gpu::compile_order(order, architecture, false).cubin, testing::StartsWith("\177ELF"));
    texts += order.text;
  }
  return texts;
}

// bf16x6.cuh and dmma.cuh come as the plain ways of `split` and `residue`.
void expect_cubin_of_each_header() {
  const std::string texts = expect_cubins({{.solver = "plain: dots", .type = c128, .is_narrow = true},
                                           {.solver = "fitted", .type = f32},
                                           {.solver = "split", .type = f32},
                                           {.solver = "split-mma", .type = f32},
                                           {.solver = "residue", .type = f64}},
                                          90);
  for (const char* header : {"plain_product", "fitted_product", "pipeline_wgmma", "pipeline_mma",
                             "residue_rebuild", "bf16x6", "dmma"})
    EXPECT_THAT(texts, testing::HasSubstr(format("gemm/{}.cuh", header)));
}

TEST_F(RealNvrtc, CompilesEachProductHeaderWithAnEpilogue) {
  EXPECT_IN_NEW_PROCESS(expect_cubin_of_each_header);
}

using LargeRealNvrtc = RealNvrtc;

void expect_cubins_of_all(int architecture) {
  std::vector<Instance> instances = all_instances();
  std::erase_if(instances, [&](const Instance& instance) {
    const bool needs_hopper =
        instance.solver == "split" || instance.solver == "residue" || instance.solver == "bf16x6";
    return instance.is_narrow != (architecture != 90) || (needs_hopper && architecture != 90);
  });
  expect_cubins(instances, architecture);
}

TEST_F(LargeRealNvrtc, CompilesEveryProductWithAFunction) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins_of_all(90); });
}
TEST_F(LargeRealNvrtc, CompilesEveryProductWithNarrowStorageForAmpere) {
  EXPECT_IN_NEW_PROCESS([] { expect_cubins_of_all(80); });
}

}  // namespace
}  // namespace tilefly::test
