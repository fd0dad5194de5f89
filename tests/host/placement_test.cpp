// The automatic back end: when it goes to the GPU, and how it comes back.
#include "api/placement.hpp"

#include <gmock/gmock.h>

#include "api/arrays.hpp"
#include "api/private/common.hpp"
#include "gpu/support.hpp"
#include "planner/setup_budget.hpp"

namespace tilefly::test {
namespace {

TEST(SetupBudget, RepeatedWorkEarnsTheStart) {
  SetupBudget budget;
  const SetupBudget::Bid bid{.identity = 1, .saving = 0.25, .set_up = 0.5, .start = 0.5};
  for (int call = 1; call <= 6; ++call) EXPECT_EQ(budget.approves(bid), call >= 4) << call;
  budget.start_over();
  EXPECT_FALSE(budget.approves(bid));
}

TEST(SetupBudget, WorkThatNeverRepeatsRisksOneSetUp) {
  SetupBudget budget;
  int approved = 0;
  for (std::uint64_t identity = 0; identity < 10000; ++identity) {
    for (int call = 0; call < 4; ++call)
      approved += budget.approves({.identity = identity, .saving = 0.25, .set_up = 1}) ? 1 : 0;
  }
  EXPECT_EQ(approved, 1);
  EXPECT_TRUE(budget.approves({.identity = 1, .saving = 1.5, .set_up = 1}));
}

TEST(SetupBudget, ADebtDoesNotKeepLongWorkOffTheGpu) {
  SetupBudget budget;
  while (!budget.approves({.identity = 1, .saving = 0.25, .set_up = 1})) {
  }
  int calls = 1;
  while (calls < 100 && !budget.approves({.identity = 2, .saving = 0.25, .set_up = 1})) ++calls;
  EXPECT_EQ(calls, 40);
}

HostWork square_product(double side, double batch = 1) {
  return {.is_product = true,
          .type = DType::f64,
          .operations = batch * 2 * side * side * side,
          .bytes_read = batch * 16 * side * side,
          .bytes_written = batch * 8 * side * side};
}

TEST(Placement, TheLinkCountsAgainstTheGpu) {
  api::Options options = api::read_options(nullptr);
  options.threads = 16;
  EXPECT_GT(api::saving_on_gpu(square_product(4096), options, nullptr), 0);
  EXPECT_LT(api::saving_on_gpu(square_product(8, 1e6), options, nullptr), 0);

  HostWork transforms{.operations = 1e5 * transform_operations(4096, true),
                      .bytes_read = 3e9,
                      .bytes_written = 3e9,
                      .cpu_threads = 1};
  const double saving = api::saving_on_gpu(transforms, options, nullptr);
  EXPECT_GT(saving, 0);
  transforms.transform_bytes = 2e9;
  options.max_device_bytes = 1 << 30;
  EXPECT_LT(api::saving_on_gpu(transforms, options, nullptr), saving);
}

PlacementReason weighed(const HostWork& work) {
  PlacementReason reason{};
  EXPECT_OK(tilefly_private_choose_backend(&work, 1, &reason));
  return reason;
}

/// c = a b + beta c on ones, with one thread, which is just large enough for the GPU to win.
class Product {
 public:
  tilefly_status run(double beta_value = 0, std::int32_t backend = TILEFLY_BACKEND_AUTO) {
    const tilefly_options options = options_with(backend);
    const tilefly_array beta = tilefly_scalar(&beta_value, TILEFLY_F64);
    std::ranges::fill(c_, 1);
    expected_ = side + beta_value;
    return tilefly_gemm(nullptr, &factor_, &factor_, &beta, &result_, &options);
  }

  OwnedPlan plan() {
    const tilefly_options options = options_with(TILEFLY_BACKEND_AUTO);
    tilefly_plan* plan = nullptr;
    EXPECT_OK(tilefly_plan_gemm(&plan, nullptr, &factor_, &factor_, nullptr, &result_, &options));
    return {plan, tilefly_plan_destroy};
  }

  tilefly_status run(const OwnedPlan& plan, const tilefly_launch& launch) {
    const std::array<const void*, 4> inputs{nullptr, factor_.data, factor_.data, nullptr};
    std::ranges::fill(c_, 1);
    expected_ = side;
    return tilefly_run(plan.get(), inputs.data(), &result_.data, &launch);
  }

  [[nodiscard]] bool is_right() const { return std::ranges::count(c_, expected_) == side * side; }

 private:
  static constexpr std::int64_t side = 300;

  static tilefly_options options_with(std::int32_t backend) {
    tilefly_options options{};
    options.backend = backend;
    options.threads = 1;
    options.max_device_bytes = 1 << 19;  // Less than the output.
    return options;
  }

