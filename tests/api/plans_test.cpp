// Plans at run time: their checks, workspace, graphs, threads, and the solvers that wrap others.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <functional>
#include <thread>

#include "api/arrays.hpp"

namespace tilefly::test {
namespace {

constexpr std::int64_t batch = 11;
constexpr std::int64_t side = 16;
constexpr std::size_t count = batch * side * side;

/// In place, this needs workspace on every back end and no arithmetic, so results are exact.
struct Transposes {
  explicit Transposes(const void* data)
      : in(view_of(data, TILEFLY_F32, {batch, side, side})), out(tilefly_transpose(in)) {}

  static std::vector<float> result() {
    std::vector<float> values;
    for (std::size_t index = 0; index < count; ++index) {
      const std::size_t source =
          index / (side * side) * side * side + index % side * side + index / side % side;
      values.push_back(static_cast<float>(source + 1));
    }
    return values;
  }

  tilefly_array in;
  tilefly_array out;
};

bool uses(const OwnedPlan& plan, const char* solver) {
  return std::string(tilefly_plan_describe(plan.get())).find(solver) != std::string::npos;
}

tilefly_launch with_workspace(void* workspace, std::size_t bytes) {
  return {
      .size = sizeof(tilefly_launch), .stream = nullptr, .workspace = workspace, .workspace_bytes = bytes};
}

class Plans : public testing::TestWithParam<std::int32_t> {
 protected:
  void SetUp() override {
    if (GetParam() == TILEFLY_MEMORY_HOST) return;
    SKIP_WITHOUT_GPU();
  }

  /// Planned without data.
  static OwnedPlan transposing_plan() {
    Transposes views(nullptr);
    views.in.memory = GetParam();
    views.out.flags = TILEFLY_IN_PLACE;
    return plan_of(views.in, views.out, 0);
  }
};

INSTANTIATE_TEST_SUITE_P(In, Plans, testing::Values(TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_DEVICE),
                         [](const auto& test) {
                           return test.param == TILEFLY_MEMORY_HOST ? "host" : "device";
                         });

TEST_P(Plans, KeepTheirAliasing) {
  const Floats first(counting(count), GetParam());
  const Floats second(counting(count), GetParam());
  const OwnedPlan apart = plan_of(Transposes(first.data()).in, Transposes(second.data()).out, 0);
  EXPECT_TRUE(refused(run(transposing_plan(), first.data(), second.data()), "the plan is in place"));
  EXPECT_TRUE(refused(run(apart, first.data(), first.data()), "not in place"));
  EXPECT_TRUE(refused(run(apart, first.data(), first.data() + 1), "overlaps"));
  EXPECT_TRUE(refused(run(apart, nullptr, first.data()), "in is NULL"));
  EXPECT_TRUE(refused(tilefly_run(apart.get(), nullptr, nullptr, nullptr), "inputs is NULL"));
  EXPECT_OK(run(apart, second.data(), first.data()));
  EXPECT_EQ(first.values(), Transposes::result());
}

TEST_P(Plans, UseTheCallersWorkspace) {
  const OwnedPlan plan = transposing_plan();
  const std::size_t bytes = tilefly_plan_workspace_bytes(plan.get());
  const Floats array(counting(count), GetParam());
  const std::vector<float> zeros(bytes / sizeof(float));
  const Floats workspace(zeros, GetParam());
  const auto run_with = [&](const tilefly_launch& launch) {
    return run(plan, array.data(), array.data(), launch);
  };
  EXPECT_TRUE(refused(run_with(with_workspace(workspace.data(), bytes - 1)), "the plan needs"));
  EXPECT_TRUE(refused(run_with(with_workspace(workspace.data() + 1, bytes)), "align"));
  EXPECT_TRUE(refused(run_with(with_workspace(array.data(), bytes)), "launch.workspace overlaps"));
  EXPECT_OK(run_with(with_workspace(workspace.data(), bytes)));
  EXPECT_EQ(array.values(), Transposes::result());
  EXPECT_NE(workspace.values(), zeros);
}

TEST_P(Plans, AreMadeRunAndDestroyedOnManyThreads) {
  const OwnedPlan shared = transposing_plan();
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Floats array(counting(count), GetParam());
      for (int round = 0; round < 3; ++round) {
        EXPECT_OK(run(shared, array.data(), array.data()));
        EXPECT_OK(run(transposing_plan(), array.data(), array.data()));
        EXPECT_OK(fft(Transposes(array.data()).in, Transposes(array.data()).out, 0));
      }
      EXPECT_EQ(array.values(), Transposes::result());
    });
  }
}

