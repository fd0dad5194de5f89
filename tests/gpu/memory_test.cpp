// What the library keeps of a GPU's memory, and how it plans on one that is full.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "gpu/caller.hpp"
#include "gpu/context.hpp"
#include "gpu/kept_workspace.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/program.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t borrowed_bytes = 96 * mebibyte;
constexpr std::size_t idle_bytes = 32 * mebibyte;

std::size_t pool_bytes() {
  const gpu::OutsideCapture outside;
  cuuint64_t bytes = 0;
  CALL_DRIVER(cuMemPoolGetAttribute, gpu::pool_of(gpu::current_device()).handle(),
              CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, &bytes);
  return bytes;
}

void borrow(void* stream) {
  const gpu::Device& device = gpu::current_device();
  const gpu::RunScope scope(device, device.generation(), stream);
  static_cast<void>(gpu::PooledMemory(device, borrowed_bytes, stream));
}

void borrow_and_wait() {
  const gpu::DeviceScope scope(gpu::current_device());
  borrow(nullptr);
  gpu::synchronize(nullptr);
}

/// The limit is far beyond what the manual promises, for the sake of busy machines.
bool pool_shrinks() {
  for (int look = 0; look < 1000 && pool_bytes() > idle_bytes; ++look) usleep(20'000);
  return pool_bytes() <= idle_bytes;
}

class KeptMemory : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

TEST_F(KeptMemory, StaysBetweenCallsAndGoesBackAfterTheLastEvenDuringACapture) {
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream stream;
    borrow_and_wait();
    EXPECT_GE(pool_bytes(), borrowed_bytes);
    static_cast<void>(stream.capture([] { EXPECT_TRUE(pool_shrinks()); }));
  });
}

TEST_F(KeptMemory, GoesBackAgainAndAcrossAReset) {
  EXPECT_IN_NEW_PROCESS([] {
    borrow_and_wait();
    EXPECT_TRUE(pool_shrinks());
    borrow_and_wait();
    reset_device();
    EXPECT_TRUE(pool_shrinks());
  });
}

TEST_F(KeptMemory, GoesBackThoughTheProgramNeverWaits) {
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream stream;
    borrow(nullptr);
    borrow(independent_stream().get());
    static_cast<void>(stream.capture([] { EXPECT_TRUE(pool_shrinks()); }));
    const OwnContext context;
    borrow(nullptr);
    EXPECT_TRUE(pool_shrinks());
  });
}

// The watcher looks at the unfinished work while the reset waits for it.
TEST_F(KeptMemory, GoesBackAfterAResetWithWorkStillQueued) {
  if (on_standin()) GTEST_SKIP() << "the stand-in's reset takes no time";
  EXPECT_IN_NEW_PROCESS([] {
    {
      const gpu::DeviceScope scope(gpu::current_device());
      borrow_and_wait();
      for (int tenth = 0; tenth < 25; ++tenth) delay(nullptr);
      borrow(nullptr);
    }
    reset_device();
    EXPECT_TRUE(pool_shrinks());
  });
}

TEST_F(KeptMemory, HoldsUpNeitherAChildsExitNorOurs) {
  EXPECT_IN_NEW_PROCESS([] {
    borrow_and_wait();
    const pid_t child = fork_at_rest();
    if (child == 0) std::exit(0);
    int status = -1;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  });
}

TEST_F(KeptMemory, IsWatchedByAThreadThatTakesNoSignal) {
  if (!on_standin()) GTEST_SKIP() << "the real driver has threads of its own";
  EXPECT_IN_NEW_PROCESS([] {
    borrow_and_wait();
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &fatal, nullptr);
    kill(getpid(), SIGUSR1);
    int taken = 0;
    EXPECT_EQ(sigwait(&fatal, &taken), 0);
  });
}