  std::vector<double> ones_ = std::vector<double>(side * side, 1);
  std::vector<double> c_ = ones_;
  tilefly_array factor_ = tilefly_matrix(ones_.data(), TILEFLY_F64, side, side);
  tilefly_array result_ = tilefly_matrix(c_.data(), TILEFLY_F64, side, side);
  double expected_ = 0;
};

void earn_the_gpu() { EXPECT_EQ(weighed(square_product(1e5)), PlacementReason::gpu_is_faster); }

/// The log of a new process must match.
#define EXPECT_LOG(pattern, ...)                  \
  const ScopedVariable log("TILEFLY_LOG", "1");   \
  GTEST_FLAG_SET(death_test_style, "threadsafe"); \
  EXPECT_EXIT(run_and_exit(__VA_ARGS__), testing::ExitedWithCode(0), pattern)

TEST(Placement, WorkMovesToTheGpuOnceItHasEarnedTheStart) {
  SKIP_WITHOUT_GPU();
  EXPECT_LOG("on the CPU, because the work so far would not repay.*on GPU 0.*because the GPU is faster", [] {
    Product product;
    EXPECT_OK(product.run());
    EXPECT_FALSE(gpu::driver_is_loaded());
    earn_the_gpu();
    EXPECT_OK(product.run(2));
    EXPECT_TRUE(product.is_right());
    EXPECT_EQ(weighed(square_product(10)), PlacementReason::small);
    EXPECT_EQ(weighed(square_product(4, 1e7)), PlacementReason::cpu_is_faster);
  });
}

TEST(Placement, WithoutAGpuItStaysOnTheCpu) {
  const ScopedVariable real("CUDA_VISIBLE_DEVICES", "");
  const ScopedVariable standin("TILEFLY_STANDIN_DEVICES", "");
  EXPECT_LOG("on the CPU, because there is no GPU", [] {
    EXPECT_EQ(weighed(square_product(1e5)), PlacementReason::no_gpu);
    EXPECT_EQ(weighed(square_product(4, 1e7)), PlacementReason::cpu_is_faster);
    Product product;
    EXPECT_OK(product.run());
    EXPECT_TRUE(product.is_right());
  });
}

TEST(Placement, APlanOnTheGpuAsksForNoWorkspace) {
  SKIP_WITHOUT_GPU();
  EXPECT_IN_NEW_PROCESS([] {
    earn_the_gpu();
    Product product;
    const OwnedPlan plan = product.plan();
    EXPECT_THAT(tilefly_plan_describe(plan.get()), testing::StartsWith("staging"));
    EXPECT_EQ(tilefly_plan_workspace_bytes(plan.get()), 0);
    char on_host = 0;
    EXPECT_OK(product.run(plan, {.size = 0, .stream = nullptr, .workspace = &on_host, .workspace_bytes = 1}));
    EXPECT_TRUE(product.is_right());
    reset_device();
    EXPECT_OK(product.run(plan, {}));
    EXPECT_TRUE(product.is_right());
  });
}

struct Fault {
  const char* name;
  double beta;
};

using PlacementAfter = testing::TestWithParam<Fault>;

TEST_P(PlacementAfter, AFaultTheCpuFinishes) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_LOG("on the CPU, because the GPU was full, or failed", [] {
    earn_the_gpu();
    const ScopedVariable fault("TILEFLY_STANDIN_FAULT", GetParam().name);
    Product product;
    EXPECT_OK(product.run(GetParam().beta));
    EXPECT_TRUE(product.is_right());
    EXPECT_NE(weighed(square_product(1000)), PlacementReason::gpu_is_faster);
  });
}

INSTANTIATE_TEST_SUITE_P(, PlacementAfter,
                         testing::Values(Fault{"full", 2}, Fault{"upload", 2}, Fault{"download", 2},
                                         Fault{"second download", 0}),
                         [](const auto& test) { return std::to_string(test.index); });

TEST(Placement, AFaultIsReportedIfTheGpuWasAskedForOrTheInputIsLost) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_IN_NEW_PROCESS([] {
    Product product;
    {
      const ScopedVariable fault("TILEFLY_STANDIN_FAULT", "full");
      EXPECT_EQ(product.run(2, TILEFLY_BACKEND_GPU), TILEFLY_NO_MEMORY);
      EXPECT_TRUE(tilefly_private_can_retry());
    }
    earn_the_gpu();
    const ScopedVariable fault("TILEFLY_STANDIN_FAULT", "second download");
    EXPECT_EQ(product.run(2), TILEFLY_DEVICE_ERROR);
    EXPECT_FALSE(tilefly_private_can_retry());
  });
}

TEST(Placement, APlanStaysOnTheCpuAfterAFault) {
  SKIP_WITHOUT_STANDIN();
  EXPECT_LOG("on GPU 0[^\n]*\n[^\n]*cannot be used[^\n]*\n[^\n]*on the CPU[^\n]*\n$", [] {
    earn_the_gpu();
    Product product;
    const OwnedPlan plan = product.plan();
    const ScopedVariable fault("TILEFLY_STANDIN_FAULT", "upload");
    for (int run = 0; run < 2; ++run) {
      EXPECT_OK(product.run(plan, {}));
      EXPECT_TRUE(product.is_right());
    }
  });
}

TEST(Placement, TheGpuIsUsedWhereNoMemoryCanBePinned) {
  SKIP_WITHOUT_STANDIN();
  const ScopedVariable fault("TILEFLY_STANDIN_FAULT", "unpinned");
  EXPECT_IN_NEW_PROCESS([] {
    Product product;
    EXPECT_OK(product.run(0, TILEFLY_BACKEND_GPU));
    EXPECT_TRUE(product.is_right());
  });
}

}  // namespace
}  // namespace tilefly::test
