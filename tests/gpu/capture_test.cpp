// Arrays that a stream-ordered allocator gives inside a capture, which are mere addresses until the graph
// runs.
#include <unistd.h>

#include <bit>

#include "api/plans/cache.hpp"
#include "api/plans/captured_plans.hpp"
#include "gpu/program.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

constexpr double tolerance = 1e-4;

std::shared_ptr<float> allocate_on(const ProgramStream& stream, std::size_t count) {
  auto* const handle = static_cast<CUstream>(stream.get());
  CUdeviceptr address = 0;
  CALL_DRIVER(cuMemAllocAsync, &address, count * sizeof(float), handle);
  return {std::bit_cast<float*>(address), [=](float*) { CALL_DRIVER(cuMemFreeAsync, address, handle); }};
}

class Capture : public EachWay {
 protected:
  /// `runner_for` is called inside the capture, with the arrays that were allocated there.
  static void expect_result(const ProgramStream& stream,
                            const std::function<Way::Runner(const float*, float*)>& runner_for) {
    const float* const ones = device_floats(all(1));
    float* const result = device_floats(all(0));
    Way::Runner runner;
    const auto launch = stream.capture([&] {
      const auto in = allocate_on(stream, Way::value_count);
      const auto out = allocate_on(stream, Way::value_count);
      queue_copy(in.get(), ones, Way::value_count, stream.get());
      runner = runner_for(in.get(), out.get());
      EXPECT_OK(runner(in.get(), out.get(), stream.get()));
      queue_copy(result, out.get(), 1, stream.get());
    });
    tilefly_forget_wisdom();
    gpu::forget_loaded_kernels();
    launch();
    EXPECT_NEAR(first_of(result, stream.get()), expected(), tolerance);
  }

  static Way::Runner warmed_up() {
    const float* const in = device_floats(all(1));
    float* const out = device_floats(all(0));
    Way::Runner runner = GetParam().prepare(in, out);
    EXPECT_OK(runner(in, out, nullptr));
    return runner;
  }
};

TEST_P(Capture, TakesArraysThatWereAllocatedInIt) {
  const ProgramStream stream;
  expect_result(stream, [runner = warmed_up()](const float*, float*) { return runner; });
}

TEST_P(Capture, LetsSuchArraysBePlannedFor) {
  const ProgramStream stream;
  if (!GetParam().has_plan) warmed_up();
  expect_result(stream, GetParam().prepare);
}

TEST_P(Capture, RefusesHostArrays) {
  const ProgramStream stream;
  const std::vector<float> in = all(1);
  std::vector<float> out = all(0);
  const Way::Runner runner = GetParam().prepare(in.data(), out.data());
  static_cast<void>(stream.capture([&] {
    EXPECT_TRUE(
        refused(runner(in.data(), out.data(), stream.get()), "cannot be captured", TILEFLY_UNSUPPORTED));
  }));
}

INSTANTIATE_TEST_SUITE_P(, Capture, testing::ValuesIn(all_ways()));

TEST(CapturedWorkspace, MayBeAllocatedInTheCapture) {
  SKIP_WITHOUT_GPU();
  const ProgramStream stream;
  const std::vector<float> ones(64, 1);
  const tilefly_array signal = tilefly_vector(device_floats(ones), TILEFLY_F32, 64);
  const tilefly_array filter = tilefly_vector(device_floats(ones), TILEFLY_F32, 64);
  const tilefly_array out = tilefly_vector(device_floats(std::vector<float>(127)), TILEFLY_F32, 127);
  tilefly_options options{};
  options.solver = "segments";
  tilefly_plan* made = nullptr;
  EXPECT_OK(
      tilefly_plan_convolve(&made, &signal, &filter, &out, TILEFLY_LAST_AXIS, TILEFLY_MODE_FULL, &options));
  const OwnedPlan plan(made, tilefly_plan_destroy);
  const std::size_t bytes = tilefly_plan_workspace_bytes(made);
  ASSERT_GT(bytes, 0);
  const auto launch = stream.capture([&] {
    const auto workspace = allocate_on(stream, bytes / sizeof(float) + 1);
    const tilefly_launch lent{
        .size = 0, .stream = stream.get(), .workspace = workspace.get(), .workspace_bytes = bytes};
    const std::array<const void*, 2> inputs{signal.data, filter.data};
    EXPECT_OK(tilefly_run(made, inputs.data(), &out.data, &lent));
  });
  launch();
  EXPECT_NEAR(read_floats(static_cast<float*>(out.data), 64, stream.get()).back(), 64, 64 * tolerance);
}

TEST(CapturedPlan, IsKeptForAsLongAsItsGraph) {
  SKIP_WITHOUT_GPU();
  const ProgramStream stream;
  const auto plan = std::make_shared<const Plan>();
  std::function<void()> launch = stream.capture([&] { api::keep_for_graph(stream.get(), plan); });
  launch();
  api::clear_plan_cache();
  EXPECT_EQ(plan.use_count(), 2);
  launch = nullptr;
  stream.synchronize();
  // The driver says so from a thread of its own.
  for (int look = 0; look < 1000 && plan.use_count() > 1; ++look) {
    usleep(5000);
    api::clear_plan_cache();
  }
  EXPECT_EQ(plan.use_count(), 1);
}

}  // namespace
}  // namespace tilefly::test
