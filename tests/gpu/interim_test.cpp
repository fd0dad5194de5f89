// When a one-call transform moves to its compiled kernel. Each test has a process, and so accounts, of its
// own.
#include <cmath>
#include <thread>

#include "api/generated/call.hpp"
#include "api/plans/cache.hpp"
#include "api/solver_table.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/program.hpp"
#include "gpu/support.hpp"
#include "machine/cpu_profile.hpp"
#include "planner/payback.hpp"
#include "planner/wisdom.hpp"

namespace tilefly::test {
namespace {

/// Real lines of a power of two, so that even the stand-in, which has no cuFFT, has a plan that needs no
/// NVRTC.
class Lines {
 public:
  using Result = std::vector<float>;
  static constexpr std::int64_t count = 64;
  static constexpr std::int64_t length = 128;
  static constexpr std::int64_t bins = length / 2 + 1;

  [[nodiscard]] Result call(const tilefly_options& options = {}) const {
    const Floats out = new_output();
    EXPECT_OK(call_into(out, options));
    return out.values();
  }

  [[nodiscard]] Result by_plan() const {
    const Floats out = new_output();
    EXPECT_OK(run(plan_of(in(), spectra(out), TILEFLY_LAST_AXIS), in_.data(), out.data()));
    return out.values();
  }

  static Floats new_output() { return {Result(2 * count * bins), TILEFLY_MEMORY_DEVICE}; }

  [[nodiscard]] tilefly_status call_into(const Floats& out, const tilefly_options& options = {}) const {
    return fft(in(), spectra(out), TILEFLY_LAST_AXIS, options);
  }

  static Request request() {
    return api::GeneratedCall(format("rfft f32 {}x{}", count, length)).request_on(gpu::open_device(0));
  }

  /// Stands in for the million or so calls before the last ones on the interim plan.
  static void skip_to_last(int calls) {
    Request asked = request();
    const gpu::DeviceScope scope(*asked.target.device);
    const double best = seconds_if_compiled(solver_table(), asked).value();
    asked.may_compile = false;
    const double saving = decide(solver_table(), asked).seconds - best;
    Payback::of(asked.problem, asked.target)->add(machine::cpu::compiling_seconds - (calls - 0.5) * saving);
  }

 private:
  [[nodiscard]] tilefly_array in() const { return view_of(in_.data(), TILEFLY_F32, {count, length}); }
  static tilefly_array spectra(const Floats& out) { return view_of(out.data(), TILEFLY_C64, {count, bins}); }

  static Result samples() {
    Result values = counting(count * length);
    for (float& value : values) value = std::sin(value * value);
    return values;
  }

  Floats in_{samples(), TILEFLY_MEMORY_DEVICE};
};

bool has_compiled() { return !gpu::list_cached_kernels().empty(); }

class Interim : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

 private:
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

/// Whatever `between` does to the caches, the fourth call is the first on the compiled kernel.
void expect_one_move(const std::function<void()>& between) {
  const Lines lines;
  const bool was_cached = has_compiled();
  Lines::skip_to_last(3);
  const Lines::Result first = lines.call();
  for (int call = 1; call < 3; ++call) {
    between();
    EXPECT_EQ(lines.call(), first);
  }
  EXPECT_EQ(has_compiled(), was_cached);
  between();
  const Lines::Result moved = lines.call();
  EXPECT_TRUE(has_compiled());
  EXPECT_NE(moved, first);
  expect_near(moved, first, 1e-4);
  between();
  EXPECT_EQ(lines.call(), moved);
  EXPECT_EQ(lines.by_plan(), moved);
}

TEST_F(Interim, EndsAtTheSameCallWithAnEmptyKernelCacheOrAFullOne) {
  EXPECT_IN_NEW_PROCESS([] { expect_one_move([] {}); });
  EXPECT_IN_NEW_PROCESS([] {
    static_cast<void>(Lines().by_plan());
    expect_one_move([] {});
  });
}

TEST_F(Interim, IsNeitherProlongedNorResumedWhenPlansAreDropped) {
  EXPECT_IN_NEW_PROCESS([] { expect_one_move(api::clear_plan_cache); });
}

TEST_F(Interim, IsSkippedForTheGpuBackEndAForcedSolverAndWisdom) {
  EXPECT_IN_NEW_PROCESS([] {
    const Lines lines;
    const Lines::Result best = lines.by_plan();
    EXPECT_EQ(lines.call(on_gpu()), best);
    tilefly_options forced{};
    forced.solver = "pass";
    EXPECT_EQ(lines.call(forced), best);
    EXPECT_NE(lines.call(), best);

    const Request request = Lines::request();
    const gpu::DeviceScope scope(*request.target.device);
    const PlanPointer plan = decide(solver_table(), request).plan;
    remember(canonical(std::get<FftProblem>(request.problem)), request.target,
             {.solver = plan->solver, .variant = plan->variant});
    api::clear_plan_cache();
    EXPECT_EQ(lines.call(), best);
  });
}

TEST_F(Interim, OutlastsACaptureAndServesItsGraphAfterTheMove) {
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream stream;
    const Lines lines;
    Lines::skip_to_last(1);
    const Lines::Result first = lines.call();
    const Floats out = Lines::new_output();
    tilefly_options options{};
    options.stream = stream.get();
    const auto launch = stream.capture([&] { EXPECT_OK(lines.call_into(out, options)); });
    EXPECT_FALSE(has_compiled());
    EXPECT_NE(lines.call(), first);
    launch();
    stream.synchronize();
    EXPECT_EQ(out.values(), first);
  });
}

TEST_F(Interim, EndsUnderThreadsThatShareIt) {
  EXPECT_IN_NEW_PROCESS([] {
    const Lines lines;
    const Lines::Result best = lines.by_plan();
    Lines::skip_to_last(3);
    const Lines::Result first = lines.call();
    std::array<std::jthread, 3> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        bool has_moved = false;
        for (int call = 0; call < 3; ++call) {
          const Lines::Result result = lines.call();
          has_moved = has_moved || result == best;
          EXPECT_EQ(result, has_moved ? best : first);
        }
        EXPECT_TRUE(has_moved);
      });
    }
  });
}

TEST_F(Interim, StaysIfTheKernelCannotBeCompiled) {
  const ScopedVariable switches("TILEFLY_KERNEL_SWITCHES", "keep=/dev/null/kernels");
  EXPECT_IN_NEW_PROCESS([] {
    const Lines lines;
    Lines::skip_to_last(1);
    const Lines::Result first = lines.call();
    EXPECT_EQ(lines.call(), first);
    EXPECT_EQ(lines.call(), first);
    EXPECT_TRUE(refused(lines.call_into(Lines::new_output(), on_gpu()), "cannot write"));
  });
}

TEST_F(Interim, EndsAtOnceIfItsWorkspaceDoesNotFit) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] {
    const ProgramStream context;
    const Lines lines;
    const Floats out = Lines::new_output();
    {
      const auto ballast = fill_gpu(Lines::count * Lines::length * sizeof(float));
      EXPECT_OK(lines.call_into(out));
    }
    EXPECT_EQ(out.values(), lines.by_plan());
  });
}

}  // namespace
}  // namespace tilefly::test