TEST_P(Plans, AreMeasuredWithoutTouchingTheArrays) {
  const Floats array(counting(count), GetParam());
  tilefly_options options{};
  options.effort = TILEFLY_EFFORT_MEASURE;
  const OwnedPlan plan = plan_of(Transposes(array.data()).in, Transposes(array.data()).out, 0, options);
  EXPECT_EQ(array.values(), counting(count));
  EXPECT_OK(run(plan, array.data(), array.data()));
  EXPECT_EQ(array.values(), Transposes::result());
}

/// A short transform of arrays on the stack, whose runs skip the full checks when they can.
class ShortCpuPlan : public testing::Test {
 protected:
  static constexpr std::size_t reals = 128;

  static OwnedPlan plan_for(const float* in, const float* out) {
    tilefly_options options{};
    options.backend = TILEFLY_BACKEND_CPU;
    return plan_of(tilefly_vector(in, TILEFLY_C64, reals / 2), tilefly_vector(out, TILEFLY_C64, reals / 2),
                   TILEFLY_LAST_AXIS, options);
  }
};

TEST_F(ShortCpuPlan, IsCheckedLikeAnyOther) {
  alignas(256) std::array<float, 4096> memory{1};
  float* const in = memory.data();
  float* const out = in + reals;
  float* const workspace = out + reals;
  const OwnedPlan plan = plan_for(in, out);
  const std::size_t bytes = tilefly_plan_workspace_bytes(plan.get());
  ASSERT_GT(bytes, 0U);
  ASSERT_LE(bytes, sizeof memory / 2);
  EXPECT_TRUE(refused(run(plan, in, nullptr), "out is NULL"));
  EXPECT_TRUE(refused(run(plan, in, in), "not in place"));
  EXPECT_TRUE(refused(run(plan_for(in, in), in, out), "the plan is in place"));
  EXPECT_TRUE(refused(run(plan, in, out - 2), "overlaps"));
  EXPECT_TRUE(refused(run(plan, out - 2, in), "overlaps"));
  EXPECT_TRUE(refused(run(plan, in, reinterpret_cast<std::byte*>(out) + 2), "aligned"));
  EXPECT_TRUE(refused(run(plan, in, out, with_workspace(workspace, bytes - 1)), "the plan needs"));
  EXPECT_TRUE(refused(run(plan, in, out, with_workspace(workspace + 2, bytes)), "align"));
  EXPECT_TRUE(refused(run(plan, in, out, with_workspace(out, bytes)), "launch.workspace overlaps"));
  EXPECT_TRUE(
      refused(run(plan, workspace, in, with_workspace(workspace, bytes)), "launch.workspace overlaps"));
  tilefly_launch too_short{};
  too_short.size = 3;
  EXPECT_TRUE(refused(run(plan, in, out, too_short), "launch.size"));
  EXPECT_EQ(std::ranges::count(memory, 0.0F), std::ssize(memory) - 1);

  for (const tilefly_launch& launch : {tilefly_launch{}, with_workspace(workspace, bytes)}) {
    std::fill_n(out, reals, -1.0F);
    EXPECT_OK(run(plan, in, out, launch));
    for (std::size_t index = 0; index < reals; ++index) EXPECT_EQ(out[index], index % 2 == 0 ? 1.0F : 0.0F);
  }
}

/// How far below its start `work` reaches into a thread's stack.
std::ptrdiff_t stack_bytes_of(const std::function<void()>& work) {
  constexpr std::byte paint{0xa5};
  std::vector<std::byte> stack(std::size_t{4} << 20, paint);
  std::ptrdiff_t bytes = 0;
  std::function<void()> measure = [&] {
    work();
    const auto deepest = std::ranges::find_if(stack, [](std::byte value) { return value != paint; });
    bytes = static_cast<std::byte*>(__builtin_frame_address(0)) - &*deepest;
  };
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &measure) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return bytes;
}

