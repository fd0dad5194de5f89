// The switches of the run-time compiler, judged by what the toolkit's own NVRTC makes under them.
#include "gpu/switches.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <set>

#include "base/config.h"
#include "base/files.hpp"
#include "gpu/compiler.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/real_nvrtc.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/switched_source.hpp"
#include "planner/wisdom.hpp"

namespace tilefly::test {
namespace {

using gpu::parse_switches;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

/// A kernel that would take more than 80 registers if it could.
gpu::Source hungry_kernel(int threads = 128, int least_blocks = 1) {
  return gpu::make_source(format(R"(#include "kernels/common/language.cuh"
    struct Values {{ float* values; }};
    TILEFLY_KERNEL(hungry, Values, {}, {}) {{
      float held[80];
      TILEFLY_UNROLL
      for (int i = 0; i < 80; ++i) held[i] = arguments.values[i * 1024 + threadIdx.x];
      __syncthreads();
      TILEFLY_UNROLL
      for (int i = 0; i < 80; ++i) arguments.values[i * 999 + threadIdx.x] = held[i] * held[79 - i];
    }})",
                                 threads, least_blocks),
                          90);
}

std::string report_of(const gpu::Source& source, const std::string& list) {
  testing::internal::CaptureStderr();
  gpu::machine_code(source, parse_switches(list + ",report"));
  return testing::internal::GetCapturedStderr();
}

int registers_of(const gpu::Source& source, const std::string& list) {
  const std::string report = report_of(source, list);
  return std::stoi(report.substr(report.find("Used ") + std::size("Used")));
}

/// One of the files that are kept of a kernel.
std::string kept_file(const std::string& list, const std::string& name) {
  const std::string folder = scratch_folder() + "/kept";
  std::filesystem::remove_all(folder);
  gpu::machine_code(hungry_kernel(), parse_switches(format("{},keep={}", list, folder)));
  return read_private_file(std::filesystem::directory_iterator(folder)->path() / name).value();
}

TEST(Switches, HaveOneTextForOneMeaning) {
  const auto text = [](const char* list) { return gpu::code_switches_text(parse_switches(list)); };
  EXPECT_EQ(text(",report,,keep=a=b,"), "");
  EXPECT_EQ(parse_switches("keep=a=b").keep_folder, "a=b");
  EXPECT_EQ(text("fast-math,max-registers=24,line-info,max-registers=255"),
            "line-info,max-registers=255,fast-math");
  EXPECT_EQ(text("line-info,debug"), "debug");
  EXPECT_EQ(text("debug,max-registers=64,none,fast-math"), "fast-math");
}

TEST(Switches, AreRefusedByName) {
  for (const std::string word :
       {"lineinfo", "-G", "Debug", "debug=1", " debug", "keep", "keep=", "max-registers"}) {
    EXPECT_THAT([&] { parse_switches("report," + word); },
                ThrowsMessage<Error>(AllOf(HasSubstr("TILEFLY_KERNEL_SWITCHES has \"" + word + "\""),
                                           HasSubstr("line-info"))));
  }
  for (const std::string count : {"", "23", "256", "-32", "64k", "99999999999"}) {
    EXPECT_THAT([&] { parse_switches("max-registers=" + count); },
                ThrowsMessage<Error>(HasSubstr(count + "\"; give a whole number from 24 to 255")));
  }
}

TEST(Switches, AreInTheKeyIfTheyChangeCode) {
  const auto key = [](const char* list) {
    return checksum_of(with_switches(hungry_kernel(), parse_switches(list)));
  };
  const std::set keys{key(""),
                      key("debug"),
                      key("line-info"),
                      key("fast-math"),
                      key("max-registers=32"),
                      key("max-registers=40")};
  EXPECT_EQ(keys.size(), 6);
  EXPECT_EQ(key("report,keep=here"), checksum_of(hungry_kernel()));
}

TEST(Switches, TuneEveryFileOfKernelsButTheEmulatedProducts) {
  std::set<std::string> spared;
  for (const gpu::EmbeddedFatbin& file : gpu::embedded_fatbins()) {
    const gpu::Source source = gpu::make_source(gpu::include_line(file.path), 90);
    const auto applies = [&](const char* list) {
      return checksum_of(with_switches(source, parse_switches(list))) != checksum_of(source);
    };
    EXPECT_TRUE(applies("debug"));
    EXPECT_EQ(applies("fast-math"), applies("max-registers=32"));
    if (!applies("fast-math")) spared.insert(file.name);
  }
  EXPECT_THAT(spared,
              testing::ElementsAre("bf16x6_product", "dmma_hopper_product", "residue_mma_product",
                                   "residue_product", "residue_steps", "split_mma_product", "split_product"));
}

TEST(Switches, ComeFromConfigureAndThenTheEnvironment) {
  const ScopedVariable variable("TILEFLY_KERNEL_SWITCHES", "max-registers=77");
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_EQ(gpu::code_switches_text(gpu::kernel_switches()),
              gpu::code_switches_text(parse_switches(TILEFLY_CONFIGURED_SWITCHES ",max-registers=77")));
  });
}

