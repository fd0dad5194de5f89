// Every routine, by every interface, with every flag. drop_in_test.sh runs these again on each back end.
#include "compat/blas/trial.hpp"

namespace tilefly::test {
namespace {

constexpr Interface interfaces[] = {Interface::fortran, Interface::lower_case_fortran,
                                    Interface::column_major, Interface::row_major};

class BlasRoutine : public testing::TestWithParam<std::string> {
 protected:
  static void expect_exact(const BlasCall& call, int order, int other) {
    for (const BlasCall& flagged : with_all_flags(call))
      ASSERT_TRUE(is_exact(with_sizes(flagged, order, other)));
  }

  /// Enough for two levels of the routine's recursion on the CPU.
  static int deep_order() { return BlasCall{.routine = GetParam()}.is_triangular() ? 75 : 261; }
};

TEST_P(BlasRoutine, TakesEveryFlagByEveryInterface) {
  for (const Interface interface : interfaces) {
    expect_exact({.routine = GetParam(), .interface = interface}, 37, 9);
    expect_exact({.routine = GetParam(), .interface = interface}, 1, 1);
  }
}

TEST_P(BlasRoutine, IsRightAcrossItsRecursion) {
  expect_exact({.routine = GetParam()}, deep_order(), 3);
  expect_exact({.routine = GetParam(), .interface = Interface::row_major, .beta = 0}, deep_order() / 2, 2);
}

TEST_P(BlasRoutine, ReadsNothingThatAZeroMultiplies) {
  for (const double alpha : {0, 1}) {
    for (const double beta : {0, 1, 2})
      expect_exact({.routine = GetParam(), .alpha = alpha, .beta = beta}, 35, 4);
  }
}

TEST_P(BlasRoutine, TakesEmptyMatrices) {
  for (const double beta : {0, 1, 2}) {
    expect_exact({.routine = GetParam(), .beta = beta}, 0, 3);
    expect_exact({.routine = GetParam(), .beta = beta}, 3, 0);
    EXPECT_TRUE(is_exact({.routine = GetParam(), .m = 2, .n = 3, .k = 0, .beta = beta}));
  }
}

/// The smallest call that reaches a GPU, for one as slow as the stand-in.
TEST_P(BlasRoutine, TakesEveryFlagOnce) { expect_exact({.routine = GetParam()}, 33, 2); }

INSTANTIATE_TEST_SUITE_P(All, BlasRoutine, testing::ValuesIn(blas_routines()),
                         [](const auto& routine) { return routine.param; });

TEST(BlasRoutines, AreThirty) { EXPECT_EQ(blas_routines().size(), 30U); }

/// On a GPU, the blocks on the diagonal are larger.
TEST(BlasRoutines, AreRightAcrossTheRecursionForAGpu) {
  EXPECT_TRUE(is_exact({.routine = "dsymm", .side = 'R', .m = 2, .n = 1030}));
  EXPECT_TRUE(is_exact({.routine = "ssyrk", .triangle = 'L', .n = 1030, .k = 2}));
}

}  // namespace
}  // namespace tilefly::test