TEST_F(ShortCpuPlan, FitsTheLeastStackOfAThread) {
#if !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "frames are larger in this build";
#endif
  // Of its 16 KiB, the C library keeps some for itself.
  constexpr std::ptrdiff_t most_bytes = 11 << 10;
  tilefly_options options{};
  options.backend = TILEFLY_BACKEND_CPU;
  const std::vector<double> in(2048);
  std::vector<double> out(in.size());
  for (const std::int32_t dtype : {TILEFLY_C64, TILEFLY_C128}) {
    for (const std::int64_t length : {8, 31, 61, 64, 122, 128, 240, 256, 360, 512, 1024}) {
      const OwnedPlan plan = plan_of(tilefly_vector(in.data(), dtype, length),
                                     tilefly_vector(out.data(), dtype, length), TILEFLY_LAST_AXIS, options);
      const auto work = [&] { EXPECT_OK(run(plan, in.data(), out.data())); };
      work();
      const std::ptrdiff_t bytes = stack_bytes_of(work);
      EXPECT_GT(bytes, 0);
      EXPECT_LE(bytes, most_bytes) << "length " << length << ", dtype " << dtype;
    }
  }
}

TEST_F(ShortCpuPlan, RefusesDeviceMemory) {
  SKIP_WITHOUT_GPU();
  std::array<float, 2 * reals> host{};
  const Floats device(std::vector<float>(host.size() * 16), TILEFLY_MEMORY_DEVICE);
  const OwnedPlan plan = plan_for(host.data(), &host[reals]);
  EXPECT_TRUE(refused(run(plan, device.data(), host.data()), "in is on GPU 0"));
  EXPECT_TRUE(refused(run(plan, host.data(), device.data()), "out is on GPU 0"));
  const tilefly_launch lent = with_workspace(device.data(), tilefly_plan_workspace_bytes(plan.get()));
  EXPECT_TRUE(refused(run(plan, host.data(), &host[reals], lent), "launch.workspace is on GPU 0"));
}

class DevicePlans : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

TEST_F(DevicePlans, RefuseTheOtherMemory) {
  std::vector<float> host = counting(count);
  const Floats device(host, TILEFLY_MEMORY_DEVICE);
  const Transposes on_host(host.data());
  const Transposes on_device(device.data());
  EXPECT_TRUE(
      refused(run(plan_of(on_host.in, on_host.out, 0), device.data(), device.data()), "in is on GPU 0"));
  EXPECT_TRUE(
      refused(run(plan_of(on_device.in, on_device.out, 0), host.data(), host.data()), "in is on the host"));
}

TEST_F(DevicePlans, AreCapturedOnTheirFirstRun) {
  const Floats array(counting(count), TILEFLY_MEMORY_DEVICE);
  const OwnedPlan plan = plan_of(Transposes(array.data()).in, Transposes(array.data()).out, 0);
  const ProgramStream stream;
  tilefly_launch launch{};
  launch.stream = stream.get();
  const auto graph = stream.capture([&] { EXPECT_OK(run(plan, array.data(), array.data(), launch)); });
  EXPECT_EQ(array.values(), counting(count));
  graph();
  stream.synchronize();
  EXPECT_EQ(array.values(), Transposes::result());
}

TEST_F(DevicePlans, OfOneCallFormsAreCapturedOnceMadeAndThenKept) {
  const Floats array(counting(count), TILEFLY_MEMORY_DEVICE);
  const Transposes views(array.data());
  const ProgramStream stream;
  tilefly_options options{};
  options.stream = stream.get();
  tilefly_forget_wisdom();  // Drops the plans that are kept.
  const auto nothing = stream.capture([&] {
    EXPECT_TRUE(refused(fft(views.in, views.out, 0, options), "would have to plan", TILEFLY_UNSUPPORTED));
  });
  EXPECT_OK(fft(views.in, views.out, 0, options));
  const auto graph = stream.capture([&] { EXPECT_OK(fft(views.in, views.out, 0, options)); });
  tilefly_forget_wisdom();
  graph();
  EXPECT_OK(tilefly_wait(&options));
  EXPECT_EQ(array.values(), counting(count));
}