TEST(Switches, KeepTheirMeasurementsApart) {
  const ScopedVariable cache("TILEFLY_CACHE_DIR", scratch_folder());
  const ScopedVariable variable("TILEFLY_KERNEL_SWITCHES", "none,report,debug");
  EXPECT_IN_NEW_PROCESS([] {
    const gpu::Device device(0, gpu::reference_gpu(75));
    const FftProblem problem{.precision = DType::f32,
                             .axes = {{.length = 8, .in_stride = 1, .out_stride = 1}}};
    remember(problem, {.place = Place::gpu, .device = &device}, {.solver = "pass", .variant = ""});
    EXPECT_THAT(export_wisdom(), HasSubstr(" switches=debug accuracy="));
  });
}

TEST_F(OnGpu, KernelsRunUnderEverySwitchThatChangesCode) {
  for (const char* const list : {"debug", "line-info,max-registers=24,fast-math"}) {
    const ScopedVariable variable("TILEFLY_KERNEL_SWITCHES", list);
    EXPECT_IN_NEW_PROCESS([] {
      const gpu::Kernel kernel =
          gpu::compiled_kernel(device(), kernel_with_body("words[thread] = thread + 1;"), {.threads = 2});
      EXPECT_THAT(run_on_words(device(), kernel, 1, 2), testing::ElementsAre(1, 2));
    });
  }
}

TEST_F(RealNvrtc, AddsDebugAndLineInformation) {
  EXPECT_IN_NEW_PROCESS([] {
    const auto cubin = [](const char* list) {
      return gpu::machine_code(hungry_kernel(), parse_switches(list));
    };
    EXPECT_THAT(cubin(""), Not(HasSubstr(".debug_line")));
    EXPECT_THAT(cubin("line-info"), AllOf(HasSubstr(".debug_line"), Not(HasSubstr(".debug_info"))));
    EXPECT_THAT(cubin("debug"), HasSubstr(".debug_info"));
    EXPECT_EQ(gpu::list_cached_kernels().size(), 3);
  });
}

TEST_F(RealNvrtc, CapsRegistersWithinTheLaunchBounds) {
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_GT(registers_of(hungry_kernel(), ""), 80);
    EXPECT_EQ(registers_of(hungry_kernel(), "max-registers=40"), 40);
    for (const auto& [threads, blocks] : {std::pair(1024, 1), {96, 9}, {225, 3}, {32, 25}}) {
      const gpu::Source source = hungry_kernel(threads, blocks);
      EXPECT_EQ(registers_of(source, "max-registers=255"), registers_of(source, "")) << threads;
    }
  });
}

TEST_F(RealNvrtc, FlushesSubnormalsOnlyUnderFastMath) {
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT(kept_file("", "kernel.ptx"), AllOf(HasSubstr("mul.f32"), Not(HasSubstr(".ftz"))));
    EXPECT_THAT(kept_file("fast-math", "kernel.ptx"), HasSubstr("mul.ftz.f32"));
  });
}

TEST_F(RealNvrtc, ReportsAndKeepsACachedKernelToo) {
  EXPECT_IN_NEW_PROCESS([] {
    const std::string cubin = gpu::machine_code(hungry_kernel(), {});
    EXPECT_THAT(report_of(hungry_kernel(), ""),
                AllOf(HasSubstr("'hungry'"), HasSubstr("bytes spill stores")));
    EXPECT_EQ(kept_file("", "kernel.cubin"), cubin);
    EXPECT_EQ(kept_file("", "kernel.cu"), hungry_kernel().text);
    EXPECT_THAT(kept_file("", "kernels/common/language.cuh"), HasSubstr("#define TILEFLY_KERNEL"));
    EXPECT_THAT(kept_file("fast-math", "options.txt"), HasSubstr("\n--use_fast_math\n"));
  });
}

TEST_F(RealNvrtc, SaysWhereItCannotKeepFiles) {
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_THAT([] { gpu::machine_code(hungry_kernel(), parse_switches("keep=/dev/null/kept")); },
                ThrowsMessage<Error>(HasSubstr("cannot write /dev/null/kept/")));
  });
}

}  // namespace
}  // namespace tilefly::test
