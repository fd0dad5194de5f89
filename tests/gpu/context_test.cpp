// Contexts that the program makes and destroys itself.
#include <thread>

#include "gpu/call.hpp"
#include "gpu/caller.hpp"
#include "gpu/context.hpp"
#include "gpu/program.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

constexpr double tolerance = 1e-4;

using OwnContexts = EachWay;

bool primary_context_exists() {
  unsigned flags = 0;
  int active = 0;
  CALL_DRIVER(cuDevicePrimaryCtxGetState, 0, &flags, &active);
  return active != 0;
}

/// The input arrives late, so only work on that very stream finds it.
float result_in_order(const Way::Runner& runner, float* in, float* out, void* stream) {
  delay(stream);
  queue_copy(in, in + Way::value_count, Way::value_count, stream);
  EXPECT_OK(runner(in, out, stream));
  return read_floats(out, 1, stream)[0];
}

/// Zeros, and after them the ones that result_in_order puts in their place.
float* late_input() {
  std::vector<float> values(Way::value_count);
  values.resize(2 * Way::value_count, 1);
  return device_floats(values);
}

// Each context may have the address of the one before, and the plans kept for that one are dropped meanwhile.
TEST_P(OwnContexts, OrderTheWorkOneAfterAnother) {
  EXPECT_IN_NEW_PROCESS([] {
    Way::Runner runner;
    for (int round = 0; round < 3; ++round) {
      const OwnContext context;
      float* const in = late_input();
      float* const out = device_floats(all(0));
      runner = GetParam().prepare(in, out);
      EXPECT_OK(runner(in, out, nullptr));
      EXPECT_NEAR(result_in_order(runner, in, out, nullptr), expected(), tolerance);
    }
    runner = nullptr;
    tilefly_forget_wisdom();
    gpu::forget_loaded_kernels();
    EXPECT_FALSE(primary_context_exists());
  });
}

TEST_P(OwnContexts, AreFoundThroughTheirStreams) {
  const OwnContext context;
  const auto stream = independent_stream();
  float* const in = late_input();
  float* const out = device_floats(all(0));
  const Way::Runner runner = GetParam().prepare(in, out);
  delay(stream.get());
  queue_copy(in, in + Way::value_count, Way::value_count, stream.get());
  std::thread([&] {
    EXPECT_OK(runner(in, out, stream.get()));
    const ProgramStream in_the_primary_context;
    EXPECT_OK(runner(in, out, stream.get()));
  }).join();
  EXPECT_NEAR(first_of(out, stream.get()), expected(), tolerance);
}

TEST_P(OwnContexts, AreNotOrderedWithAnothersPlan) {
  const ProgramStream in_the_primary_context;
  const Floats elsewhere(std::vector<float>(2 * Way::value_count), TILEFLY_MEMORY_DEVICE);
  const Way::Runner runner = GetParam().prepare(elsewhere.data(), elsewhere.data() + Way::value_count);
  EXPECT_OK(runner(elsewhere.data(), elsewhere.data() + Way::value_count, nullptr));
  const OwnContext context;
  const auto stream = independent_stream();
  float* const out = device_floats(all(0));
  for (void* const given : std::array<void*, 2>{nullptr, stream.get()}) {
    if (GetParam().has_plan) {
      EXPECT_TRUE(refused(runner(late_input(), out, given), "another CUDA context"));
    } else {
      EXPECT_NEAR(result_in_order(runner, late_input(), out, given), expected(), tolerance);
    }
  }
}

TEST_P(OwnContexts, TakeTheirPlansWithThem) {
  Way::Runner runner;
  {
    const OwnContext context;
    runner = GetParam().prepare(device_floats(all(1)), device_floats(all(0)));
  }
  const auto expect_no_old_plan = [&] {
    const Floats in(all(1), TILEFLY_MEMORY_DEVICE);
    const Floats out(all(0), TILEFLY_MEMORY_DEVICE);
    const tilefly_status status = runner(in.data(), out.data(), nullptr);
    EXPECT_TRUE(GetParam().has_plan ? refused(status, "context destroyed") : refused(status, "", TILEFLY_OK));
  };
  expect_no_old_plan();
  const OwnContext next;
  expect_no_old_plan();
}

INSTANTIATE_TEST_SUITE_P(, OwnContexts, testing::ValuesIn(all_ways()));

TEST(OwnContext, OrdersAPlanOnHostArraysFromAnother) {
  SKIP_WITHOUT_GPU();
  std::vector<float> out(Way::value_count);
  const auto view = [](const float* data) { return tilefly_vector(data, TILEFLY_C64, Way::value_count / 2); };
  const OwnedPlan plan =
      plan_of(view(std::vector(out).data()), view(out.data()), TILEFLY_LAST_AXIS, on_gpu());
  const OwnContext context;
  float* const in = pinned_floats(out);
  const float* const ones = late_input() + Way::value_count;
  delay(nullptr);
  queue_copy(in, ones, Way::value_count, nullptr);
  EXPECT_OK(run(plan, in, out.data()));
  EXPECT_EQ(out[0], 64);
}

