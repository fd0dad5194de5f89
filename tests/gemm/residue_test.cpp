// The residue product's contract, entry by entry, and the way that its guard sends each input.
#include <cmath>
#include <cstdlib>
#include <vector>

#include "gemm/matrices.hpp"
#include "gemm/planning.hpp"
#include "solvers/gemm/residue/basis.hpp"
#include "solvers/gemm/residue/tiling.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

using enum DType;

/// The moduli that a product took beyond the fewest, or this.
constexpr int plain_way = -1;

/// Dense data is within so many times u |a| |b|, whatever k is.
constexpr double dense_roundings = 3;

/// In units of one tile's workspace at the least k, with room for the summaries.
std::size_t room_for(DType type, std::size_t tiles) {
  return tiles * residue::most_planes(type) * (84 << 10);
}

class Residue : public SolverTest {
 protected:
  static std::int64_t m() { return on_standin() ? 22 : 700; }
  static std::int64_t n() { return on_standin() ? 27 : 650; }
  static std::int64_t k() { return on_standin() ? 128 : 384; }

  /// One tile on the stand-in, and several waves of them on a GPU.
  static Trial product(DType type, const Entries& a, const Entries& b) {
    return {.type = type, .m = m(), .n = n(), .k = k(), .a = {a}, .b = {b}, .keeps_workspace = true};
  }

  /// The stand-in has time for only one.
  static std::vector<DType> types(DType on_the_standin) {
    if (on_standin()) return {on_the_standin};
    return {f64, c64, c128};
  }

  /// Of the last part, which has the last row and the last column.
  static int extra_moduli(const Outcome& outcome) {
    const auto decision = outcome.in_workspace<kernels::Decision>(0);
    return decision.is_plain != 0 ? plain_way : static_cast<int>(decision.basis);
  }

  /// Checks the usual bound, or `roundings`, and returns the extra moduli.
  static int way_of(const Trial& trial, double roundings = static_cast<double>(k())) {
    const Outcome outcome = run_trial(GetParam(), trial);
    expect_within(roundings, trial, outcome);
    return extra_moduli(outcome);
  }

  static void expect_fewest_moduli(DType on_the_standin, const Entries& a, const Entries& b) {
    for (const DType type : types(on_the_standin)) EXPECT_EQ(way_of(product(type, a, b)), 0) << name_of(type);
  }

  static void expect_plain_way(DType on_the_standin, const Entries& a, const Entries& b) {
    for (const DType type : types(on_the_standin))
      EXPECT_EQ(way_of(product(type, a, b)), plain_way) << name_of(type);
  }

  /// Entries that are scaled by `factor` of how far they are from the diagonal, which wraps round.
  static Entries off_diagonal(std::uint64_t seed, double (*factor)(double)) {
    return [=, draw = full_precision(seed), side = k()](std::int64_t row, std::int64_t column) {
      return draw(row, column) * factor(static_cast<double>(std::abs(row % side - column % side)));
    };
  }

  /// Dense, but for the last row of a and the last column of b. Those overlap only in a 64th of k, with
  /// entries of this size, which makes their cosine about `size`^2 / 32.
  static Trial barely_overlapping(Trial trial, double size) {
    const auto lines = [=, depths = trial.k](std::uint64_t seed, std::int64_t last,
                                             bool is_first_half) -> Entries {
      return [=, draw = full_precision(seed)](std::int64_t line, std::int64_t depth) -> Number {
        const Number value = draw(line, depth);
        if (line != last) return value;
        const Number unit = std::copysign(1, value.real()) * Number(1, 0.125) + value / 100.0;
        if (depth >= depths / 2 && depth < depths / 2 + depths / 64) return size * unit;
        return (depth < depths / 2) == is_first_half ? unit : 0;
      };
    };
    trial.a.entries = lines(1, trial.m - 1, true);
    trial.b.entries = transposed(lines(2, trial.n - 1, false));
    return trial;
  }

  /// How the solver cuts the trial up, under its limit.
  static residue::Tiling tiling_of(const Trial& trial) {
    residue::Tiling tiling(arranged(problem_of(trial)));
    EXPECT_TRUE(tiling.fit(trial.max_device_bytes));
    return tiling;
  }

