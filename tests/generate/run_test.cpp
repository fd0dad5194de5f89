// Bundles from generating to running, judged as the verifier judges a plan.
#include <gtest/gtest.h>

#include <algorithm>
#include <barrier>
#include <complex>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "api/generated/bundle.hpp"
#include "api/generated/cpu_fallback.hpp"
#include "api/generated/run.hpp"
#include "api/private/generate.hpp"
#include "cli/harness/generated_cases.hpp"
#include "cli/harness/trial.hpp"
#include "gpu/libraries.hpp"
#include "gpu/reference_gpus.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

using api::Bundle;

std::string generate(const std::string& problem, const std::set<int>& architectures) {
  const GenerateRequest request{.problem = problem, .architectures = architectures};
  Generated generated;
  harness::check(tilefly_private_generate(&request, &generated));
  return generated.bundle;
}

int own_architecture() { return gpu::open_device(0).properties().architecture; }
std::string generate(const std::string& problem) { return generate(problem, {own_architecture()}); }

std::string edited(const std::string& bytes, const std::function<void(Bundle::Code&)>& edit) {
  Bundle bundle = api::read_bundle(bytes);
  for (auto& [architecture, code] : bundle.code) edit(code);
  return api::write_bundle(bundle);
}

/// As a library whose kernels have changed sees it.
std::string with_other_kernels(const std::string& bytes) {
  return edited(bytes, [](Bundle::Code& code) {
    for (const auto& [key, cubin] : std::exchange(code.cubins, {})) code.cubins["old" + key] = cubin;
  });
}

std::string without_code(const std::string& problem) { return api::write_bundle({.problem = problem}); }

enum class Route : std::uint8_t { recorded, afresh, cpu_fallback };

Route route_of(const std::string& bundle, int ordinal = 0) {
  const auto prepared = api::prepare_generated(bundle, ordinal);
  if (prepared->plan->root->solver == "cpu-fallback") return Route::cpu_fallback;
  return prepared->is_as_recorded ? Route::recorded : Route::afresh;
}

void expect_right(const std::string& problem, std::int32_t memory, const harness::Runner& run) {
  Call call = parse_call(problem);
  for (tilefly_array& input : call.inputs) {
    input.flags &= ~std::uint32_t{TILEFLY_FIXED};
    if (memory == TILEFLY_MEMORY_HOST) input.memory = memory;
  }
  call.set_memory(memory);
  if (call.is<ProductParameters>()) call.parameters = ProductParameters{.alpha = 0.75, .beta = -0.5};
  EXPECT_EQ(harness::Trial(call, {}).judge(call, 0, run).fault, "") << problem;
}

void expect_right(const std::string& bundle, std::int32_t memory) {
  expect_right(
      api::read_bundle(bundle).problem, memory,
      [&](const void* const* inputs, void* const* outputs, const tilefly_launch& launch) {
        harness::check(tilefly_run_generated(bundle.data(), bundle.size(), inputs, outputs, launch.stream));
      });
}

std::string contents_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::string stored_sample() {
  return contents_of(variable("test_source_dir") + "/tests/generate/format-1.bundle");
}

constexpr auto every_kind = std::to_array<const char*>({
    "fft c64 3x60",
    "fft c64 2x256 place=in",
    "ifft c128 4x6x10 axes=0,2 centered=in norm=ortho",
    "rfft f32 3x30 place=in",
    "irfft f64 2x18 in_strides=-10,1 out_strides=40,2",
    "dct2 f32 5x12",
    "fft c64 3x12 in_storage=i8 in_valid=3+2 out_storage=f16 out_valid=7",
    "fft c64 2x101 solver=bluestein",
    "fft c64 3x4096 solver=through-l2",
    "fft c64 4096 solver=launches",
    "copy c64 5x7 out_strides=1,6 scale=2",
    "gemm c64 5x4x3 batch=6 trans=cn solver=fitted",
    "gemm f32 20x17x9 device_scalars=alpha,beta",
    "gemm f16 9x8x7 output=f32",
    "gemm f64 3x3x0",
    "convolve f32 2x300 filter=200",
    "correlate c64 2x20 filter=3 mode=same",
    "stft f32 2x100 frame=16 hop=4",
    "istft f32 100 frame=16 hop=4 padding=8",
});

