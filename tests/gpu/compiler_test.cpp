// The run-time compiler and its disk cache. These need no GPU, so they use the toolkit's own NVRTC.
#include "gpu/compiler.hpp"

#include <cuda.h>
#include <gmock/gmock.h>
#include <link.h>

#include <fstream>

#include "gpu/kernel_cache.hpp"
#include "gpu/real_nvrtc.hpp"
#include "gpu/reference_gpus.hpp"
#include "solvers/fft/pass/instance.hpp"
#include "solvers/fft/pass/launch.hpp"
#include "solvers/fft/pass/search.hpp"
#include "solvers/gemm/fitted/search.hpp"

namespace tilefly::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

bool nvrtc_is_open() { return dlopen(nvrtc_soname().c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

void compile_a_cubin() {
  EXPECT_THAT(gpu::machine_code(source_with("words[0] = 1;")), StartsWith("\177ELF"));
}

TEST_F(RealNvrtc, IsOpenedOnlyUntilTheCacheHasAWholeEntry) {
  const auto compile = [](bool expects_nvrtc) {
    compile_a_cubin();
    EXPECT_EQ(nvrtc_is_open(), expects_nvrtc);
  };
  EXPECT_IN_NEW_PROCESS([&] { compile(true); });
  EXPECT_IN_NEW_PROCESS([&] {
    compile(false);
    std::ofstream(gpu::list_cached_kernels().at(0).path, std::ios::app) << "damage";
  });
  EXPECT_IN_NEW_PROCESS([&] { compile(true); });
  EXPECT_IN_NEW_PROCESS([&] { compile(false); });
}

/// Passes through L2 with cache hints, and a tiny product, as designed for the GPU with the least of
/// everything.
std::vector<gpu::KernelInstance> typical_kernels() {
  const FftProblem transform{.precision = DType::f32,
                             .axes = {{.length = 48000, .in_stride = 1, .out_stride = 1}},
                             .loops = {{.length = 1000, .in_stride = 48000, .out_stride = 48000}}};
  const pass::Design joined =
      pass::through_l2_designs(pass::joined_splits(transform, pass::Intermediate::output).at(0),
                               gpu::reference_gpu(75))
          .at(0);
  const MatrixLayout dense{.row_stride = 1, .column_stride = 5};
  const fitted::Work work(
      arranged({.m = 5, .n = 5, .k = 5, .a = dense, .b = dense, .c = dense, .batch = {{9999, 25, 25, 25}}}));
  const gpu::Device device(0, gpu::reference_gpu(75));
  const fitted::Design design = fitted::best_designs(work, {.place = Place::gpu, .device = &device}).at(0);
  return {pass::kernel_instance(pass::constants_of(joined, gpu::reference_gpu(75)).shape, DType::f32,
                                joined.resident_blocks),
          instance_of(work.looped, fitted::code_of(work, design), kernels::block_threads(design.shape))};
}

TEST_F(RealNvrtc, CompilesOurKernelsForOtherGpus) {
  EXPECT_IN_NEW_PROCESS([] {
    for (const gpu::KernelInstance& kernel : typical_kernels()) {
      for (const int architecture : {75, 80, 89, CUDA_VERSION >= 12080 ? 120 : 90}) {
        const std::string text = gpu::include_line(kernel.header) + kernel.text;
        EXPECT_THAT(gpu::machine_code(gpu::make_source(text, architecture)), StartsWith("\177ELF"));
      }
    }
  });
}

TEST_F(RealNvrtc, CompilesOurKernelsUnderEverySwitch) {
  EXPECT_IN_NEW_PROCESS([] {
    for (const gpu::KernelInstance& kernel : typical_kernels()) {
      const gpu::Source source = gpu::make_source(gpu::include_line(kernel.header) + kernel.text, 90);
      for (const char* const list : {"debug", "line-info,max-registers=24,fast-math"}) {
        EXPECT_THAT(gpu::machine_code(source, gpu::parse_switches(list)), StartsWith("\177ELF"));
      }
    }
  });
}

TEST_F(RealNvrtc, WorksWithAnUnwritableCache) {
  const ScopedVariable cache("TILEFLY_CACHE_DIR", "/dev/null/folder");
  EXPECT_IN_NEW_PROCESS([] {
    compile_a_cubin();
    EXPECT_TRUE(gpu::list_cached_kernels().empty());
  });
}

TEST_F(RealNvrtc, TellsWrongSourceFromAnUnknownGpu) {
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT([] { gpu::machine_code(source_with("undeclared();")); },
                testing::ThrowsMessage<Error>(HasSubstr("\"undeclared\" is undefined")));
    EXPECT_EQ(status_of([] { gpu::machine_code(source_with("", 20)); }), Status::unsupported);
  });
}

TEST_F(RealNvrtc, CompilesForGpusThatAreNewerThanItself) {
  EXPECT_IN_NEW_PROCESS([] {
    // There is no 9.9, but it would run code for 9.0.
    EXPECT_THAT(gpu::machine_code(source_with("", 99)), StartsWith("\177ELF"));
    EXPECT_THAT(gpu::portable_code(source_with("", 99)), HasSubstr(".target sm_90\n"));
    EXPECT_THAT(gpu::machine_code(source_with("", 990)), testing::ContainsRegex("\n\\.target sm_[0-9]+0\n"));
  });
}

TEST(Compiler, WithoutNvrtcOnlyCachedKernelsAreThere) {
  const ScopedVariable cache("TILEFLY_CACHE_DIR", scratch_folder());
  const ScopedVariable path("LD_LIBRARY_PATH", library_path_with(nvrtc_soname(), other_library()));
  EXPECT_IN_NEW_PROCESS([] {
    const gpu::Source source = source_with("");
    EXPECT_EQ(status_of([&] { gpu::machine_code(source); }), Status::unsupported);
    gpu::store_cached_kernel(format("{}-{}", checksum_of(source), CUDA_VERSION), "cubin");
    EXPECT_EQ(gpu::machine_code(source), "cubin");
  });
}

TEST(Compiler, TheKeyCoversTextHeadersAndArchitecture) {
  const gpu::Source source = source_with("");
  EXPECT_EQ(checksum_of(source), checksum_of(source_with("")));
  EXPECT_NE(checksum_of(source), checksum_of(source_with(" ")));
  EXPECT_NE(checksum_of(source), checksum_of(source_with("", 80)));
  std::vector<std::string> paths;
  for (std::size_t index = 0; index < source.headers.size(); ++index) {
    gpu::Source changed = source;
    --changed.headers[index].size;
    EXPECT_NE(checksum_of(source), checksum_of(changed));
    paths.emplace_back(source.headers[index].path);
  }
  EXPECT_THAT(paths, testing::Contains("kernels/common/language.cuh").Times(1));
}

}  // namespace
}  // namespace tilefly::test