  /// With c by columns, so that the kernels' rows are the trial's. An output that two parts store shows by
  /// beta.
  static Trial limited(DType type, std::int64_t rows, std::int64_t columns, std::int64_t depths,
                       std::size_t tiles) {
    return {.type = type,
            .m = rows,
            .n = columns,
            .k = depths,
            .a = {full_precision(1)},
            .b = {full_precision(2)},
            .c = {uniform(3), Order::columns},
            .alpha = -2,
            .beta = 4,
            .max_device_bytes = room_for(type, tiles),
            .keeps_workspace = true};
  }
};

TEST_P(Residue, DenseDataTakesTheFewestModuliAndNoProductOfMagnitudes) {
  for (const DType type : {f64, c64, c128}) {
    const Trial trial = product(type, full_precision(1), full_precision(2));
    const Outcome outcome = run_trial(GetParam(), trial);
    expect_within(dense_roundings, trial, outcome);
    EXPECT_EQ(extra_moduli(outcome), 0);
    EXPECT_EQ(outcome.in_workspace<kernels::Decision>(0).needs_magnitudes, 0U);
  }
}

TEST_P(Residue, PlaneWavesThatDecayStayOnTheFastPath) {
  const auto waves = [](std::uint64_t seed) -> Entries {
    return
        [draw = gaussian(seed), width = static_cast<double>(k()) / 8](std::int64_t band, std::int64_t wave) {
          return draw(band, wave) / (1 + std::pow(static_cast<double>(wave) / width, 2));
        };
  };
  for (const DType type : types(c128)) {
    Trial trial = product(type, waves(1), transposed(waves(2)));
    trial.a.conjugate = true;
    EXPECT_NE(way_of(trial), plain_way);
  }
}

// Its diagonal is as large as a scaled output gets.
TEST_P(Residue, AGramMatrixTakesTheFewestModuli) {
  expect_fewest_moduli(f64, gaussian(1), transposed(gaussian(1)));
}

TEST_P(Residue, GradedRowsAndColumnsTakeTheFewestModuli) {
  const auto graded = [](std::uint64_t seed) -> Entries {
    return [draw = full_precision(seed)](std::int64_t row, std::int64_t column) {
      return draw(row, column) * std::pow(10, static_cast<double>(row * 7 % 31 - 15));
    };
  };
  expect_fewest_moduli(c64, graded(1), transposed(graded(2)));
}

TEST_P(Residue, TheUpdateOfAnLuFactorisationTakesTheFewestModuli) {
  for (const DType type : types(f64)) {
    Trial trial = product(type, full_precision(1), times(gaussian(2), 30));
    trial.a.order = trial.b.order = Order::columns;
    trial.c = {times(gaussian(3), 30), Order::columns};
    trial.alpha = -1;
    trial.beta = 1;
    EXPECT_EQ(way_of(trial), 0);
  }
}

TEST_P(Residue, ANearIdentityRotationGoesThePlainWay) {
  const Entries rotation = [draw = full_precision(2)](std::int64_t row, std::int64_t column) -> Number {
    return row == column % k() ? 1 : 1e-9 * (draw(row, column) - std::conj(draw(column, row)));
  };
  expect_plain_way(c128, spread(1, 20), rotation);
}

TEST_P(Residue, BandedMatricesGoThePlainWay) {
  const auto band = [](double distance) { return distance <= 3 ? 1.0 : 0.0; };
  expect_plain_way(f64, off_diagonal(1, band), off_diagonal(2, band));
}

// On Hopper, large tiles take the first wave, and small ones the last columns.
TEST_P(Residue, ThePlainWayOverMoreThanAWave) {
  const auto band = [](double distance) { return distance <= 3 ? 1.0 : 0.0; };
  for (const DType type : types(c128)) {
    Trial trial = product(type, off_diagonal(1, band), off_diagonal(2, band));
    trial.m = 100;
    trial.n = gpu::current_device().properties().multiprocessors * 128 / parts_of(type) + 40;
    EXPECT_EQ(way_of(trial), plain_way) << name_of(type);
  }
}