class Generating : public OnGpu {};
class EveryKind : public Generating, public testing::WithParamInterface<const char*> {};

TEST_P(EveryKind, RunsAsRecordedAndOnTheHost) {
  const std::string bundle = generate(GetParam());
  // The stand-in has no cuBLAS.
  if (!on_standin() || bundle.find("\ncublas\n") == std::string::npos) {
    EXPECT_EQ(route_of(bundle), Route::recorded);
  }
  expect_right(bundle, TILEFLY_MEMORY_DEVICE);
  expect_right(bundle, TILEFLY_MEMORY_HOST);
}

TEST_P(EveryKind, IsRightWithoutAnyCode) {
  const std::string bundle = without_code(GetParam());
  EXPECT_NE(route_of(bundle), Route::recorded);
  expect_right(bundle, TILEFLY_MEMORY_DEVICE);
}

TEST_P(EveryKind, IsRightInTheCpuFallback) {
  const auto plan = api::plan_cpu_fallback(api::GeneratedCall(GetParam()), device());
  expect_right(GetParam(), TILEFLY_MEMORY_DEVICE,
               [&](const void* const* inputs, void* const* outputs, const tilefly_launch& launch) {
                 harness::check(tilefly_run(plan.get(), inputs, outputs, &launch));
               });
}

INSTANTIATE_TEST_SUITE_P(, EveryKind, testing::ValuesIn(every_kind));

TEST_F(Generating, TablesOfPointersWork) {
  const char* const problem = "gemm f32 1x1x2 batch=2 tables=a a_strides=1,1,1";
  const std::string bundle = generate(problem);
  EXPECT_EQ(route_of(bundle), Route::recorded);
  for (const std::int32_t memory : {TILEFLY_MEMORY_HOST, TILEFLY_MEMORY_DEVICE}) {
    std::array<float, 10> values{1, 2, 3, 4, 5, 6, 7, 8};
    const harness::Memory placed(sizeof values, memory);
    auto* const first = reinterpret_cast<float*>(placed.data());
    const std::array entries{first + 2, first};
    const harness::Memory table(sizeof entries, memory);
    harness::transfer(first, values.data(), sizeof values, memory);
    harness::transfer(table.data(), static_cast<const void*>(entries.data()), sizeof entries, memory);
    const std::array<const void*, 4> inputs{nullptr, table.data(), first + 4, nullptr};
    void* const output = first + 8;
    ASSERT_EQ(tilefly_run_generated(bundle.data(), bundle.size(), inputs.data(), &output, nullptr),
              TILEFLY_OK);
    harness::transfer(values.data(), first, sizeof values, memory);
    EXPECT_EQ(values[8], 3 * 5 + 4 * 6);
    EXPECT_EQ(values[9], 1 * 7 + 2 * 8);
  }
  EXPECT_EQ(status_of([&] { api::plan_cpu_fallback(api::GeneratedCall(problem), device()); }),
            Status::unsupported);
}

TEST_F(Generating, TensorCoreProductRunsAsRecorded) {
  if (own_architecture() < 80) GTEST_SKIP() << "it needs compute capability 8.0";
  const std::string bundle =
      generate(format("gemm f32 40x24x256 solver=split{}", own_architecture() == 90 ? "" : "-mma"));
  EXPECT_EQ(route_of(bundle), Route::recorded);
  expect_right(bundle, TILEFLY_MEMORY_DEVICE);
}

TEST_F(Generating, WhatALaterLibraryCannotFollowIsPlannedAfresh) {
  const std::string bundle = generate("fft c64 3x128 solver=pass");
  ASSERT_EQ(route_of(bundle), Route::recorded);
  for (const std::string& old : {
           with_other_kernels(bundle),
           edited(bundle, [](Bundle::Code& code) { code.script.at(0).solver = "retired"; }),
           edited(bundle, [](Bundle::Code& code) { code.script.at(0).variant += ", retired"; }),
           edited(bundle, [](Bundle::Code& code) { code.script.at(0).problem += " retired=yes"; }),
           edited(bundle, [](Bundle::Code& code) { code.cubins.begin()->second = std::string(4096, '\0'); }),
           generate("fft c64 3x128 solver=pass", {own_architecture() < 80 ? 80 : 75}),
       }) {
    EXPECT_EQ(route_of(old), Route::afresh);
    expect_right(old, TILEFLY_MEMORY_DEVICE);
  }
}

