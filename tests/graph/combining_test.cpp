// The GPU's reductions, scans, segments and scatters: each of their paths against the interpreter.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <utility>

#include "gpu/support.hpp"
#include "graph/combining_cases.hpp"

namespace tilefly::test {
namespace {

using namespace graph;
using enum Combine;
using enum DType;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Floats from 0 to 1, whose sums depend on their order.
Operand fractions(std::size_t count) {
  std::mt19937 random(static_cast<unsigned>(count));
  Parts parts(count);
  for (double& part : parts) part = std::uniform_real_distribution<float>()(random);
  return vector_of(f32, parts);
}

void expect_near_total(double got, const Operand& operand) {
  const double total = std::reduce(operand.parts.begin(), operand.parts.end());
  EXPECT_NEAR(got, total, 4 * std::numeric_limits<float>::epsilon() * total);
}

using Combinings = OnGpu;

TEST_F(Combinings, ReduceShortRows) {
  expect_as_interpreted(reduction(c64, {300, 7}, 0b10, product), "2 rows, 1 x 4 items, 2 repeats");
}

TEST_F(Combinings, ReduceNarrowColumnsAcrossWarps) {
  expect_as_interpreted(reduction(i32, {2, 3, 700, 3}, 0b0101, sum), "4 columns, 64 rows, 2 x");
}

TEST_F(Combinings, FindTheFirstExtremeOrNanOverSeveralParts) {
  Combining columns = reduction(f32, {900, 64}, 0b01, argmax);
  Parts& parts = columns.operands[0].parts;
  for (const std::size_t row : {899, 500, 77}) parts[row * 64 + 5] = not_a_number;
  for (std::size_t row = 0; row < 900; ++row) parts[row * 64 + 6] = -infinity;
  parts[300 * 64 + 7] = parts[800 * 64 + 7] = infinity;
  expect_as_interpreted(columns, "15 parts");
}

TEST_F(Combinings, CountAnExtremesPlaceInRowMajorOrder) {
  Combining transposed = reduction(boolean, {20, 30}, 0b11, argmin);
  transposed.operands[0].strides = {1, 20};
  expect_as_interpreted(transposed);
}

TEST_F(Combinings, ScanShortRows) {
  expect_as_interpreted(scan(i64, {70, 11}, {.axis = 1, .combine = maximum, .is_exclusive = true}),
                        "5 repeats");
}

TEST_F(Combinings, ScanColumnsThroughThreeLevels) {
  expect_as_interpreted(scan(c128, {17000, 8}, {.axis = 0}), "67 tiles");
}

TEST_F(Combinings, ScanLongRows) {
  expect_as_interpreted(scan(f32, {2, 20001}, {.axis = 1, .is_exclusive = true}), "3 tiles");
}

TEST_F(Combinings, ScanOneRowThroughTwoLevelsIntoAStoreThatReads) {
  const Shape shape{140'001};
  Combining less_own = scan(f64, shape, {});
  less_own.later = {{.action = Apply{Operation::subtract}, .type = f64, .shape = shape, .operands = {1, 0}}};
  expect_as_interpreted(less_own, "35 tiles");
}

TEST_F(Combinings, ReduceWithTheAxesInAnyOrderOfMemory) {
  Combining turned = reduction(f64, {5, 6, 7, 40}, 0b0010, minimum);
  turned.operands[0].strides = {40, 1400, 200, 1};
  expect_as_interpreted(turned);
}

TEST_F(Combinings, ReduceShortSegmentsWithoutSummaries) {
  Parts offsets;
  for (int root = 0; root < 50; ++root) offsets.push_back(root * root);
  expect_as_interpreted(segments(i64, {2000}, {.combine = minimum}, offsets), "2 levels");
}

TEST_F(Combinings, ReduceSegmentsOfAnyLengthAndOrder) {
  const Parts offsets{-5, 3, 3, 1027, 2052, 256, 2560, 1, 1e15, 2999, -1e15};
  expect_as_interpreted(segments(f32, {2, 3000, 3}, {.axis = 1}, offsets), "2 levels");
}

TEST_F(Combinings, ScatterTheLastValue) {
  expect_as_interpreted(scatter(c64, {2, 50, 3}, {.axis = 1, .combine = last}, 70), "device");
}

TEST_F(Combinings, ScatterExtremesThroughSharedMemory) {
  Combining few = scatter(f32, {20}, {.combine = minimum}, 3000);
  few.operands[0].parts[3] = few.operands[2].parts[9] = not_a_number;
  few.operands[2].parts[10] = -not_a_number;
  expect_as_interpreted(few, "shared");
}

TEST_F(Combinings, ScatterSumsOverTheWholeRange) {
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  constexpr double huge = std::numeric_limits<double>::max();
  const std::vector<std::array<double, 3>> terms{{tiny, 2 * tiny, -7 * tiny},
                                                 {0x1p1023, 0x1p1021, -0x1p1023},
                                                 {huge, huge, 0},
                                                 {1, infinity, 2},
                                                 {-infinity, 1, -infinity},
                                                 {infinity, 1, -infinity},
                                                 {1, not_a_number, infinity},
                                                 {1, 0x1p-52, -1},
                                                 {0x1p-1000, 0x1p1000, 3}};
  Parts indices;
  Parts values;
  for (int place = 0; const auto& three : terms) {
    indices.insert(indices.end(), three.size(), place++);
    values.insert(values.end(), three.begin(), three.end());
  }
  expect_as_interpreted({.action = Scatter{},
                         .operands = {vector_of(f64, Parts(terms.size() + 1)), vector_of(i64, indices),
                                      vector_of(f64, values)}});
}

// ==== The large tier

/// Every type with every combination that it has, up to `most`.
void for_each_combination(Combine most, const std::function<void(DType, Combine)>& check) {
  for (const DType type : {f32, f64, c64, c128, i32, i64, boolean}) {
    for (const Combine combine : {sum, product, minimum, maximum, argmin, argmax}) {
      const bool orders = combine >= minimum;
      if (combine > most || (orders ? is_complex(type) : type == boolean)) continue;
      SCOPED_TRACE(static_cast<int>(combine));
      check(type, combine);
    }
  }
}

/// Seeded shapes of three axes. Each may be short or long, and lie anywhere in memory.
class Shapes {
 public:
  explicit Shapes(unsigned seed) : random_(seed) {}

  std::int64_t up_to(std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(0, most)(random_);
  }
  std::size_t axis() { return static_cast<std::size_t>(up_to(2)); }

  Shape next() {
    const std::int64_t most_bits = on_standin() ? 16 : 22;
    std::int64_t bits = most_bits - up_to(6);
    Shape shape;
    for (int rest = 2; rest >= 0; --rest) {
      const std::int64_t own = rest == 0 ? bits : std::clamp<std::int64_t>(up_to(bits + 8) - 4, 0, bits);
      const std::int64_t power = std::int64_t{1} << own;
      shape.push_back(up_to(2) == 0 ? power : power - up_to(power / 2));
      bits -= own;
    }
    std::ranges::shuffle(shape, random_);
    return shape;
  }

  Combining laid_out(Combining combining) {
    Operand& operand = combining.operands.front();
    std::array order{2, 1, 0};
    if (up_to(2) == 0) std::ranges::shuffle(order, random_);
    operand.strides.resize(order.size());
    for (std::int64_t stride = 1; const std::size_t next : order) {
      operand.strides[next] = operand.shape[next] == 1 ? 0 : stride;
      stride *= operand.shape[next];
    }
    return combining;
  }

 private:
  std::mt19937 random_;
};

/// The stand-in takes seconds to compile a kernel.
int shapes_for_each() { return on_standin() ? 1 : 4; }

using LargeCombinings = OnGpu;

TEST_F(LargeCombinings, Reductions) {
  Shapes shapes(1);
  for_each_combination(argmax, [&](DType type, Combine combine) {
    for (int round = 0; round < shapes_for_each(); ++round) {
      const auto axes = static_cast<std::uint32_t>(shapes.up_to(6) + 1);
      expect_as_interpreted(shapes.laid_out(reduction(type, shapes.next(), axes, combine)));
    }
  });
}

TEST_F(LargeCombinings, Scans) {
  Shapes shapes(2);
  for_each_combination(maximum, [&](DType type, Combine combine) {
    for (int round = 0; round < shapes_for_each(); ++round) {
      const Scan action{.axis = shapes.axis(), .combine = combine, .is_exclusive = shapes.up_to(1) == 1};
      expect_as_interpreted(shapes.laid_out(scan(type, shapes.next(), action)));
    }
  });
}

TEST_F(LargeCombinings, Segments) {
  Shapes shapes(3);
  for_each_combination(maximum, [&](DType type, Combine combine) {
    for (int round = 0; round < shapes_for_each(); ++round) {
      const Shape shape = shapes.next();
      const std::size_t axis = shapes.axis();
      Parts offsets(static_cast<std::size_t>(shapes.up_to(shape[axis] >> shapes.up_to(12)) + 2));
      for (double& offset : offsets) offset = static_cast<double>(shapes.up_to(shape[axis] + 4) - 2);
      std::sort(offsets.begin() + 1, offsets.end());
      expect_as_interpreted(
          shapes.laid_out(segments(type, shape, {.axis = axis, .combine = combine}, offsets)));
    }
  });
}

TEST_F(LargeCombinings, Scatters) {
  Shapes shapes(4);
  for_each_combination(maximum, [&](DType type, Combine combine) {
    for (int round = 0; round < shapes_for_each(); ++round) {
      Shape shape = shapes.next();
      const Scatter action{.axis = shapes.axis(), .combine = combine == product ? last : combine};
      const std::int64_t entries = shape[action.axis];
      shape[action.axis] = (2 * entries >> shapes.up_to(12)) + 1;
      expect_as_interpreted(shapes.laid_out(scatter(type, shape, action, entries)));
    }
  });
}

TEST_F(LargeCombinings, SumFloatsAccuratelyAndAlikeInEveryRun) {
  const Operand terms = fractions(on_standin() ? 600'001 : 50'000'001);
  const auto count = static_cast<double>(terms.parts.size());
  const Operand indices = vector_of(i32, Parts(terms.parts.size()));
  for (const Combining& total :
       std::vector<Combining>{{.action = Reduce{.axes = 1}, .operands = {terms}},
                              {.action = Scan{}, .operands = {terms}},
                              {.action = ReduceSegments{}, .operands = {terms, vector_of(i32, {0, count})}},
                              {.action = Scatter{}, .operands = {vector_of(f32, {0}), indices, terms}}}) {
    expect_near_total(run_on_gpu(total).parts.back(), terms);
  }
}

TEST_F(LargeCombinings, CountPastFourBillionElements) {
  if (on_standin()) GTEST_SKIP() << "it would take hours";
  // Each element repeats one of a short row, so only the indices are large.
  constexpr std::int64_t rows = 4'300'003;
  Operand repeated = exact_operand(i64, {1001}, sum);
  const double row_total = std::reduce(repeated.parts.begin(), repeated.parts.end());
  repeated.shape = {rows, 1001};
  repeated.strides = {0, 1};
  EXPECT_EQ(run_on_gpu({.action = Reduce{.axes = 0b11}, .operands = {repeated}}).parts,
            Parts{row_total * rows});
  EXPECT_TRUE(run_on_gpu({.action = Reduce{.axes = 0b10}, .operands = {repeated}}).parts ==
              Parts(rows, row_total));

  const Operand ones{.type = i64, .shape = {rows * 1001}, .parts = {1}, .strides = {0}};
  const Operand offsets = vector_of(i64, {7, 0x1p32 + 9, 0x1p40});
  EXPECT_EQ(run_on_gpu({.action = ReduceSegments{}, .operands = {ones, offsets}}).parts,
            (Parts{0x1p32 + 2, rows * 1001 - 0x1p32 - 9}));
  EXPECT_EQ(run_on_gpu({.action = Scatter{}, .operands = {vector_of(i64, {5, 0}), ones, ones}}).parts,
            (Parts{5, rows * 1001}));
}

TEST_F(LargeCombinings, ScanPastTwoBillionElements) {
  constexpr std::int64_t length = (std::int64_t{1} << 31) + 5;
  if (on_standin() || std::cmp_less(device().properties().memory_bytes, 2 * in_bytes(length, i32))) {
    GTEST_SKIP() << "it needs a real GPU with 16 GiB";
  }
  const Operand ones{.type = i32, .shape = {length}, .parts = {1}, .strides = {0}};
  const Node samples{
      .action = Slice{.start = 2, .step = 1 << 30}, .type = i32, .shape = {3}, .operands = {1}};
  EXPECT_EQ(run_on_gpu({.action = Scan{}, .operands = {ones}, .later = {samples}}).parts,
            (Parts{3, 0x1p30 + 3, 3 - 0x1p31}));
}

}  // namespace
}  // namespace tilefly::test
