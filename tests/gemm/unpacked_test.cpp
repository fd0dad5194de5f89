// The products that read a and b where they lie. Each tile, type and orientation is a kernel to compile, so
// most tests here share one.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <string>
#include <vector>

#include "gemm/matrices.hpp"
#include "gemm/planning.hpp"
#include "gpu/device.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

using enum DType;

class Unpacked : public SolverTest {
 protected:
  /// Eleven of bf16x6's real slabs, the last of them ragged.
  static constexpr std::int64_t k = 333;

  static DType real_type() { return GetParam() == "dmma" ? f64 : f32; }
  static DType complex_type() { return GetParam() == "dmma" ? c128 : c64; }
  static std::array<DType, 2> types() { return {real_type(), complex_type()}; }

  /// Ragged tiles: few on the stand-in, and several waves of them on a GPU.
  static Trial product(DType type, const Entries& a, const Entries& b) {
    if (on_standin()) return {.type = type, .m = 43, .n = 22, .k = k, .a = {a}, .b = {b}};
    return {.type = type, .m = 301, .n = 150, .k = k, .a = {a}, .b = {b}};
  }

  /// The variant for a vast batch of such products, in which one block takes all of k.
  static std::string whole_depth(Trial trial) {
    trial.batch = {100'000};
    trial.k = k;
    return variants_of(GetParam(), problem_of(trial)).at(0);
  }

  static double roundings(const Trial& trial) {
    const auto depth = static_cast<double>(trial.k);
    return GetParam() == "bf16x6" ? 24 + depth / 16 : depth + 6;
  }

  static void expect_bound(const Trial& trial) {
    expect_within(roundings(trial), trial, run_trial(whole_depth(trial), trial));
  }
  static void expect_exact(const Trial& trial) {
    expect_within(0, trial, run_trial(whole_depth(trial), trial));
  }

  /// Dense and aligned, with a ragged inner side, and then misaligned too. Those take different copies.
  static void expect_each_alignment(Trial trial) {
    trial.c.entries = uniform(3);
    trial.alpha = is_complex(trial.type) ? Number(0.5, -2) : -2;
    trial.beta = 0.25;
    trial.batch = {on_standin() ? 2 : 9};
    const std::string solver = whole_depth(trial);
    for (const std::int64_t depth : {328, 327}) {
      for (const bool misaligned : {false, true}) {
        SCOPED_TRACE(testing::Message() << "k " << depth << ", misaligned " << misaligned);
        trial.k = depth;
        trial.misaligned = misaligned;
        trial.a.conjugate = misaligned;
        trial.b.conjugate = depth % 2 == 0;
        expect_within(roundings(trial), trial, run_trial(solver, trial));
      }
    }
  }

  static Trial oriented(DType type, Order a, Order b, Order c) {
    return {.type = type,
            .m = on_standin() ? 20 : 200,
            .n = on_standin() ? 12 : 136,
            .k = k,
            .a = {full_precision(1), a},
            .b = {full_precision(2), b},
            .c = {{}, c}};
  }
};

TEST_P(Unpacked, KeepsItsBound) {
  for (const DType type : types()) {
    expect_bound(product(type, gaussian(1), gaussian(2)));
    expect_bound(product(type, positive(1), positive(2)));
    expect_bound(product(type, spread(1, 55), spread(2, 55)));
  }
}

TEST_P(Unpacked, ManyWavesGiveTheSameBits) {
  Trial trial = product(real_type(), softmax(1), gaussian(2));
  trial.batch = {on_standin() ? 2 : 100};
  trial.a.shared = trial.b.shared = true;
  const Outcome outcome = run_trial(whole_depth(product(real_type(), {}, {})), trial);
  expect_within(roundings(trial), trial, outcome);
  const auto each = trial.m * trial.n;
  EXPECT_TRUE(std::equal(outcome.c.begin() + each, outcome.c.end(), outcome.c.begin()));
}

// From the subnormal numbers to the largest, in every slab, and then only ordinary ones.
TEST_P(Unpacked, AOneHotMatrixSelectsExactly) {
  const bool is_wide = is_double(real_type());
  const Entries any =
      with_entry(times(spread(1, is_wide ? 1000 : 135), 0x1p-10), 3, 3, is_wide ? DBL_MAX : FLT_MAX);
  for (const Entries& values : {any, spread(1, 40)}) {
    expect_exact(product(real_type(), values, one_hot(k)));
    expect_exact(product(complex_type(), transposed(one_hot(k)), values));
  }
}

TEST_P(Unpacked, IntegersAreExact) {
  const double largest = is_double(real_type()) ? 3e6 : 150;
  for (const DType type : types()) {
    expect_exact(product(type, integers(1, largest), integers(2, largest)));
    expect_exact(product(type, integers(1, largest * largest), integers(2, 1)));
  }
}

TEST_P(Unpacked, InfAndNanLandWhereTheExactProductHasThem) {
  const Entries a = with_entry(with_entry(uniform(1), 40, k - 1, INFINITY), 2, 70, NAN);
  const Entries b =
      with_entry(with_entry(with_entry(uniform(2), 3, 7, -INFINITY), k - 1, 9, 0), k - 1, 10, 0x1p-149);
  for (const DType type : types()) expect_accurate(whole_depth(product(type, a, b)), product(type, a, b));
}

TEST_P(Unpacked, AZeroAlphaOnTheDeviceHidesAAndB) {
  Trial trial = product(complex_type(), constant(NAN), constant(NAN));
  trial.c = {integers(3, 100)};
  trial.alpha = 0;
  trial.beta = {2, -1};
  trial.alpha_on_device = trial.beta_on_device = true;
  expect_exact(trial);
}

TEST_P(Unpacked, TakesEachOrientationAndAlignment) {
  expect_each_alignment(oriented(real_type(), Order::columns, Order::columns, Order::rows));
  expect_each_alignment(oriented(complex_type(), Order::scattered, Order::rows, Order::scattered));
}

// With k just past a multiple of the blocks' shares, the last blocks have little or nothing to
// add.
TEST_P(Unpacked, BlocksShareOutALongDepth) {
  if (!gpu::current_device().properties().has_clusters) GTEST_SKIP() << "no clusters";
  Trial trial{.type = complex_type(),
              .m = 12,
              .n = 14,
              .k = 2049,
              .a = {with_entry(full_precision(1), 4, 2048, INFINITY)},
              .c = {uniform(3)},
              .alpha = -2,
              .beta = 0.5,
              .batch = {GetParam() == "bf16x6" ? 1 : 2}};  // It shares out k only for a lone product.
  const std::string solver = with_partial_sums(GetParam(), trial);
  expect_accurate(solver, trial);
  trial.a.entries = full_precision(1);
  EXPECT_TRUE(run_trial(solver, trial).c == run_trial(solver, trial).c);
}

INSTANTIATE_TEST_SUITE_P(Solver, Unpacked, testing::Values("bf16x6", "dmma"), SolverTest::name);

class Bf16x6 : public Unpacked {
 protected:
  /// Each run of 32 depths is multiplied by its own power of two.
  static Entries by_slabs(const Entries& entries, const std::vector<int>& exponents) {
    return [=](std::int64_t line, std::int64_t depth) {
      return entries(line, depth) * std::ldexp(1.0, exponents[depth / 32 % exponents.size()]);
    };
  }
};

// The bound has the least room at the least k. These values leave the largest second and third pieces.
TEST_P(Bf16x6, KeepsItsBoundAtTheLeastDepth) {
  const auto worst = [](std::uint64_t seed) -> Entries {
    return [draw = integers(seed, 3)](std::int64_t row, std::int64_t column) {
      return Number(1, 1) * (1 + 0x1p-8 - 0x1p-17 - 0x1p-21) + draw(row, column) * 0x1p-23;
    };
  };
  for (const DType type : types()) {
    // Zeros add no error, and let it share its kernel.
    const Trial trial = product(type, padded(worst(1), 32), worst(2));
    expect_within(24 + 2, trial, run_trial(whole_depth(trial), trial));
  }
  expect_accurate(GetParam(), {.m = 16, .n = 24, .k = 32, .a = {worst(1)}, .b = {worst(2)}});
}

// Each slab adds about as much to the sum, so one that is dropped or wrongly scaled shows.
TEST_P(Bf16x6, SlabsThatDoNotSplitTakeTurnsWithLiftedOnes) {
  // Tiny values lift the slabs after them. Those may be tiny, ordinary, or too large to lift.
  const std::vector<int> a{0, -125, -125, -120, -40, 50, 0, -125, 50, -125, -125};
  const std::vector<int> b{-90, 35, 35, 30, -50, -140, -90, 35, -140, 35, 35};
  for (const DType type : types()) {
    expect_bound(product(type, by_slabs(full_precision(1), a), transposed(by_slabs(full_precision(2), b))));
    expect_bound(product(type, by_slabs(full_precision(1), b), transposed(by_slabs(full_precision(2), a))));
  }
}

TEST_P(Bf16x6, LiftedSlabsSelectExactlyAndDoNotOverflow) {
  for (const DType type : types()) {
    expect_exact(product(type, times(full_precision(1), 0x1p-120), one_hot(k)));
    // After one tiny entry come the largest values that are lifted, and then larger ones.
    const auto large = [](std::uint64_t seed) {
      return with_entry(by_slabs(positive(seed), {0, 44, 44, 50, 58, 0}), 0, 0, 0x1.234p-135);
    };
    expect_bound(product(type, large(1), transposed(large(2))));
  }
}

// Line 0 has an Inf in each of two slabs, so later ones stay on the bf16 tensor cores. There an Inf of either
// sign meets ordinary values, a zero, a tiny value and another Inf.
TEST_P(Bf16x6, InfIsSplitOnceItIsCommon) {
  const auto with_infinities = [](std::uint64_t seed, std::int64_t first_depth) -> Entries {
    return [=, draw = full_precision(seed)](std::int64_t line, std::int64_t depth) -> Number {
      if (line == 0 && (depth == 1 || depth == 33)) return INFINITY;
      if (line > 0 && line < 7 && depth == first_depth + line) return line % 2 == 0 ? INFINITY : -INFINITY;
      if (line == 8 && depth > 96) return depth % 2 == 0 ? 0 : -0x1p-149;
      return draw(line, depth);
    };
  };
  for (const DType type : types()) {
    for (const std::int64_t first_depth : {100, 110})
      expect_bound(product(type, with_infinities(1, 100), transposed(with_infinities(2, first_depth))));
  }
}

// In bf16, 1e30 is rounded up, so the products of its lesser pieces overflow too, and with the other sign.
TEST_P(Bf16x6, ASumThatOverflowsIsAnInfOfItsOwnSign) {
  const Trial trial = product(f32, constant(1e30), constant(1e30));
  expect_exactly(whole_depth(trial), trial, constant(INFINITY));
}

// Left in the tensor cores, which round toward zero, such a sum would lose hundreds of roundings' worth.
TEST_P(Bf16x6, ALongPositiveSumIsNotBiased) {
  Trial trial = product(f32, positive(1), positive(2));
  trial.k = 2000;
  expect_within(16, trial, run_trial(whole_depth(trial), trial));
}

INSTANTIATE_TEST_SUITE_P(Solver, Bf16x6, testing::Values("bf16x6"), SolverTest::name);

class LargeUnpacked : public Unpacked {
 protected:
  static std::vector<DType> all_types() {
    if (GetParam() == "bf16x6") return {f32, c64};
    return {f32, c64, f64, c128};
  }
};

TEST_P(LargeUnpacked, TakesEveryOrientationAndAlignment) {
  constexpr std::array orders{Order::rows, Order::columns, Order::scattered};
  for (const DType type : all_types()) {
    for (std::size_t a = 0; a < orders.size(); ++a) {
      for (std::size_t b = 0; b < orders.size(); ++b) {
        SCOPED_TRACE(testing::Message() << "orders " << a << " and " << b);
        expect_each_alignment(oriented(type, orders[a], orders[b], orders[(a + b) % orders.size()]));
      }
    }
  }
}

TEST_P(LargeUnpacked, EveryCandidateKeepsTheBound) {
  using Sides = std::array<std::int64_t, 4>;
  for (const DType type : all_types()) {
    for (const auto& [members, m, n, depth] : {Sides{1, 17, 9, 3001}, Sides{300, 47, 45, 70},
                                               Sides{1, 5001, 23, 200}, Sides{1, 2100, 1900, 100}}) {
      if (on_standin() && members * m * n > 1000) continue;
      const Trial trial{.type = type,
                        .m = m,
                        .n = n,
                        .k = depth,
                        .a = {full_precision(1)},
                        .c = {uniform(3)},
                        .beta = 2,
                        .batch = {members}};
      for (const std::string& variant : variants_of(GetParam(), problem_of(trial))) {
        SCOPED_TRACE(variant);
        expect_within(roundings(trial), trial, run_trial(variant, trial));
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, LargeUnpacked, testing::Values("bf16x6", "dmma"), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