TEST_F(Generating, BuiltInKernelThatChangedComesFromTheLibrary) {
  const std::string old = with_other_kernels(generate("fft c64 3x128 solver=built-in-pass"));
  EXPECT_EQ(route_of(old), Route::recorded);
  expect_right(old, TILEFLY_MEMORY_DEVICE);
}

TEST_F(Generating, StoredSampleRunsOnTheGpu) { expect_right(stored_sample(), TILEFLY_MEMORY_DEVICE); }

TEST(StoredSample, IsReadAndRunsOnTheHost) {
  const Bundle bundle = api::read_bundle(stored_sample());
  EXPECT_EQ(bundle.problem, "fft c64 5x6");
  EXPECT_EQ(bundle.code.at(90).script.at(0).solver, "pass");
  EXPECT_TRUE(bundle.code.at(90).cubins.begin()->second.starts_with("\177ELF"));
  expect_right(stored_sample(), TILEFLY_MEMORY_HOST);
}

class ReleasedBundle : public testing::TestWithParam<std::string> {
 protected:
  static std::string bytes() {
    return contents_of(format("{}/tests/release/{}.bundle", variable("test_source_dir"), GetParam()));
  }
};

TEST_P(ReleasedBundle, RunsOnTheHost) { expect_right(bytes(), TILEFLY_MEMORY_HOST); }

// Its cubins are of other sources, so only steps whose kernels are built in can run as recorded.
TEST_P(ReleasedBundle, RunsOnTheGpu) {
  if (test_gpu() == TestGpu::none) GTEST_SKIP() << "there is no GPU and no stand-in";
  expect_right(bytes(), TILEFLY_MEMORY_DEVICE);
  const gpu::DeviceScope scope(gpu::open_device(0));
  if (GetParam() == "plain" && own_architecture() == 90) {
    EXPECT_EQ(route_of(bytes()), Route::recorded);
  }
}

TEST_P(ReleasedBundle, NamesStepsThatAreStillOnOffer) {
  if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  const Bundle bundle = api::read_bundle(bytes());
  const Script& script = bundle.code.at(90).script;
  gpu::PrecompiledKernels precompiled;
  const gpu::Device device(gpu::Device::offline, gpu::reference_gpu(90), &precompiled);
  EXPECT_TRUE(script_of(*api::GeneratedCall(bundle.problem).plan_on(device, script)->root) == script);
}

INSTANTIATE_TEST_SUITE_P(, ReleasedBundle,
                         testing::Values("convolution", "fitted", "frames", "plain", "via-complex"));

/// Checks in a new process, which must not write to its empty cache.
void expect_without_compiler(const std::string& problem,
                             const std::function<void(const std::string&)>& checks) {
  const std::string folder = scratch_folder();
  const std::string path = folder + "/bundle";
  if (!std::filesystem::exists(path)) std::ofstream(path, std::ios::binary) << generate(problem);
  const ScopedVariable cache("TILEFLY_CACHE_DIR", folder + "/cache");
  EXPECT_IN_NEW_PROCESS([&] { checks(contents_of(path)); });
  EXPECT_FALSE(std::filesystem::exists(folder + "/cache"));
}

bool is_loaded(std::string_view library) {
  return contents_of("/proc/self/maps").find(library) != std::string::npos;
}

TEST_F(Generating, RunsOpenNoCompiler) {
  expect_without_compiler("fft c64 3x60", [](const std::string& bundle) {
    EXPECT_EQ(route_of(bundle), Route::recorded);
    expect_right(bundle, TILEFLY_MEMORY_DEVICE);
    EXPECT_FALSE(is_loaded("nvrtc"));
    // cuFFT is free to open it.
    expect_right(with_other_kernels(bundle), TILEFLY_MEMORY_DEVICE);
    EXPECT_FALSE(on_standin() && is_loaded("nvrtc"));
  });
}