TEST_F(DevicePlans, GoThroughLoopsUnderALimit) {
  constexpr std::size_t part_bytes = side * side * sizeof(float);
  for (const std::size_t limit : {part_bytes, 5 * part_bytes}) {
    for (const std::int32_t memory : {TILEFLY_MEMORY_DEVICE, TILEFLY_MEMORY_HOST}) {
      const Floats array(counting(count), memory);
      const OwnedPlan plan =
          plan_of(Transposes(array.data()).in, Transposes(array.data()).out, 0, on_gpu(2 * limit));
      EXPECT_TRUE(uses(plan, memory == TILEFLY_MEMORY_HOST ? "tiles" : "loop"));
      EXPECT_LE(tilefly_plan_workspace_bytes(plan.get()), 2 * limit);
      EXPECT_OK(run(plan, array.data(), array.data()));
      EXPECT_EQ(array.values(), Transposes::result());
    }
  }
}

TEST_F(DevicePlans, AreNotCutWherePartsOverwriteEachOther) {
  const Floats array(counting(count), TILEFLY_MEMORY_DEVICE);
  const Transposes views(array.data());
  EXPECT_TRUE(refused(fft(views.in, views.out, 0, on_gpu(512)), "max_device_bytes = 512", TILEFLY_NO_MEMORY));
  EXPECT_EQ(array.values(), counting(count));
}

TEST_F(DevicePlans, StageSuchPartsFromACopyOnTheHost) {
  const Floats array(counting(count), TILEFLY_MEMORY_HOST);
  const Transposes views(array.data());
  EXPECT_TRUE(refused(fft(views.in, views.out, 0, on_gpu(256)), "max_device_bytes = 256", TILEFLY_NO_MEMORY));
  EXPECT_EQ(array.values(), counting(count));
  EXPECT_OK(fft(views.in, views.out, 0, on_gpu(512)));
  EXPECT_EQ(array.values(), Transposes::result());
}

TEST_F(DevicePlans, StageTransformsAndLeaveGapsAlone) {
  const std::vector<float> input = counting(7 * 16);
  const auto transform = [&](const tilefly_options& options) {
    std::vector<float> output(7 * 2 * 20, -1);
    EXPECT_OK(fft(view_of(&input[15], TILEFLY_F32, {7, 16}, {16, -1}),
                  view_of(output.data(), TILEFLY_C64, {7, 9}, {1, 15}), TILEFLY_LAST_AXIS, options));
    return output;
  };
  for (const std::size_t limit : {0U, 512U}) expect_near(transform(on_gpu(limit)), transform({}), 1e-3);
}

TEST_F(DevicePlans, StageProductsInTilesWithScalarsFromAnywhere) {
  const std::vector<float> factors = counting(40 * 3);
  const tilefly_array a = view_of(factors.data(), TILEFLY_F32, {2, 19, 3});
  const tilefly_array b = view_of(factors.data(), TILEFLY_F32, {3, 37});
  const auto multiply = [&](const tilefly_options& options, std::int32_t scalar_memory) {
    const Floats scalars({2, -3}, scalar_memory);
    const tilefly_array alpha = tilefly_scalar(scalars.data(), TILEFLY_F32);
    const tilefly_array beta = tilefly_scalar(scalars.data() + 1, TILEFLY_F32);
    std::vector<float> output = counting(2 * 19 * 40);
    const tilefly_array c = view_of(output.data(), TILEFLY_F32, {2, 19, 37}, {19 * 40, 40, 1});
    EXPECT_OK(tilefly_gemm(&alpha, &a, &b, &beta, &c, &options));
    return output;
  };
  const std::vector<float> expected = multiply({}, TILEFLY_MEMORY_HOST);
  EXPECT_EQ(expected.front(), 2 * (1 * 1 + 2 * 38 + 3 * 75) - 3);
  EXPECT_EQ(multiply({}, TILEFLY_MEMORY_DEVICE), expected);
  EXPECT_EQ(multiply(on_gpu(), TILEFLY_MEMORY_DEVICE), expected);
  EXPECT_EQ(multiply(on_gpu(1024), TILEFLY_MEMORY_HOST), expected);
}

TEST_F(DevicePlans, ForceASolverOnTheStagedWork) {
  std::vector<float> values = counting(count);
  const Transposes views(values.data());
  tilefly_options options = on_gpu();
  options.solver = "loop";
  EXPECT_TRUE(uses(plan_of(views.in, views.out, 0, options), "\n  loop"));
  options.solver = "buffered";
  EXPECT_TRUE(
      refused(fft(views.in, views.out, 0, options), "buffered: the transform is not", TILEFLY_UNSUPPORTED));
}

}  // namespace
}  // namespace tilefly::test
