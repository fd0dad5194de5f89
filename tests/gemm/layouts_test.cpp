// Seeded products of every type, layout and batch, on every solver.
#include <array>
#include <random>

#include "gemm/matrices.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

class Layouts : public SolverTest {
 protected:
  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return std::data(values)[random_() % values.size()];
  }

  bool sometimes() { return random_() % 3 == 0; }
  Order any_order() { return one_of({Order::rows, Order::columns, Order::padded_rows, Order::scattered}); }

  Matrix any_input() {
    return {
        .entries = uniform(random_()), .order = any_order(), .conjugate = sometimes(), .shared = sometimes()};
  }

  Trial any_trial(DType type) {
    const auto scalar = [&](Number value) { return is_complex(type) ? value : value.real(); };
    Trial trial{.type = type,
                .m = one_of({1, 2, 17, 64, 131}),
                .n = one_of({1, 3, 32, 66, 129}),
                .k = depth(1) + one_of({0, 7, 16, 70, 140}),
                .a = any_input(),
                .b = any_input(),
                .c = {.entries = uniform(random_()), .order = any_order()},
                .alpha = scalar(one_of<Number>({1, {-0.75, 0.5}})),
                .beta = scalar(one_of<Number>({0, 1, {0.5, -2}})),
                .wide_output = is_half(type) && sometimes(),
                .alpha_on_device = sometimes(),
                .beta_on_device = sometimes(),
                .misaligned = sometimes()};
    if (trial.m * trial.n < 600) trial.batch = one_of<std::vector<std::int64_t>>({{}, {3}, {2, 2}});
    return trial;
  }

  static bool is_unpacked() { return GetParam() == "bf16x6" || GetParam() == "dmma"; }
  static bool compiles_each() { return is_unpacked() || GetParam() == "fitted"; }

  /// `count`, or 1 where a trial takes seconds. LargeLayouts has more of those.
  static int few(int count) {
    return is_unpacked() || (on_standin() && GetParam().starts_with("residue")) ? 1 : count;
  }

  /// `count` trials that the solver takes, if it takes the type at all.
  void sweep(DType type, int count) {
    if (!takes(GetParam(), {.type = type, .k = depth(1)})) GTEST_SKIP() << "it takes no " << name_of(type);
    if (!is_on_gpu(GetParam()) || (!on_standin() && !compiles_each())) count *= 4;
    while (count > 0 && !HasFailure()) {
      const Trial trial = any_trial(type);
      if (!takes(GetParam(), trial)) continue;
      SCOPED_TRACE(testing::Message()
                   << trial.m << "x" << trial.n << "x" << trial.k << ", " << count-- << " to go");
      expect_accurate(GetParam(), trial);
    }
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_P(Layouts, Single) { sweep(DType::f32, few(10)); }
TEST_P(Layouts, SingleComplex) { sweep(DType::c64, few(6)); }
TEST_P(Layouts, Double) { sweep(DType::f64, few(3)); }
TEST_P(Layouts, DoubleComplex) { sweep(DType::c128, few(3)); }
TEST_P(Layouts, Half) { sweep(DType::f16, 4); }
TEST_P(Layouts, BrainHalf) { sweep(DType::bf16, 4); }

// Small integers are exact even in TF32 and in half-precision partial sums.
TEST_P(Layouts, EveryAccuracy) {
  for (const std::int32_t accuracy : {TILEFLY_ACCURACY_IEEE, TILEFLY_ACCURACY_FAST}) {
    for (const DType type : {DType::f32, DType::c64, DType::f64, DType::f16}) {
      const Trial trial{.type = type,
                        .m = 16,
                        .n = 24,
                        .k = depth(32),
                        .a = {integers(1, 3)},
                        .b = {integers(2, 3)},
                        .accuracy = accuracy};
      if (takes(GetParam(), trial)) expect_accurate(GetParam(), trial);
    }
  }
}

// With few outputs, cuBLAS shares out a long k. Each share's sum is too large for f16 here.
TEST_P(Layouts, HalfPrecisionSumsThatCancelDoNotOverflow) {
  const std::int64_t k = side(on_standin() && is_on_gpu(GetParam()) ? 256 : 16384);
  const Trial trial{.type = DType::f16,
                    .m = 16,
                    .n = 24,
                    .k = k,
                    .a = {[k](std::int64_t, std::int64_t index) { return Number(index < k / 2 ? 64 : -64); }},
                    .b = {constant(64)}};
  if (takes(GetParam(), trial)) expect_exactly(GetParam(), trial, constant(0));
}

TEST_P(Layouts, TheMostBatchAxes) {
  expect_accurate(GetParam(), {.type = single(), .m = 2, .n = 3, .k = depth(4), .batch = {2, 1, 2, 1, 1, 2}});
}

TEST_P(Layouts, SidesLongerThanAnyBlock) {
  const std::int64_t length = side(on_standin() && is_on_gpu(GetParam()) ? 260 : 1100);
  expect_accurate(GetParam(), {.type = single(), .m = length, .n = 2, .k = length});
  expect_accurate(GetParam(), {.type = single(), .m = 2, .n = length, .k = depth(3)});
}

// The CPU's vectors are as wide as a column allows, and the last overlaps the one before.
class TinyColumns : public SolverTest {};

TEST_P(TinyColumns, OfEveryLength) {
  for (const DType type : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    for (std::int64_t rows = 1; rows <= 35; ++rows) {
      const Order order = rows % 3 == 0 ? Order::rows : Order::columns;
      Trial trial{.type = type,
                  .m = rows,
                  .n = 36 - rows,
                  .k = 3,
                  .a = {uniform(1), order},
                  .b = {.entries = uniform(2), .order = order, .conjugate = rows % 2 == 0},
                  .c = {constant(NAN), order},
                  .alpha = is_complex(type) ? Number(2, -1) : 2,
                  .batch = {2},
                  .misaligned = true};
      expect_accurate(GetParam(), trial);
      trial.c.entries = uniform(3);
      trial.beta = trial.alpha / 3.0;
      expect_accurate(GetParam(), trial);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, TinyColumns, testing::Values("cpu-tiny"), SolverTest::name);

// Some complex ones go to gemv, in pieces, with conjugates that it does not have.
class BlasVectors : public SolverTest {};

TEST_P(BlasVectors, InEveryLayoutAndConjugation) {
  using Sides = std::array<std::int64_t, 3>;
  for (const DType type : {DType::f32, DType::f64, DType::c64, DType::c128}) {
    for (const auto& [m, n, k] :
         {Sides{1, 1, 16}, Sides{1, 50, 15}, Sides{1, 50, 50}, Sides{27, 1, 256}, Sides{1, 7, 257},
          Sides{256, 1, 16}, Sides{1, 255, 17}, Sides{257, 1, 16}, Sides{256, 1, 256}}) {
      for (unsigned flags = 0; flags < 64; ++flags) {
        const auto has = [flags](unsigned bit) { return (flags >> bit & 1U) != 0; };
        const auto order = [&](unsigned bit) { return has(bit) ? Order::padded_rows : Order::columns; };
        const Trial trial{.type = type,
                          .m = m,
                          .n = n,
                          .k = k,
                          .a = {.entries = uniform(1), .order = order(0), .conjugate = has(1)},
                          .b = {.entries = uniform(2), .order = order(2), .conjugate = has(3)},
                          .c = {has(4) ? uniform(3) : constant(NAN), order(5)},
                          .alpha = is_complex(type) ? Number(2, -1) : 2,
                          .beta = has(4) ? 0.5 : 0};
        SCOPED_TRACE(testing::Message() << m << "x" << n << "x" << k << ", flags " << flags);
        if (takes(GetParam(), trial)) expect_accurate(GetParam(), trial);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, BlasVectors, testing::Values("blas"), SolverTest::name);

TEST_P(Layouts, TablesOfPointers) {
  if (!takes(GetParam(), {.type = single(), .k = depth(1), .a = {.entries = {}, .table = true}}))
    GTEST_SKIP() << "it takes no tables";
  for (const unsigned tables : {7U, 1U, 2U, 4U}) {
    const DType type = tables % 2 == 1 ? single() : DType::c64;
    Trial trial;
    do {
      trial = any_trial(type);
      trial.batch = tables == 7 ? std::vector<std::int64_t>{2, 3} : std::vector<std::int64_t>{5};
      trial.a.table = (tables & 1U) != 0;
      trial.b.table = (tables & 2U) != 0;
      trial.c.table = (tables & 4U) != 0;
    } while (trial.m * trial.n > 1200 || !takes(GetParam(), trial));
    SCOPED_TRACE(tables);
    expect_accurate(GetParam(), trial);
    if (few(4) == 1) break;
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, Layouts, SolverTest::all(), SolverTest::name);

class LargeLayouts : public Layouts {};

TEST_P(LargeLayouts, Single) { sweep(DType::f32, 12); }
TEST_P(LargeLayouts, SingleComplex) { sweep(DType::c64, 12); }
TEST_P(LargeLayouts, Double) { sweep(DType::f64, 12); }
TEST_P(LargeLayouts, DoubleComplex) { sweep(DType::c128, 12); }

INSTANTIATE_TEST_SUITE_P(Solver, LargeLayouts, testing::Values("residue", "residue-mma", "bf16x6", "dmma"),
                         SolverTest::name);

}  // namespace
}  // namespace tilefly::test