TEST_F(KeptMemory, GoesBackWhenTheLibraryIsUnloaded) {
  const std::string path = variable("test_build_dir") + "/.libs/libtilefly.so";
  if (access(path.c_str(), R_OK) != 0) GTEST_SKIP() << "there is no shared library";
  if (!on_standin()) GTEST_SKIP() << "other tests change a real GPU's free memory";
  EXPECT_IN_NEW_PROCESS([&] {
    const ProgramStream stream;
    const std::size_t free_before = free_device_bytes();
    void* const library = dlopen(path.c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr);
    // With an alpha of 0 the factors get their workspace, but nothing reads them.
    const std::vector<float> zeros(borrowed_bytes / sizeof(float) / 2);
    std::array<float, 4> result{};
    const tilefly_array alpha = tilefly_scalar(zeros.data(), TILEFLY_F32);
    const tilefly_array a = tilefly_matrix(zeros.data(), TILEFLY_F32, 2, std::ssize(zeros) / 2);
    const tilefly_array b = tilefly_matrix(zeros.data(), TILEFLY_F32, std::ssize(zeros) / 2, 2);
    const tilefly_array c = tilefly_matrix(result.data(), TILEFLY_F32, 2, 2);
    tilefly_options options = on_gpu();
    options.solver = "plain";
    auto* const gemm = reinterpret_cast<decltype(tilefly_gemm)*>(dlsym(library, "tilefly_gemm"));
    EXPECT_EQ(gemm(&alpha, &a, &b, nullptr, &c, &options), TILEFLY_OK);
    EXPECT_GT(free_before - free_device_bytes(), idle_bytes);
    EXPECT_EQ(dlclose(library), 0);
    EXPECT_EQ(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD), nullptr);
    EXPECT_LE(free_before - free_device_bytes(), idle_bytes);
    usleep(300'000);  // A thread that was left behind would wake, and find its code gone.
  });
}

class KeptWorkspace : public OnGpu {
 protected:
  static std::shared_ptr<gpu::KeptWorkspace> of(std::size_t bytes, std::size_t limit = SIZE_MAX) {
    return gpu::KeptWorkspace::of(device(), bytes, limit);
  }

  static std::byte* block_for(gpu::KeptWorkspace& workspace, void* stream) {
    std::byte* given = nullptr;
    workspace.queue_on(stream, [&](std::byte* block) { given = block; });
    return given;
  }
};

TEST_F(KeptWorkspace, IsSharedBySizeWithinItsLimitsAndGoesWithItsLastHolder) {
  std::shared_ptr<gpu::KeptWorkspace> block = of(3000);
  EXPECT_EQ(of(4096), block);
  EXPECT_NE(of(4097), block);
  EXPECT_EQ(of(3000, 4095), nullptr);
  EXPECT_EQ(of(0), nullptr);
  EXPECT_EQ(of(32 * mebibyte + 1), nullptr);
  const std::weak_ptr<gpu::KeptWorkspace> dropped = std::exchange(block, nullptr);
  EXPECT_TRUE(dropped.expired());
}

TEST_F(KeptWorkspace, GoesToAnotherStreamOnlyOnceItsRunsHaveFinished) {
  const auto workspace = of(256);
  const std::array streams{independent_stream(), independent_stream()};
  std::byte* const block = block_for(*workspace, streams[0].get());
  ASSERT_NE(block, nullptr);
  for (const int turn : {0, 1}) {
    void* const first = streams[turn].get();
    void* const second = streams[1 - turn].get();
    delay(first);
    // A run that fails may have queued some of its work.
    const auto fail_midway = [](std::byte*) { fail(Status::unsupported, "part of the way"); };
    EXPECT_EQ(status_of([&] { workspace->queue_on(first, fail_midway); }), Status::unsupported);
    EXPECT_EQ(block_for(*workspace, second), nullptr);
    EXPECT_THAT(block_for(*workspace, nullptr), testing::AllOf(testing::NotNull(), testing::Ne(block)));
    EXPECT_EQ(block_for(*workspace, first), block);
    gpu::synchronize(first);
    EXPECT_EQ(block_for(*workspace, second), block);
  }
}

TEST_F(KeptWorkspace, IsNotLentToAGraphOrToTwoThreadsOrOnAFullGpu) {
  const auto workspace = of(mebibyte);
  const ProgramStream stream;
  static_cast<void>(stream.capture([&] { EXPECT_EQ(block_for(*workspace, stream.get()), nullptr); }));
  workspace->queue_on(nullptr, [&](std::byte*) {
    std::thread([&] { EXPECT_EQ(block_for(*workspace, nullptr), nullptr); }).join();
  });
  if (!on_standin()) return;  // Filling a real GPU would fail the tests beside this one.
  const auto ballast = fill_gpu(0);
  EXPECT_EQ(block_for(*of(32 * mebibyte), stream.get()), nullptr);
}

TEST_F(KeptMemory, OfAOneCallFormSparesThePoolUntilTwoStreamsNeedItAtOnce) {
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream stream;
    const auto other = independent_stream();
    // A transposition in place needs workspace.
    const auto transpose = [](float* data, void* on) {
      tilefly_options options{};
      options.stream = on;
      return fft(view_of(data, TILEFLY_F32, {2, 3}, {3, 1}), view_of(data, TILEFLY_F32, {2, 3}, {1, 2}), 0,
                 options);
    };
    const std::vector<float> values{0, 1, 2, 3, 4, 5};
    const std::array arrays{device_floats(values), device_floats(values), device_floats(values)};
    EXPECT_OK(transpose(arrays[0], stream.get()));
    delay(stream.get());
    EXPECT_OK(transpose(arrays[1], stream.get()));
    EXPECT_EQ(pool_bytes(), 0);
    EXPECT_OK(transpose(arrays[2], other.get()));
    EXPECT_GT(pool_bytes(), 0);
    for (const float* const array : arrays) {
      EXPECT_THAT(read_floats(array, 6, array == arrays[2] ? other.get() : stream.get()),
                  testing::ElementsAre(0, 3, 1, 4, 2, 5));
    }
  });
}

