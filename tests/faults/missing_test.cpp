// Parts of the system that are missing or cannot answer, as a user of the public calls meets them.
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "api/arrays.hpp"
#include "base/shared_library.hpp"
#include "faults/injector.hpp"
#include "faults/jobs.hpp"
#include "faults/use.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

auto has_status(int status, const char* words) {
  return AllOf(StartsWith(format("status {}:", status)), HasSubstr(words));
}

void expect_solved(std::initializer_list<const char*> problems) {
  for (const char* problem : problems) {
    for (const Form form : {Form::one_call, Form::planned})
      EXPECT_EQ(Use(problem).fault(form), "") << problem;
  }
}

class Without : public testing::Test {
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

TEST_F(Without, CufftAndCublasOurKernelsDoTheWork) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable path("LD_LIBRARY_PATH", path_without({"libcufft", "libcublas"}));
  EXPECT_IN_NEW_PROCESS([] {
    expect_solved({"fft c64 2x16 memory=device", "gemm f32 8x8x8 memory=device"});
    EXPECT_THAT(Use("fft c64 2x16 memory=device solver=cufft").fault(Form::planned),
                has_status(TILEFLY_UNSUPPORTED, "cuFFT is not available"));
  });
}

TEST_F(Without, NvrtcCufftDoesTheWork) {
  if (test_gpu() != TestGpu::real) GTEST_SKIP() << "cuFFT needs a real GPU";
  const ScopedVariable path("LD_LIBRARY_PATH", path_without({"libnvrtc"}));
  EXPECT_IN_NEW_PROCESS([] {
    expect_solved({"fft c64 3x1009 memory=device", "rfft f32 5x360 memory=device",
                   "dct2 f64 6x10 axes=0,1 memory=device", "fft c64 4x100 memory=host backend=gpu"});
  });
}

TEST_F(Without, NvrtcAnExpressionOnTheGpuIsRefused) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable path("LD_LIBRARY_PATH", path_without({"libnvrtc"}));
  EXPECT_IN_NEW_PROCESS([] {
    for (const std::int32_t memory : {TILEFLY_MEMORY_DEVICE, TILEFLY_MEMORY_HOST}) {
      EXPECT_THAT(graph_job("", memory, TILEFLY_BACKEND_GPU).run(call_once),
                  has_status(TILEFLY_UNSUPPORTED, "NVRTC"));
    }
    EXPECT_EQ(graph_job("", TILEFLY_MEMORY_HOST, TILEFLY_BACKEND_AUTO).run(call_once), "");
  });
}

TEST_F(Without, AnyLibraryTheBuiltInKernelsAreLeft) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable path("LD_LIBRARY_PATH", path_without({"libnvrtc", "libcufft", "libcublas"}));
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT(Use("fft c64 2x15 memory=device").fault(Form::one_call),
                AllOf(has_status(TILEFLY_UNSUPPORTED, "NVRTC is not available"),
                      HasSubstr("cuFFT is not available")));
    expect_solved({"fft c64 2x64 memory=device", "fft c64 2x64 memory=device effort=measure",
                   "gemm f32 8x8x8 batch=40 memory=device", "fft c64 2x64 memory=host backend=gpu"});
  });
}

/// Leaves the process this many more MiB of address space.
void limit_address_space(rlim_t more) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlimit limit{.rlim_cur = pages * static_cast<rlim_t>(getpagesize()) + (more << 20),
                     .rlim_max = RLIM_INFINITY};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &limit), 0);
}

TEST_F(Without, RoomForTheBlasAProductStillEnds) {
  const ScopedVariable threads("OPENBLAS_NUM_THREADS", "1");
  EXPECT_IN_NEW_PROCESS([] {
    constexpr unsigned patience_seconds = 120;
    alarm(patience_seconds);
    const Use product("gemm f64 300x300x300 backend=cpu threads=1");
    // Too little for the BLAS's buffer; enough, which only a plan uses; and too little again.
    limit_address_space(100);
    EXPECT_EQ(product.fault(Form::planned), "");
    limit_address_space(400);
    const OwnedPlan plan = harness::make_plan(product.call());
    limit_address_space(100);
    EXPECT_EQ(product.fault(*plan), "");
  });
}

void expect_only_the_cpu(const char* reason) {
  // A program that links CUDA's runtime may have opened the driver already.
  const SharedLibrary by_the_program("libcuda.so.1");
  expect_solved({"fft c64 2x16 memory=host"});
  const HostWork worth_a_gpu{.is_product = true, .type = DType::f64, .operations = 1e15};
  PlacementReason placement{};
  EXPECT_OK(tilefly_private_choose_backend(&worth_a_gpu, 1, &placement));
  EXPECT_EQ(placement, PlacementReason::no_gpu);
  for (const char* problem : {"fft c64 2x16 memory=host backend=gpu", "gemm f32 8x8x8 memory=device"}) {
    EXPECT_THAT(Use(problem).fault(Form::planned), has_status(TILEFLY_NO_GPU, reason));
  }
  EXPECT_OK(tilefly_wait(nullptr));
  expect_solved({"gemm f32 8x8x8 memory=host"});
}

TEST_F(Without, ADriverBehindTheStubTheCpuIsLeft) {
  const std::string stub = toolkit_file("stubs/libcuda.so");
  if (stub.empty()) GTEST_SKIP() << "the toolkit has no stub";
  const ScopedVariable path("LD_LIBRARY_PATH", library_path_with("libcuda.so.1", stub));
  EXPECT_IN_NEW_PROCESS([] { expect_only_the_cpu("stub, not a driver"); });
}

TEST_F(Without, TheDriversFunctionsTheCpuIsLeft) {
  SKIP_WITHOUT_GPU();
  const ScopedVariable path("LD_LIBRARY_PATH", library_path_with("libcuda.so.1", other_library()));
  EXPECT_IN_NEW_PROCESS([] { expect_only_the_cpu("has no cuInit"); });
}

TEST_F(Without, AnAnswerFromTheDriverDeviceMemoryIsNotTakenForTheHosts) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream starts_cuda;
    // This is what real device memory is to the host.
    auto* const closed =
        static_cast<float*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::vector<float> open(32);
    set_fault({.kind = Fault::Kind::driver, .lasts = true});
    resume_fault();
    const auto transform = [](float* data) {
      return fft(view_of(data, TILEFLY_C64, {8}), view_of(data + 16, TILEFLY_C64, {8}));
    };
    EXPECT_TRUE(refused(transform(closed), "which GPU", TILEFLY_DEVICE_ERROR));
    EXPECT_OK(transform(open.data()));
    pause_fault();
  });
}

}  // namespace
}  // namespace tilefly::test
