// The library as part of a process: the environment, wisdom on disk, fork, reset and exit.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "api/signals.hpp"
#include "base/files.hpp"
#include "base/settings.hpp"
#include "gpu/support.hpp"
#include "planner/wisdom.hpp"

namespace tilefly::test {
namespace {

/// Rows of ones, enough to be shared among threads.
struct Job {
  static constexpr std::int64_t length = 64;

  explicit Job(std::int64_t rows = 2)
      : input(static_cast<std::size_t>(rows * length * 2), 1),
        output(input.size()),
        in(view_of(input.data(), TILEFLY_C64, {rows, length})),
        out(view_of(output.data(), TILEFLY_C64, {rows, length})) {}

  bool succeeds(const tilefly_options& options = {}) {
    return is_right(fft(in, out, TILEFLY_LAST_AXIS, options));
  }
  bool succeeds(const OwnedPlan& plan) { return is_right(run(plan, in.data, out.data)); }

  bool is_right(tilefly_status status) {
    const bool right = std::ranges::count(output, static_cast<float>(length)) == 2 * in.shape[0];
    std::ranges::fill(output, 0.0F);
    return status == TILEFLY_OK && right;
  }

  std::vector<float> input;
  std::vector<float> output;
  tilefly_array in;
  tilefly_array out;
};

const pid_t first_process = getpid();

/// The child leaves by exit, so that the library's destructors run there too.
bool holds_in_forked_child(const std::function<bool()>& condition) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork_at_rest();
  if (child == 0) std::exit(condition() ? 0 : 1);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

tilefly_options with_threads(int threads) {
  tilefly_options options{};
  options.threads = threads;
  return options;
}

std::string exported() {
  char* text = nullptr;
  EXPECT_OK(tilefly_export_wisdom(&text));
  return std::shared_ptr<char>(text, tilefly_free).get();
}

TEST(Process, HostWorkDoesNotLoadTheDriver) {
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_TRUE(Job().succeeds());
    EXPECT_OK(tilefly_wait(nullptr));
    EXPECT_FALSE(gpu::driver_is_loaded());
  });
}

TEST(Process, ABadVariableIsNamedAndAnOptionOverridesIt) {
  const ScopedVariable backend("TILEFLY_BACKEND", "cuda");
  EXPECT_IN_NEW_PROCESS([] {
    Job job;
    EXPECT_TRUE(refused(fft(job.in, job.out), "TILEFLY_BACKEND is \"cuda\"; set it to auto, cpu or gpu"));
    tilefly_options options{};
    options.backend = TILEFLY_BACKEND_CPU;
    EXPECT_TRUE(job.succeeds(options));
  });
}

TEST(Process, ThreadsComeFromOurVariableAndThenOpenMps) {
  const ScopedVariable levels("OMP_NUM_THREADS", "7,2");
  EXPECT_IN_NEW_PROCESS([] { EXPECT_EQ(default_threads(), 7); });
  const ScopedVariable ours("TILEFLY_THREADS", "3");
  EXPECT_EXIT(std::exit(default_threads()), testing::ExitedWithCode(3), "");
}

TEST(Process, TheLogHasOneLineForEachProblem) {
  const ScopedVariable log("TILEFLY_LOG", "1");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::exit(Job().succeeds() && Job().succeeds() ? 0 : 1), testing::ExitedWithCode(0),
              "^tilefly: fft c64 2x64 axes=1: on the CPU, because [^\n]*cpu-fft[^\n]*\n$");
}

TEST(Process, AForkedChildHasThreadsOfItsOwn) {
  Job job(8192);
  EXPECT_TRUE(job.succeeds(with_threads(4)));
  EXPECT_TRUE(holds_in_forked_child([&] { return job.succeeds(with_threads(4)); }));
  EXPECT_TRUE(job.succeeds(with_threads(4)));
}

