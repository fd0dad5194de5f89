// The driver, memory and launches, beside what a CUDA program may do.
#include <cuda.h>
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include <thread>

#include "gpu/driver.hpp"
#include "gpu/libraries.hpp"
#include "gpu/support.hpp"
#include "gpu/timer.hpp"

namespace tilefly::test {
namespace {

using testing::Each;
using testing::HasSubstr;
using testing::Optional;

constexpr int threads = 64;
constexpr std::size_t word_bytes = threads * sizeof(unsigned);

gpu::Kernel increment(const gpu::Device& device, gpu::BlockShape shape = {.threads = threads}) {
  return gpu::compiled_kernel(device, kernel_with_body("atomic_add(words + thread, 1);"), shape);
}

class Process : public testing::Test {
 protected:
  void SetUp() override {
    if (test_gpu() == TestGpu::none) GTEST_SKIP() << "no GPU and no stand-in";
  }
};

TEST_F(Process, DetectingMemoryNeitherLoadsTheDriverNorStartsIt) {
  EXPECT_IN_NEW_PROCESS([] {
    int value = 0;
    EXPECT_EQ(gpu::device_of(&value), std::nullopt);
    EXPECT_EQ(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);
    const SharedLibrary by_the_program("libcuda.so.1");
    EXPECT_TRUE(gpu::driver_is_loaded());
    EXPECT_EQ(gpu::device_of(&value), std::nullopt);
    EXPECT_EQ(gpu::driver().cuDeviceGetCount(&value), CUDA_ERROR_NOT_INITIALIZED);
  });
}

TEST(StubDriver, IsNoGpu) {
  const std::string stub = toolkit_file("stubs/libcuda.so");
  if (stub.empty()) GTEST_SKIP() << "the toolkit has no stub";
  const ScopedVariable path("LD_LIBRARY_PATH", library_path_with("libcuda.so.1", stub));
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT(gpu::why_no_gpu(), Optional(HasSubstr("stub, not a driver")));
    EXPECT_EQ(gpu::device_count(), 0);
    EXPECT_EQ(status_of([] { gpu::current_device(); }), Status::no_gpu);
    EXPECT_EQ(gpu::device_of(&threads), std::nullopt);
  });
}

TEST_F(Process, HiddenDevicesAreNoGpu) {
  const ScopedVariable real("CUDA_VISIBLE_DEVICES", "");
  const ScopedVariable standin("TILEFLY_STANDIN_DEVICES", "");
  EXPECT_IN_NEW_PROCESS([] { EXPECT_THAT(gpu::why_no_gpu(), Optional(HasSubstr("did not start"))); });
}

TEST_F(Process, StaticsMayHoldMemoryAndKernelsAtExit) {
  EXPECT_IN_NEW_PROCESS([] {
    static std::vector<gpu::Buffer> older_than_cuda;
    const gpu::Device& device = gpu::current_device();
    const gpu::DeviceScope scope(device);
    older_than_cuda = {gpu::allocate(device, 1), gpu::allocate_pinned(device, 1)};
    static const gpu::Kernel kernel = increment(device);
    thread_local const gpu::Buffer words = gpu::allocate(device, word_bytes);
    kernel.launch(1, words.get(), nullptr);
  });
}

TEST_F(Process, AResetStartsANewGeneration) {
  EXPECT_IN_NEW_PROCESS([] {
    const gpu::Device& device = gpu::current_device();
    std::vector<gpu::Buffer> buffers;
    std::vector<gpu::Kernel> kernels;
    for (int round = 0; round < 3; ++round) {
      const std::uint64_t generation = device.generation();
      {
        const gpu::DeviceScope scope(device);
        // What the last reset destroyed is dropped while the new memory, perhaps at its address, is in use.
        const gpu::Buffer words = gpu::allocate(device, word_bytes);
        buffers = {words};
        kernels = {increment(device)};
        const gpu::PooledMemory pooled(device, word_bytes, nullptr);
        gpu::fill_bytes(words.get(), 0, word_bytes, nullptr);
        kernels[0].launch(2, words.get(), nullptr);
        gpu::copy_bytes(pooled.data(), words.get(), word_bytes, nullptr);
        EXPECT_THAT(download<unsigned>(pooled.data(), threads), Each(2U));
      }
      EXPECT_EQ(device.generation(), generation);
      reset_device();
      if (round == 1) const ProgramStream reopened_by_the_program;
      EXPECT_NE(device.generation(), generation);
    }
  });
}