TEST(OneCallProducts, CompileNoKernelToSaveMicroseconds) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable cache("TILEFLY_CACHE_DIR", scratch_folder());
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream stream;
    const std::vector<float> ones(std::size_t{32} * 32, 1);
    float* const product = device_floats(ones);
    for (const std::int64_t side : {2, 7, 32}) {
      const tilefly_array a = tilefly_matrix(device_floats(ones), TILEFLY_F32, side, side);
      const tilefly_array c = tilefly_matrix(product, TILEFLY_F32, side, side);
      EXPECT_OK(tilefly_matmul(&a, &a, &c, nullptr));
      EXPECT_EQ(read_floats(product, 1)[0], side);
    }
    EXPECT_THAT(gpu::list_cached_kernels(), testing::IsEmpty());
  });
}

void compute_on_ordinary_memory() {
  const ProgramStream stream;
  const std::vector<float> ones(4, 1);
  std::vector<float> product(4);
  const auto on_device = [](const float* data) {
    tilefly_array matrix = tilefly_matrix(data, TILEFLY_F32, 2, 2);
    matrix.memory = TILEFLY_MEMORY_DEVICE;
    return matrix;
  };
  const tilefly_array ordinary = on_device(ones.data());
  const tilefly_array allocated = on_device(device_floats(ones));
  const tilefly_array result = on_device(product.data());
  tilefly_options options{};
  options.solver = "plain";
  tilefly_plan* plan = nullptr;
  EXPECT_OK(tilefly_plan_gemm(&plan, nullptr, &allocated, &allocated, nullptr, &result, &options));
  const OwnedPlan owner(plan, tilefly_plan_destroy);
  const std::array<const void*, 4> inputs{nullptr, ones.data(), allocated.data, nullptr};
  const std::array<std::function<tilefly_status()>, 2> forms{
      [&] { return tilefly_matmul(&ordinary, &allocated, &result, &options); },
      [&] { return tilefly_run(plan, inputs.data(), &result.data, nullptr); }};
  for (const auto& multiply : forms) {
    std::ranges::fill(product, 0.F);
    delay(nullptr);
    EXPECT_OK(multiply());
    EXPECT_THAT(product, testing::Each(0));  // The work is only queued.
    EXPECT_OK(tilefly_wait(nullptr));
    EXPECT_THAT(product, testing::Each(2));
  }
}

/// The GPU could follow these pointers, but the program would not know to wait for it.
void refuse_unmarked_ordinary_memory() {
  const ProgramStream stream;
  std::vector<float> values(4, 1);
  const tilefly_array host = tilefly_vector(values.data(), TILEFLY_F32, 4);
  const tilefly_array in = tilefly_vector(device_floats(values), TILEFLY_F32, 4);
  const tilefly_array out = tilefly_vector(device_floats(values), TILEFLY_F32, 4);
  const OwnedPlan plan = plan_of(in, out, 0);
  EXPECT_TRUE(refused(run(plan, host.data, out.data), "in is on the host"));
  EXPECT_TRUE(refused(run(plan, in.data, host.data), "out is on the host"));

  const tilefly_array tap = tilefly_vector(values.data(), TILEFLY_F32, 1);
  tilefly_filter* filter = nullptr;
  EXPECT_OK(tilefly_filter_create(&filter, &in, &tap, &out, nullptr));
  EXPECT_TRUE(refused(tilefly_filter_apply(filter, &in, &host, nullptr), "out is on the host"));
  tilefly_filter_destroy(filter);
}

TEST(OrdinaryMemory, IsRefusedInPlaceOfADeviceArrayUnlessItWasMarked) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable thor("TILEFLY_STANDIN_DEVICES", "110");
  EXPECT_IN_NEW_PROCESS(refuse_unmarked_ordinary_memory);
}