TEST(OwnContext, IsWhereTileflyWaitWaitsAndMemoryIsFreed) {
  SKIP_WITHOUT_GPU();
  const OwnContext context;
  float* const result = pinned_floats({0});
  const Floats value({5}, TILEFLY_MEMORY_DEVICE);
  delay(nullptr);
  queue_copy(result, value.data(), 1, nullptr);
  EXPECT_OK(tilefly_wait(nullptr));
  EXPECT_EQ(*result, 5);

  void* memory = nullptr;
  EXPECT_OK(tilefly_malloc(&memory, 1 << 22, TILEFLY_MEMORY_DEVICE, nullptr));
  std::thread(tilefly_free, memory).join();
  const gpu::ArraysOnStream not_captured(nullptr);
  EXPECT_EQ(gpu::device_of(memory), std::nullopt);
}

// Another thread may be destroying it.
TEST(OwnContext, IsNotEnteredByACallThatWorksElsewhere) {
  SKIP_WITHOUT_GPU();
  const gpu::Device& primary = gpu::open_device(0);
  const OwnContext context;
  const gpu::Device& device = gpu::current_device();
  for (const bool is_on_cpu : {false, true}) {
    bool is_released = false;
    std::shared_ptr<void> evicted = gpu::own(device, nullptr, [&](void*) { is_released = true; });
    {
      gpu::CallState on_cpu;
      const gpu::DeviceScope scope(is_on_cpu ? device : primary);
      const gpu::JoinedCall call(is_on_cpu ? &on_cpu : gpu::current_call());
      evicted.reset();
    }
    EXPECT_FALSE(is_released);
    const gpu::OwnedStream next = gpu::create_stream(device);
    EXPECT_TRUE(is_released);
  }
}

void use_cached_plans(const char* transform_solver, const char* product_solver) {
  const float* const ones = late_input() + Way::value_count;
  float* const out = late_input();
  tilefly_options options{};
  options.solver = transform_solver;
  EXPECT_OK(fft(tilefly_vector(ones, TILEFLY_C64, 64), tilefly_vector(out, TILEFLY_C64, 64),
                TILEFLY_LAST_AXIS, options));
  EXPECT_EQ(read_floats(out, 1)[0], 64);
  options.solver = product_solver;
  const tilefly_array factor = tilefly_matrix(ones, TILEFLY_F32, 8, 8);
  const tilefly_array product = tilefly_matrix(out, TILEFLY_F32, 8, 8);
  EXPECT_OK(tilefly_matmul(&factor, &factor, &product, &options));
  EXPECT_EQ(read_floats(out, 1)[0], 8);
}

TEST(OwnContext, HasItsOwnCufftAndCublas) {
  if (test_gpu() != TestGpu::real) GTEST_SKIP() << "cuFFT and cuBLAS need a real GPU";
  for (int round = 0; round < 3; ++round) {
    const OwnContext context;
    use_cached_plans("cufft", "cublas");
  }
  tilefly_forget_wisdom();
}

#if CUDA_VERSION >= 12040
/// It is destroyed on return.
void in_green_context(const std::function<void()>& work) {
  CUdevResource all{};
  CUdevResource part{};
  unsigned part_count = 1;
  CUdevResourceDesc description = nullptr;
  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  CALL_DRIVER(cuDeviceGetDevResource, 0, &all, CU_DEV_RESOURCE_TYPE_SM);
  CALL_DRIVER(cuDevSmResourceSplitByCount, &part, &part_count, &all, nullptr, 0, 16);
  CALL_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1);
  CALL_DRIVER(cuGreenCtxCreate, &green, description, 0, CU_GREEN_CTX_DEFAULT_STREAM);
  CALL_DRIVER(cuCtxFromGreenCtx, &context, green);
  CALL_DRIVER(cuCtxPushCurrent, context);
  work();
  CALL_DRIVER(cuCtxPopCurrent, &context);
  CALL_DRIVER(cuGreenCtxDestroy, green);
}

TEST(GreenContext, LeavesNoMemoryInThePrimaryOne) {
  SKIP_WITHOUT_GPU();
  const ProgramStream in_the_primary_context;
  gpu::Buffer table;
  in_green_context([&] { table = gpu::allocate(gpu::current_device(), 1 << 22); });
  const void* const address = table.get();
  const gpu::ArraysOnStream not_captured(nullptr);
  EXPECT_EQ(gpu::device_of(address), 0);
  table.reset();
  EXPECT_EQ(gpu::device_of(address), std::nullopt);
}

TEST(GreenContext, MayEndBeforeItsCachedPlans) {
  SKIP_WITHOUT_GPU();
  const ProgramStream in_the_primary_context;
  for (int round = 0; round < 3; ++round) {
    in_green_context([] { use_cached_plans(nullptr, nullptr); });
    if (test_gpu() == TestGpu::real) in_green_context([] { use_cached_plans("cufft", "cublas"); });
  }
  tilefly_forget_wisdom();
  gpu::forget_loaded_kernels();
  use_cached_plans(nullptr, nullptr);
}
#endif

TEST(PrimaryContext, NamesItsGpuEvenAfterAReset) {
  if (!on_standin()) GTEST_SKIP() << "it needs two GPUs";
  const ScopedVariable devices("TILEFLY_STANDIN_DEVICES", "90,80");
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream on_the_second(1);
    reset_device(1);
    const Floats value({1}, TILEFLY_MEMORY_DEVICE);
    EXPECT_EQ(gpu::device_of(value.data()), 1);
  });
}

}  // namespace
}  // namespace tilefly::test