TEST(Generated, NeitherGeneratingNorHostArraysOpenTheDriver) {
  if (!gpu::toolkit_version()) GTEST_SKIP() << "built without CUDA";
  EXPECT_IN_NEW_PROCESS([] {
    for (const char* problem :
         {"fft c64 2x101 solver=bluestein", "gemm f64 64x64x64", "fft c64 60 solver=cufft"})
      expect_right(generate(problem, {80}), TILEFLY_MEMORY_HOST);
    EXPECT_FALSE(gpu::is_started() || is_loaded("libcufft") || is_loaded("libcublas"));
  });
}

TEST_F(Generating, EachGpuTakesItsOwnCode) {
  if (!on_standin()) GTEST_SKIP() << "it needs the stand-in's three GPUs";
  const ScopedVariable devices("TILEFLY_STANDIN_DEVICES", "90,80,86");
  EXPECT_IN_NEW_PROCESS([] {
    const std::string bundle = generate("fft c64 3x4096 solver=through-l2", {80, 90});
    for (const int ordinal : {0, 1, 2}) {
      const ProgramStream current(ordinal);
      EXPECT_EQ(route_of(bundle, ordinal), Route::recorded);
      expect_right(bundle, TILEFLY_MEMORY_DEVICE);
    }
    EXPECT_NE(route_of(generate("fft c64 3x60", {86}), 1), Route::recorded);

    // A line of 128 KiB fits a block of an A100, but not one of an A10.
    const std::string large = generate("fft c128 8192 solver=pass", {80});
    EXPECT_EQ(route_of(large, 1), Route::recorded);
    EXPECT_NE(route_of(large, 2), Route::recorded);
    const ProgramStream current(2);
    expect_right(large, TILEFLY_MEMORY_DEVICE);
  });
}

/// The transform of an impulse, on the device.
class Impulse {
 public:
  static constexpr std::size_t length = 60;

  Impulse() {
    const std::vector<std::complex<float>> values = [] {
      std::vector<std::complex<float>> all(length);
      all[0] = 2;
      return all;
    }();
    harness::transfer(in_.data(), values.data(), in_.size(), TILEFLY_MEMORY_DEVICE);
    harness::transfer(out_.data(), values.data(), in_.size(), TILEFLY_MEMORY_DEVICE);
  }

  [[nodiscard]] tilefly_status run(const std::string& bundle, void* stream) const {
    const void* const in = in_.data();
    void* const out = out_.data();
    return tilefly_run_generated(bundle.data(), bundle.size(), &in, &out, stream);
  }

  [[nodiscard]] bool is_done() const {
    std::vector<std::complex<float>> values(length);
    harness::transfer(values.data(), out_.data(), out_.size(), TILEFLY_MEMORY_DEVICE);
    return std::ranges::all_of(values,
                               [](std::complex<float> value) { return std::abs(value - 2.0F) < 1e-5; });
  }

 private:
  harness::Memory in_{length * sizeof(std::complex<float>), TILEFLY_MEMORY_DEVICE};
  harness::Memory out_{in_.size(), TILEFLY_MEMORY_DEVICE};
};

TEST_F(Generating, EvenTheFirstCallCanBeCaptured) {
  const std::string bundle = generate("fft c64 60");
  const Impulse impulse;
  const ProgramStream stream;
  const auto launch = stream.capture([&] { EXPECT_EQ(impulse.run(bundle, stream.get()), TILEFLY_OK); });
  EXPECT_FALSE(impulse.is_done());
  launch();
  stream.synchronize();
  EXPECT_TRUE(impulse.is_done());
}

TEST_F(Generating, CpuFallbackRefusesACapture) {
  const std::string bundle = without_code("fft c64 60");
  if (route_of(bundle) != Route::cpu_fallback) GTEST_SKIP() << "cuFFT takes it";
  const Impulse impulse;
  const ProgramStream stream;
  static_cast<void>(
      stream.capture([&] { EXPECT_EQ(impulse.run(bundle, stream.get()), TILEFLY_UNSUPPORTED); }));
}