TEST_F(Process, EachDeviceHasItsOwnContextAndMemory) {
  const ScopedVariable devices("TILEFLY_STANDIN_DEVICES", "90,80");
  if (!on_standin() && gpu::device_count() < 2) GTEST_SKIP() << "there is only one GPU";
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream on_the_second(1);
    for (const int ordinal : {0, 1}) {
      EXPECT_EQ(gpu::current_device().ordinal(), 1);
      const gpu::Device& device = gpu::open_device(ordinal);
      const gpu::DeviceScope scope(device);
      EXPECT_EQ(gpu::device_of(gpu::allocate(device, 1).get()), ordinal);
      EXPECT_THAT(run_on_words(device, increment(device), 3, threads), Each(3U));
    }
  });
}

TEST_F(Process, SharesPointersAndStreamsWithTheRuntime) {
  const std::string path = toolkit_file(format("libcudart.so.{}", CUDA_VERSION / 1000));
  if (on_standin() || path.empty()) GTEST_SKIP() << "needs a real GPU and the CUDA runtime";
  EXPECT_IN_NEW_PROCESS([&] {
    const SharedLibrary runtime(path);
    for (int round = 0; round < 2; ++round) {
      void* words = nullptr;
      void* managed = nullptr;
      void* stream = nullptr;
      ASSERT_EQ(runtime.function<int(void**, size_t)>("cudaMalloc")(&words, word_bytes), 0);
      ASSERT_EQ(runtime.function<int(void**, size_t, unsigned)>("cudaMallocManaged")(&managed, 1, 1), 0);
      ASSERT_EQ(runtime.function<int(void**)>("cudaStreamCreate")(&stream), 0);
      EXPECT_EQ(gpu::device_of(words), 0);
      EXPECT_EQ(gpu::device_of(managed), 0);
      {
        const gpu::DeviceScope scope(gpu::current_device());
        gpu::fill_bytes(words, 0, word_bytes, stream);
        increment(gpu::current_device()).launch(5, words, stream);
        EXPECT_THAT(download<unsigned>(words, threads, stream), Each(5U));
      }
      ASSERT_EQ(runtime.function<int()>("cudaDeviceReset")(), 0);
    }
  });
}