TEST_P(Residue, ExponentiallyDecayingMatricesGoThePlainWay) {
  const auto decay = [](double distance) { return std::exp(-distance); };
  expect_plain_way(f64, off_diagonal(1, decay), off_diagonal(2, decay));
}

TEST_P(Residue, AGradedInnerDimensionGoesThePlainWay) {
  const auto graded = [](std::uint64_t seed, double octaves) -> Entries {
    return [=, draw = full_precision(seed)](std::int64_t line, std::int64_t depth) {
      return draw(line, depth) * std::exp2(octaves * static_cast<double>(depth) / static_cast<double>(k()));
    };
  };
  expect_plain_way(c64, graded(1, 60), transposed(graded(2, -60)));
}

// The guard decides these either way, by their lines' luck.
TEST_P(Residue, UnevenDataKeepsTheBound) {
  const auto band = [](double distance) { return distance <= 8 ? 1.0 : 0.0; };
  for (const DType type : types(f64)) {
    way_of(product(type, off_diagonal(1, band), gaussian(2)));
    way_of(product(type, spread(1, 6), spread(2, 6)));
  }
}

TEST_P(Residue, TheEndsOfTheRangeStayOnTheFastPath) {
  const auto way_with = [](DType type, double a_factor, double b_factor) {
    return way_of(product(type, times(full_precision(1), a_factor), times(full_precision(2), b_factor)),
                  dense_roundings);
  };
  EXPECT_EQ(way_with(f64, 1e200, 1e-200), 0);
  EXPECT_EQ(way_with(f64, 0x1p-1060, 0x1.fp1023), 0) << "subnormal inputs";
  EXPECT_EQ(way_with(f64, 1e-200, 1e-115), 0) << "subnormal results";
  EXPECT_EQ(way_with(c64, 0x1p-140, 0x1p127), 0);
  if (on_standin()) return;
  EXPECT_EQ(way_with(c128, 1e200, 1e100), 0);
  EXPECT_EQ(way_with(c128, 1e-200, 1e-100), 0);
  EXPECT_EQ(way_with(c128, 0x1.fp1023, 0x1p-1060), 0);
}

TEST_P(Residue, LinesOfZerosStayOnTheFastPath) {
  const Entries lines = [draw = spread(1, 3)](std::int64_t line, std::int64_t depth) {
    return line % 3 == 0 || depth % 2 == 0 ? 0 : draw(line, depth);
  };
  for (const DType type : types(f64)) {
    const Trial trial = product(type, lines, transposed(lines));
    const Outcome outcome = run_trial(GetParam(), trial);
    expect_within(static_cast<double>(k()), trial, outcome);
    EXPECT_EQ(outcome.in_workspace<kernels::Decision>(0).needs_magnitudes, 1U);
    EXPECT_NE(extra_moduli(outcome), plain_way);
    EXPECT_EQ(outcome.c.front(), 0.0);
  }
}

TEST_P(Residue, IntegersAreExactUpTo2To53) {
  // With every term positive and near its largest, each sum is just under 2^53.
  const auto near = [](std::uint64_t seed, double top) -> Entries {
    return [=, draw = integers(seed, 500)](std::int64_t row, std::int64_t column) {
      return top - 500 + draw(row, column).real();
    };
  };
  const double top = std::floor(std::sqrt(0x1p53 / static_cast<double>(k())));
  EXPECT_EQ(way_of(product(f64, near(1, top), near(2, top)), 0), 0);
  EXPECT_EQ(way_of(product(c64, integers(1, 100), integers(2, 100)), 0), 0);
  if (!on_standin()) {
    EXPECT_EQ(way_of(product(c128, integers(1, 3e6), integers(2, 3e6)), 0), 0);
  }
}