TEST_F(Generating, ThreadsMayMakeTheFirstCallTogether) {
  const std::string bundle = generate("fft c64 1x60");
  constexpr int count = 6;
  std::barrier start(count);
  std::vector<std::jthread> threads(count);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      const Impulse impulse;
      const ProgramStream stream;
      start.arrive_and_wait();
      EXPECT_EQ(impulse.run(bundle, stream.get()), TILEFLY_OK);
      stream.synchronize();
      EXPECT_TRUE(impulse.is_done());
    });
  }
}

TEST(Generated, OutlivesAResetOfTheGpu) {
  if (test_gpu() == TestGpu::none) GTEST_SKIP() << "there is no GPU and no stand-in";
  EXPECT_IN_NEW_PROCESS([] {
    const std::string bundle = generate("fft c64 3x60");
    expect_right(bundle, TILEFLY_MEMORY_DEVICE);
    reset_device();
    expect_right(bundle, TILEFLY_MEMORY_DEVICE);
  });
}

TEST(Generated, AnotherBundleAtTheSameAddressIsAnotherFunction) {
  std::string bundle = without_code("fft c64 3x60");
  expect_right(bundle, TILEFLY_MEMORY_HOST);
  without_code("fft c64 3x70").copy(bundle.data(), bundle.size());
  expect_right(bundle, TILEFLY_MEMORY_HOST);
}

TEST(Generated, WrongArgumentsAreInvalid) {
  const std::string bundle = without_code("dct2 f32 4");
  std::array<float, 8> values{};
  const auto expect_refused = [](std::string_view bytes, const void* in, void* out, const char* words) {
    EXPECT_EQ(tilefly_run_generated(bytes.data(), bytes.size(), &in, &out, nullptr), TILEFLY_INVALID);
    EXPECT_NE(std::string_view(tilefly_last_error()).find(words), std::string::npos) << tilefly_last_error();
  };
  expect_refused({}, values.data(), &values[4], "bundle is NULL");
  expect_refused(bundle.substr(0, 10), values.data(), &values[4], "damaged");
  expect_refused(without_code("fft c64"), values.data(), &values[4], "is not a problem");
  expect_refused(bundle, nullptr, &values[4], "the pointer for in is NULL");
  expect_refused(bundle, values.data(), nullptr, "the pointer for out is NULL");
  expect_refused(bundle, values.data(), values.data(), "not in place");
  expect_refused(bundle, values.data(), &values[2], "out overlaps in");
  EXPECT_EQ(tilefly_run_generated(bundle.data(), bundle.size(), nullptr, nullptr, nullptr), TILEFLY_INVALID);
}

/// Generating fails unless its own record gives the same plan again.
void expect_recordable(const std::vector<harness::Case>& cases) {
  const std::span<const gpu::DeviceProperties> gpus = gpu::reference_gpus();
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const std::string text = cases[index].with("alpha", "").with("beta", "").text();
    const int architecture = gpus[index % gpus.size()].architecture;
    try {
      EXPECT_FALSE(api::read_bundle(generate(text, {architecture})).code.at(architecture).script.empty());
    } catch (const Error& error) {
      ADD_FAILURE() << text << " for " << architecture << ": " << error.what();
    }
  }
}

TEST(Generated, RandomProblemsCanBeRecordedForEveryArchitecture) {
  if (!on_standin()) GTEST_SKIP() << "only the stand-in's compiler is quick enough";
  expect_recordable(harness::random_cases(120, 7, 1 << 18, {.with_signals = true}));
}

TEST(Generated, PlansThatLoopCanBeRecorded) {
  if (!on_standin()) GTEST_SKIP() << "only the stand-in's compiler is quick enough";
  const std::string bundle = generate("irfft f32 100x512x1024 axes=1,2 max_device_bytes=3000000", {90});
  EXPECT_EQ(api::read_bundle(bundle).code.at(90).script.at(0).solver, "loop");
}

TEST(LargeGenerated, ScoreboardCanBeRecorded) {
  if (!on_standin()) GTEST_SKIP() << "only the stand-in's compiler is quick enough";
  std::vector<harness::Case> cases =
      harness::cases_from_file(variable("test_source_dir") + "/bench/scoreboard.txt", {});
  std::erase_if(cases,
                [](const harness::Case& one) { return one.call().output.memory == TILEFLY_MEMORY_HOST; });
  expect_recordable(cases);
}

}  // namespace
}  // namespace tilefly::test