TEST_F(OnGpu, AForkedChildHasNoGpuAndReleasesNothing) {
  gpu::Buffer words = gpu::allocate(device(), word_bytes);
  const gpu::Device& opened = device();
  const pid_t child = fork();
  if (child == 0) {
    words.reset();
    const bool refused = status_of([&] { const gpu::DeviceScope scope(opened); }) == Status::no_gpu;
    _exit(refused && gpu::device_count() == 0 && gpu::why_no_gpu()->find("fork") != std::string::npos ? 0
                                                                                                      : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  gpu::fill_bytes(words.get(), 0, word_bytes, nullptr);
  EXPECT_THAT(download<unsigned>(words.get(), threads), Each(0U));
}

TEST_F(OnGpu, AScopeRestoresTheCallersContext) {
  std::thread([] {
    {
      const gpu::DeviceScope scope(device());
    }
    CUcontext context = nullptr;
    ASSERT_EQ(gpu::driver().cuCtxGetCurrent(&context), CUDA_SUCCESS);
    EXPECT_EQ(context, nullptr);
  }).join();
}

TEST_F(OnGpu, TellsDeviceMemoryFromHostMemory) {
  const gpu::Buffer buffer = gpu::allocate(device(), 1000);
  const gpu::PooledMemory pooled(device(), 1000, nullptr);
  EXPECT_EQ(gpu::device_of(buffer.get() + 999), 0);
  EXPECT_EQ(gpu::device_of(pooled.data()), 0);
  EXPECT_EQ(gpu::device_of(gpu::allocate_pinned(device(), 1000).get()), std::nullopt);
  EXPECT_EQ(gpu::device_of(&buffer), std::nullopt);
  EXPECT_EQ(gpu::device_of(nullptr), std::nullopt);
}

TEST_F(OnGpu, RefusesWhatTheDeviceCannotDo) {
  const gpu::DeviceProperties& properties = device().properties();
  const auto status_with = [](gpu::BlockShape shape) {
    return status_of([&] { increment(device(), shape); });
  };
  EXPECT_EQ(status_of([] { gpu::open_device(gpu::device_count()); }), Status::invalid);
  EXPECT_EQ(status_of([&] { gpu::allocate(device(), 2 * properties.memory_bytes); }), Status::no_memory);
  EXPECT_EQ(status_with({.threads = 512}), Status::unsupported);
  EXPECT_EQ(status_with({.threads = 1, .shared_bytes = properties.shared_bytes_per_block + 1}),
            Status::unsupported);
  EXPECT_EQ(status_with({.threads = 1, .cluster_blocks = 32}), Status::unsupported);
  EXPECT_EQ(status_of([] { increment(device()).launch(std::int64_t{1} << 32, nullptr, nullptr); }),
            Status::internal);
}

TEST_F(OnGpu, AKernelMayHaveAllOfTheSharedMemory) {
  const gpu::DeviceProperties& properties = device().properties();
  const gpu::Kernel kernel =
      increment(device(), {.threads = threads, .shared_bytes = properties.shared_bytes_per_block});
  EXPECT_EQ(kernel.resident_blocks(), properties.multiprocessors);
  EXPECT_THAT(run_on_words(device(), kernel, 2, threads), Each(2U));
}

TEST_F(OnGpu, AFirstLaunchAndItsWorkspaceCanBeCaptured) {
  const gpu::Kernel kernel =
      gpu::compiled_kernel(device(), kernel_with_body("words[thread] += 7;"), {.threads = threads});
  const gpu::Buffer result = gpu::allocate(device(), word_bytes);
  const ProgramStream stream;
  EXPECT_FALSE(gpu::is_capturing(stream.get()));
  const auto replay = stream.capture([&] {
    EXPECT_TRUE(gpu::is_capturing(stream.get()));
    const gpu::PooledMemory workspace(device(), word_bytes, stream.get());
    gpu::fill_bytes(workspace.data(), 0, word_bytes, stream.get());
    kernel.launch(1, workspace.data(), stream.get());
    gpu::copy_bytes(result.get(), workspace.data(), word_bytes, stream.get());
  });
  for (int run = 0; run < 2; ++run) {
    gpu::fill_bytes(result.get(), 0, word_bytes, stream.get());
    replay();
    EXPECT_THAT(download<unsigned>(result.get(), threads, stream.get()), Each(7U));
  }
}

TEST_F(OnGpu, PlanningAndReleasingDoNotRuinACapture) {
  const gpu::Buffer result = gpu::allocate(device(), word_bytes);
  const auto plan_run_and_release = [] {
    const gpu::DeviceScope scope(device());
    const gpu::OwnedStream own = gpu::create_stream(device());
    const std::vector<unsigned> ones(threads, 1);
    const gpu::Buffer table = gpu::upload_table(device(), std::as_bytes(std::span(ones)));
    const gpu::Buffer pinned = gpu::allocate_pinned(device(), word_bytes);
    const gpu::PooledMemory pooled(device(), word_bytes, own.get());
    gpu::compiled_kernel(device(), kernel_with_body("words[thread] *= 3;"), {.threads = threads})
        .launch(1, table.get(), own.get());
    EXPECT_THAT(download<unsigned>(table.get(), threads, own.get()), Each(3U));
  };
  const ProgramStream stream;
  stream.capture([&] {
    std::thread(plan_run_and_release).join();
    plan_run_and_release();
    gpu::fill_bytes(result.get(), 1, word_bytes, stream.get());
  })();
  EXPECT_THAT(download<unsigned>(result.get(), threads, stream.get()), Each(0x01010101U));
}

TEST_F(OnGpu, AnAllocationThatWeDoNotShieldRuinsACapture) {
  const ProgramStream stream;
  CUdeviceptr address = 0;
  EXPECT_THROW(stream.capture([&] { gpu::driver().cuMemAlloc(&address, 1); })(), Error);
}

TEST_F(OnGpu, ATableMayBeDroppedWhileWorkIsQueued) {
  const std::size_t count = on_standin() ? 1 << 10 : 1 << 24;
  const std::vector<unsigned> ones(count, 1);
  const gpu::Buffer result = gpu::allocate(device(), count * sizeof(unsigned));
  const gpu::OwnedStream stream = gpu::create_stream(device());
  gpu::Buffer table = gpu::upload_table(device(), std::as_bytes(std::span(ones)));
  gpu::Timer timer(device());
  timer.start(stream.get());
  for (int copy = 0; copy < 200; ++copy)
    gpu::copy_bytes(result.get(), table.get(), count * sizeof(unsigned), stream.get());
  timer.stop(stream.get());
  table.reset();
  EXPECT_GT(timer.seconds(), 0);
  EXPECT_TRUE(download<unsigned>(result.get(), count, stream.get()) == ones);
}

TEST_F(OnGpu, SaysWhichLibrariesItOpened) {
  for (const gpu::LibraryReport& report : gpu::report_libraries()) {
    EXPECT_NE(report.path.empty(), report.failure.empty()) << report.name;
    if (on_standin()) {
      EXPECT_EQ(report.path.empty(), report.name.starts_with("cu")) << report.name;
    }
  }
  EXPECT_THAT(gpu::driver_version(), Optional(testing::MatchesRegex("[0-9]+\\.[0-9]+")));
}

}  // namespace
}  // namespace tilefly::test