TEST_P(Residue, LongLinesOfIntegersAgainstShortOnesAreExact) {
  EXPECT_EQ(way_of(product(f64, integers(1, 0x1p53 / static_cast<double>(k())), integers(2, 1)), 0), 0);
  // Scaling would round these lines' small entries away, and they are all that the other lines meet.
  for (const DType type : types(f64)) {
    const double huge = is_double(type) ? 0x1p56 : 0x1p28;
    const Entries a = [=, small = integers(1, 99)](std::int64_t row, std::int64_t column) {
      return column < 4 ? huge : small(row, column);
    };
    const Entries b = [small = integers(2, 3)](std::int64_t row, std::int64_t column) {
      return row < 4 ? 0 : small(row, column);
    };
    EXPECT_EQ(way_of(product(type, a, b), 0), plain_way);
  }
}

// Neighbouring terms of up to 2^52 cancel, but for the last, which leaves 0 or 1.
TEST_P(Residue, IntegersThatCancelAreExact) {
  const Entries a = [draw = integers(1, 0x1p26)](std::int64_t row, std::int64_t depth) {
    return depth >= k() - 2 ? static_cast<double>(row % 2) : draw(row, depth / 2).real();
  };
  const Entries b = [draw = integers(2, 0x1p26)](std::int64_t depth, std::int64_t column) {
    if (depth >= k() - 2) return static_cast<double>(depth % 2);
    return draw(depth / 2, column).real() * (depth % 2 == 0 ? 1 : -1);
  };
  EXPECT_EQ(way_of(product(f64, a, b), 0), 0);
}

TEST_P(Residue, AOneHotMatrixSelectsExactly) {
  for (const DType type : {f64, c64, c128}) {
    const Entries values = times(spread(1, is_double(type) ? 1000 : 125), 0x1p-20);
    const bool is_on_the_left = type == c128;
    EXPECT_EQ(way_of(is_on_the_left ? product(type, transposed(one_hot(k())), values)
                                    : product(type, values, one_hot(k())),
                     0),
              plain_way);
  }
}

// As in a derivative by the complex step.
TEST_P(Residue, APartFarBelowTheOtherKeepsItsPrecision) {
  for (const DType type : {c64, c128}) {
    for (const bool is_swapped : {false, true}) {
      const Number value = is_swapped ? Number(0x1.8p-80, 1.5) : Number(1.5, 0x1.8p-80);
      Trial trial = product(type, constant(value), constant(0.5));
      if (is_swapped) std::swap(trial.a, trial.b);
      expect_exactly(GetParam(), trial, constant(value * (0.5 * static_cast<double>(k()))));
    }
  }
}

TEST_P(Residue, ALopsidedOperandStaysOnTheFastPathBesideAnEvenOne) {
  const Entries nearly_real = [draw = uniform(1)](std::int64_t row, std::int64_t column) {
    return draw(row, column).real() * Number(1, 0x1p-60);
  };
  EXPECT_EQ(way_of(product(c128, nearly_real, uniform(2))), 0);
}

TEST_P(Residue, InfAndNanLandWhereTheExactProductHasThem) {
  for (const double odd : {double{INFINITY}, double{NAN}}) {
    for (const DType type : {f64, c128}) {
      const Entries a = with_entry(uniform(1), 20, 127, odd);
      const Entries b =
          with_entry(with_entry(with_entry(uniform(2), 3, 7, -odd), 127, 9, 0), 127, 10, 1e-300);
      const Trial trial{
          .type = type, .m = 22, .n = 27, .k = 128, .a = {a}, .b = {b}, .keeps_workspace = true};
      EXPECT_EQ(way_of(trial), plain_way);
    }
  }
}

TEST_P(Residue, RunsGiveTheSameBits) {
  Trial trial = barely_overlapping(product(f64, {}, {}), 1);
  const Outcome first = run_trial(GetParam(), trial);
  trial.keeps_workspace = false;
  EXPECT_TRUE(run_trial(GetParam(), trial).c == first.c);
}

// The pair of lines that needs more moduli is in the last strip.
TEST_P(Residue, StripsShareOneDecision) {
  for (const DType type : types(f64)) {
    const Trial trial = barely_overlapping(limited(type, 9, on_standin() ? 260 : 2000, 128, 1), 1);
    EXPECT_LT(tiling_of(trial).strip_columns(), trial.n);
    EXPECT_EQ(way_of(trial, 128), 1);
  }
}