TEST(OrdinaryMemory, IsDeviceMemoryOnlyIfEveryGpuCanUseIt) {
  SKIP_WITHOUT_GPU();
  if (!on_standin()) {
    if (!gpu::can_use_host_memory()) GTEST_SKIP() << "this GPU cannot use it";
    EXPECT_IN_NEW_PROCESS(compute_on_ordinary_memory);
    return;
  }
  const ScopedVariable thor("TILEFLY_STANDIN_DEVICES", "110");
  EXPECT_IN_NEW_PROCESS(compute_on_ordinary_memory);
  const ScopedVariable with_h100("TILEFLY_STANDIN_DEVICES", "110,90");
  EXPECT_IN_NEW_PROCESS([] { EXPECT_FALSE(gpu::can_use_host_memory()); });
}

/// With an empty kernel cache.
class FullGpu : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    const bool is_large =
        std::string_view(testing::UnitTest::GetInstance()->current_test_suite()->name()).starts_with("Large");
    if (!on_standin() && !is_large) GTEST_SKIP() << "filling a real GPU would fail the tests beside this one";
  }

  static void expect_few_compilations() {
    const ProgramStream stream;
    constexpr std::int64_t prime = 1009;
    const tilefly_array array =
        tilefly_vector(device_floats(std::vector<float>(2 * prime)), TILEFLY_C64, prime);
    const auto ballast = fill_gpu(0);
    EXPECT_THAT(fft(array, array), testing::AnyOf(TILEFLY_OK, TILEFLY_NO_MEMORY)) << tilefly_last_error();
    EXPECT_LE(gpu::list_cached_kernels().size(), 1);
  }

 private:
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

using LargeFullGpu = FullGpu;

TEST_F(FullGpu, GetsAtMostOneKernelCompiled) { EXPECT_IN_NEW_PROCESS(expect_few_compilations); }
TEST_F(LargeFullGpu, GetsAtMostOneKernelCompiled) { EXPECT_IN_NEW_PROCESS(expect_few_compilations); }

TEST_F(FullGpu, GetsNoKernelLongAfterMemoryRanOutUntilAPlanIsFound) {
  const gpu::Device& device = gpu::current_device();
  const gpu::DeviceScope scope(device);
  const auto compile = [&] {
    gpu::compiled_kernel(device, kernel_with_body("words[thread] = 11;"), {.threads = 1});
  };
  EXPECT_EQ(status_of([&] { gpu::allocate(device, 2 * device.properties().memory_bytes); }),
            Status::no_memory);
  usleep(600'000);
  EXPECT_EQ(status_of(compile), Status::no_memory);
  std::array<float, 2> value{};
  const tilefly_array array = tilefly_vector(value.data(), TILEFLY_C64, 1);
  plan_of(array, array, TILEFLY_LAST_AXIS);
  EXPECT_EQ(status_of(compile), std::nullopt);
}

/// The plain kernel is loaded before the GPU fills, and the best one cannot be.
void multiply_while_full_and_after(std::int32_t effort) {
  const ProgramStream stream;
  constexpr std::int64_t terms = 16384;  // Long enough to be worth compiling for.
  const float* const ones = device_floats(std::vector<float>(2 * terms, 1));
  const tilefly_array a = tilefly_matrix(ones, TILEFLY_F32, 2, terms);
  const tilefly_array b = tilefly_matrix(ones, TILEFLY_F32, terms, 2);
  const tilefly_array product = tilefly_matrix(device_floats(std::vector<float>(4)), TILEFLY_F32, 2, 2);
  tilefly_options options{};
  options.solver = "plain";
  bool is_right = tilefly_matmul(&a, &b, &product, &options) == TILEFLY_OK;
  options.solver = nullptr;
  options.effort = effort;
  std::shared_ptr<void> ballast = fill_gpu(0);
  const auto multiply = [&] {
    is_right = is_right && tilefly_matmul(&a, &b, &product, &options) == TILEFLY_OK &&
               read_floats(static_cast<float*>(product.data), 1)[0] == terms;
  };
  multiply();
  ballast.reset();
  multiply();
  multiply();
  std::exit(is_right ? 0 : 1);
}

TEST_F(FullGpu, GetsAStopgapThatGoesOnceThereIsRoom) {
  const ScopedVariable log("TILEFLY_LOG", "1");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(multiply_while_full_and_after(TILEFLY_EFFORT_ESTIMATE), testing::ExitedWithCode(0),
              "by plain .forced.\n[^\n]*by plain .estimated.\n[^\n]*by fitted .estimated.\n$");
}

TEST_F(FullGpu, LeavesNoWisdom) {
  const ScopedVariable log("TILEFLY_LOG", "1");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(multiply_while_full_and_after(TILEFLY_EFFORT_MEASURE), testing::ExitedWithCode(0),
              "by plain .forced.\n[^\n]*by plain [^\n]*\n[^\n]*.measured.\n$");
}

}  // namespace
}  // namespace tilefly::test