TEST(Process, AForkedChildComputesOnTheCpu) {
  SKIP_WITHOUT_GPU();
  Job job;
  const OwnedPlan plan = plan_of(job.in, job.out, TILEFLY_LAST_AXIS, on_gpu());
  EXPECT_TRUE(job.succeeds(plan));
  EXPECT_TRUE(holds_in_forked_child([&] {
    void* data = nullptr;
    return job.succeeds(on_gpu()) && job.succeeds(plan) &&
           tilefly_malloc(&data, 4, TILEFLY_MEMORY_DEVICE, nullptr) == TILEFLY_NO_GPU;
  }));
}

TEST(Process, AForkedChildStillHasAFixedFilter) {
  SKIP_WITHOUT_GPU();
  const std::vector<float> signal{1, 2, 3};
  std::vector<float> out(4);
  const OwnedPlan plan = convolution_plan(
      view_of(signal.data(), TILEFLY_F32, {3}),
      with_flags(view_of(Floats({1, 10}, TILEFLY_MEMORY_DEVICE).data(), TILEFLY_F32, {2}), TILEFLY_FIXED),
      view_of(out.data(), TILEFLY_F32, {4}), on_gpu(), tilefly_plan_correlate);
  EXPECT_TRUE(holds_in_forked_child([&] {
    EXPECT_OK(run_fixed(plan, signal.data(), out.data()));
    expect_near(out, {10, 21, 32, 3}, 1e-4);
    return !testing::Test::HasFailure();
  }));
}

TEST(Process, PlansMayBeHeldAndCallsMadeDuringExit) {
  EXPECT_IN_NEW_PROCESS([] {
    // Each is destroyed after whatever the library sets up from here on.
    static const std::shared_ptr<void> last_call(nullptr, [](void*) {
      if (!Job(8192).succeeds(with_threads(4))) _exit(1);
    });
    static OwnedPlan held;
    static thread_local OwnedPlan held_by_thread;
    Job job(8192);
    EXPECT_TRUE(job.succeeds(with_threads(4)));
    const tilefly_options options = test_gpu() == TestGpu::none ? tilefly_options{} : on_gpu();
    held = plan_of(job.in, job.out, TILEFLY_LAST_AXIS, options);
    held_by_thread = plan_of(job.in, job.out, TILEFLY_LAST_AXIS, options);
  });
}

TEST(Process, AResetEndsPlansButNotTheOneCallForms) {
  SKIP_WITHOUT_GPU();
  EXPECT_IN_NEW_PROCESS([] {
    Job job;
    const OwnedPlan plan = plan_of(job.in, job.out, TILEFLY_LAST_AXIS, on_gpu());
    EXPECT_TRUE(job.succeeds(on_gpu()));
    reset_device();
    EXPECT_TRUE(refused(run(plan, job.in.data, job.out.data), "was reset"));
    EXPECT_TRUE(job.succeeds(on_gpu()));
  });
}

TEST(Process, WisdomIsFoundByALaterOneAndSurvivesExport) {
  const ScopedVariable folder("TILEFLY_CACHE_DIR", scratch_folder());
  EXPECT_IN_NEW_PROCESS([] {
    EXPECT_EQ(exported(), "");
    tilefly_options options{};
    options.effort = TILEFLY_EFFORT_MEASURE;
    EXPECT_TRUE(Job().succeeds(options));
  });
  const auto later = [] {
    const std::string text = exported();
    EXPECT_NE(text.find(" | fft c64 2x64 axes=1 | cpu-fft | "), std::string::npos) << text;
    tilefly_forget_wisdom();
    EXPECT_EQ(exported(), "");
    EXPECT_TRUE(refused(tilefly_import_wisdom("(fftw-3.3.10 fftw_wisdom)\n"), "intact wisdom"));
    EXPECT_OK(tilefly_import_wisdom(""));
    EXPECT_OK(tilefly_import_wisdom(("junk\n" + text).c_str()));
    EXPECT_EQ(exported(), text);
    EXPECT_EQ(read_private_file(*wisdom_path()), text);
  };
  EXPECT_IN_NEW_PROCESS(later);
}

}  // namespace
}  // namespace tilefly::test

/// A forked child must abandon what its parent's threads held, which LeakSanitizer would report.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() {
  return getpid() != tilefly::test::first_process ? 1 : 0;
}