// The first part goes the plain way, and the last does not.
TEST_P(Residue, PartsOfTheRowsDecideForThemselves) {
  for (const DType type : types(c64)) {
    Trial trial = limited(type, on_standin() ? 130 : 1000, 9, 128, 1);
    trial.a.entries = with_entry(trial.a.entries, 2, 2, NAN);
    EXPECT_LT(tiling_of(trial).parts().largest.rows, trial.m);
    EXPECT_EQ(way_of(trial, 128), 0);
  }
}

// A last part of one term goes the plain way.
TEST_P(Residue, PartsOfTheDepthAddUp) {
  for (const DType type : types(f64)) {
    const Trial trial = limited(type, 9, 10, 257, 1);
    EXPECT_EQ(tiling_of(trial).parts().largest.depth, 128);
    EXPECT_EQ(way_of(trial, dense_roundings + 3), plain_way);
  }
}

TEST_P(Residue, PartsOfABatchShareAnOperand) {
  for (const bool a_is_shared : {false, true}) {
    for (const DType type : types(a_is_shared ? c64 : f64)) {
      Trial trial = limited(type, 9, 10, 128, 2);
      trial.batch = {on_standin() ? 3 : 41};
      (a_is_shared ? trial.a : trial.b).shared = true;
      EXPECT_EQ(tiling_of(trial).parts().largest.members, 2);
      EXPECT_EQ(way_of(trial, dense_roundings + 2), 0);
    }
  }
}

TEST_P(Residue, TablesInParts) {
  for (const DType type : types(f64)) {
    Trial trial = limited(type, 9, on_standin() ? 10 : 600, 128, 1);
    trial.batch = {on_standin() ? 2 : 7};
    trial.a.table = trial.b.table = trial.c.table = true;
    EXPECT_EQ(way_of(trial, dense_roundings + 2), 0);
  }
}

TEST_P(Residue, AMemberOfATableIsCutIntoParts) {
  for (const DType type : types(f64)) {
    Trial trial = limited(type, 130, 9, 256, 1);
    trial.batch = {2};
    trial.a.table = trial.b.table = trial.c.table = true;
    const ProductPart part = tiling_of(trial).parts().largest;
    EXPECT_TRUE(part.rows < trial.m && part.depth < trial.k);
    EXPECT_EQ(way_of(trial, dense_roundings + 3), 0);
  }
}

// The two forms differ only in the kernel that multiplies, which the next suite and the other files run in
// both.
INSTANTIATE_TEST_SUITE_P(Solver, Residue, testing::Values("residue"), SolverTest::name);
INSTANTIATE_TEST_SUITE_P(Large, Residue, testing::Values("residue-mma"), SolverTest::name);

class ResidueForms : public Residue {};

TEST_P(ResidueForms, TheWorstPairOfLinesSetsTheModuli) {
  for (const DType type : types(GetParam() == "residue" ? f64 : c64)) {
    SCOPED_TRACE(name_of(type));
    EXPECT_EQ(way_of(barely_overlapping(product(type, {}, {}), 1)), 1);
    EXPECT_EQ(way_of(barely_overlapping(product(type, {}, {}), 0.2)), type == c128 ? plain_way : 2);
    EXPECT_EQ(way_of(barely_overlapping(product(type, {}, {}), 1e-4)), plain_way);
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, ResidueForms, testing::Values("residue", "residue-mma"), SolverTest::name);

class LargeResidue : public Residue {};

// Constant lines have the same residue in every term, which makes the largest sums of bytes.
TEST_P(LargeResidue, LongSumsOfConstantLinesAreExact) {
  if (on_standin()) GTEST_SKIP() << "too large for the stand-in";
  const Entries lines = [draw = integers(1, 1e5)](std::int64_t line, std::int64_t) { return draw(line, 0); };
  for (const std::int64_t depths : {65'536, 65'537}) {
    const Trial trial{.type = f64, .m = 128, .n = 256, .k = depths, .a = {lines}, .b = {transposed(lines)}};
    expect_within(0, trial, run_trial(GetParam(), trial));
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, LargeResidue, testing::Values("residue", "residue-mma"), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
