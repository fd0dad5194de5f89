// Where the parts of a call go, and what happens when the GPU fails among them. This program stands in front
// of libtilefly with a GPU of its own, which computes on the CPU and fails when it is told to.
#include <dlfcn.h>

#include <cstdlib>
#include <set>

#include "api/private/common.hpp"
#include "base/config.h"
#include "compat/blas/trial.hpp"

namespace {

struct Gpu {
  double least_operations = 0;  ///< Of work that it wins.
  int failing_product = -1;
  bool can_retry = true;

  int counted_runs = 0;  ///< Toward earning its set-up.
  int products = 0;
  double operations = 0;  ///< Of the products that it finished.
  double fewest_operations = 1e99;
  int cpu_products = 0;
  std::int32_t accuracy = -1;
} gpu;

double operations_of(const tilefly_array& a, const tilefly_array& b) {
  return (a.dtype >= TILEFLY_C64 ? 8 : 2) * static_cast<double>(a.shape[0] * a.shape[1] * b.shape[1]);
}

}  // namespace

tilefly_status tilefly_private_find_gpu() { return TILEFLY_OK; }

bool tilefly_private_can_retry() { return gpu.can_retry; }

tilefly_status tilefly_private_choose_backend(const tilefly::HostWork* work, int runs,
                                              tilefly::PlacementReason* reason) {
  using tilefly::PlacementReason;
  gpu.counted_runs += runs;
  *reason = work->operations >= gpu.least_operations ? PlacementReason::gpu_is_faster
                                                     : PlacementReason::cpu_is_faster;
  return TILEFLY_OK;
}

tilefly_status tilefly_gemm(const tilefly_array* alpha, const tilefly_array* a, const tilefly_array* b,
                            const tilefly_array* beta, const tilefly_array* c,
                            const tilefly_options* options) {
  gpu.accuracy = options->accuracy;
  if (options->backend == TILEFLY_BACKEND_CPU) {
    ++gpu.cpu_products;
  } else {
    if (gpu.products++ == gpu.failing_product) return TILEFLY_NO_MEMORY;
    gpu.operations += operations_of(*a, *b);
    gpu.fewest_operations = std::min(gpu.fewest_operations, operations_of(*a, *b));
  }
  tilefly_options on_cpu = *options;
  on_cpu.backend = TILEFLY_BACKEND_CPU;
  return reinterpret_cast<decltype(tilefly_gemm)*>(dlsym(RTLD_NEXT, "tilefly_gemm"))(alpha, a, b, beta, c,
                                                                                     &on_cpu);
}

namespace tilefly::test {
namespace {

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_forced() { return variable("TILEFLY_BACKEND") == "gpu"; }

/// Each has at least one product above least_operations_for_gpu.
std::vector<BlasCall> large_calls() {
  return {{.routine = "dgemm", .m = 140, .n = 130, .k = 120},
          {.routine = "chemm", .side = 'R', .m = 3, .n = 1030},
          {.routine = "cher2k", .triangle = 'L', .operation = 'C', .n = 1030, .k = 3},
          {.routine = "ztrmm", .side = 'R', .operation = 'C', .m = 140, .n = 260},
          {.routine = "ctrsm", .triangle = 'L', .m = 260, .n = 140}};
}

TEST(BlasDispatch, ACallGoesOnElsewhereWhicheverProductFails) {
  for (const BlasCall& call : large_calls()) {
    gpu = {};
    ASSERT_TRUE(is_exact(call));
    ASSERT_GT(gpu.products, 0) << call.routine;
    for (const int failing : std::set{0, gpu.products / 2, gpu.products - 1}) {
      gpu = {.failing_product = failing};
      EXPECT_TRUE(is_exact(call)) << "when product " << failing << " fails";
      EXPECT_EQ(gpu.products, failing + 1) << call.routine << " went back to the GPU";
      EXPECT_TRUE(gpu.cpu_products > 0 || !is_forced()) << call.routine;
    }
  }
}

TEST(BlasDispatch, OnlyProductsThatAreWorthItGoToTheGpu) {
  const BlasCall call = large_calls().back();
  const double all_operations = 4.0 * call.m * call.m * call.n;
  gpu = {.least_operations = all_operations / 3};
  ASSERT_TRUE(is_exact(call));
  if (is_forced()) {
    EXPECT_GT(gpu.operations, 0.85 * all_operations);
  } else {
    EXPECT_EQ(gpu.products, 1);
    EXPECT_GE(gpu.fewest_operations, gpu.least_operations);
  }
}

TEST(BlasDispatch, ACallCountsOnceHoweverItIsCutUp) {
  for (const BlasCall& call : large_calls()) {
    gpu = {};
    ASSERT_TRUE(is_exact(call));
    EXPECT_EQ(gpu.counted_runs, is_forced() ? 0 : 1) << call.routine;
  }
}

TEST(BlasDispatch, TheAccuracyIsIeeeUnlessTheVariableChooses) {
  gpu = {};
  ASSERT_TRUE(is_exact(large_calls().front()));
  EXPECT_EQ(gpu.accuracy, variable("TILEFLY_ACCURACY").empty() ? TILEFLY_ACCURACY_IEEE : 0);
}

/// Whether the result is right. The two share one element, which is 0 before and after, so that any BLAS
/// gets them right.
bool multiplies_into_a_factor() {
  constexpr int side = 130;
  constexpr int area = side * side;
  const std::vector<double> zeros(area);
  std::vector<double> both(2 * area - 1, 1);
  both[area - 1] = 0;
  invoke({.routine = "dgemm", .m = side, .n = side, .k = side, .beta = 7},
         {both.data(), side, zeros.data(), side, &both[area - 1], side});
  return both.back() == 7;
}

TEST(BlasDispatch, AnOutputThatOverlapsAFactorIsLeftToTheNextBlas) {
#ifndef TILEFLY_BLAS_LIBRARY
  GTEST_SKIP() << "there is no next BLAS";
#endif
  if (is_forced()) GTEST_SKIP() << "nothing is passed on";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  gpu = {};
  // In a new process, since the variable is read once.
  EXPECT_EXIT(
      {
        setenv("TILEFLY_LOG", "1", 1);
        std::exit(multiplies_into_a_factor() && gpu.products == 1 ? 0 : 1);
      },
      testing::ExitedWithCode(0), "dgemm_: passed on, because Tilefly refused its arguments");
}

TEST(BlasDispatch, AFailureThatSpoiltTheOutputEndsTheProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  gpu = {.failing_product = 0, .can_retry = false};
  EXPECT_DEATH(static_cast<void>(is_exact(large_calls().front())), "tilefly: dgemm_: ");
}

}  // namespace
}  // namespace tilefly::test
