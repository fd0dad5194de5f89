// What fuses, and what the generated source holds.
#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "graph/offline.hpp"

namespace tilefly::test {
namespace {

using enum DType;
using Fusion = OnOfflineGpu;
using Id = Formula::Id;
using testing::ElementsAre;

TEST_F(Fusion, AChainWithViewsIsOneKernel) {
  Formula f;
  const Id x = f.input(f32, {30, 40});
  const Id turned = f(TILEFLY_OP_TRANSPOSE, {f.input(f32, {40, 30})}, {1, 0});
  const Id sum = f.plus(f(TILEFLY_OP_EXP, {x}), f.times(turned, f.input(f32, {40})));
  const Planned planned = plan(f, {f(TILEFLY_OP_SLICE, {sum}, {1, 3, 20, 2})});
  EXPECT_THAT(planned.steps, ElementsAre("map"));
  EXPECT_EQ(planned.workspace_bytes, 0U);
}

TEST_F(Fusion, ChainsJoinTheReductionOrScanBetweenThem) {
  for (const std::int32_t operation : {TILEFLY_OP_REDUCE, TILEFLY_OP_INCLUSIVE_SCAN}) {
    Formula f;
    const Id squares = f(TILEFLY_OP_NORM, {f.plus(f.input(c64, {64, 50}), f.input(c64, {50}))});
    const Id combined = f(operation, {squares}, {1, TILEFLY_COMBINE_SUM});
    const Planned planned = plan(f, {f(TILEFLY_OP_SQRT, {combined})});
    EXPECT_THAT(planned.steps, ElementsAre(operation == TILEFLY_OP_REDUCE ? "reduce" : "scan"));
    EXPECT_EQ(planned.workspace_bytes, 0U);
  }
}

TEST_F(Fusion, ChainsJoinTheLoadMiddleAndStoreSteps) {
  Formula f;
  const Id windowed = f.times(f.input(c64, {8, 1024}), f.input(f32, {1024}));
  const Id filters = f(TILEFLY_OP_CONJUGATE, {f.input(c64, {1024})});
  const Id product = f.times(f(TILEFLY_OP_FFT, {windowed}, {0b10, 0}), filters);
  const Planned planned = plan(f, {f(TILEFLY_OP_NORM, {f(TILEFLY_OP_IFFT, {product}, {0b10, 0})})});
  EXPECT_THAT(planned.steps, ElementsAre("round-trip"));
  EXPECT_EQ(planned.workspace_bytes, 0U);
}

TEST_F(Fusion, ASpectrumThatIsAlsoWantedIsStored) {
  Formula f;
  const Id spectrum = f(TILEFLY_OP_FFT, {f.input(c64, {8, 1024})}, {0b10, 0});
  const Id back = f(TILEFLY_OP_IFFT, {f.times(spectrum, spectrum)}, {0b10, 0});
  EXPECT_EQ(plan(f, {back, spectrum}).steps.size(), 2U);
}

Id product(Formula& f, Id left, std::int64_t columns) {
  const graph::Node node = f[left];
  return f(TILEFLY_OP_MATMUL, {left, f.input(node.type, {node.shape.back(), columns})});
}

/// With a bias and an activation.
Id layer(Formula& f, Id left, std::int64_t columns) {
  return f(TILEFLY_OP_TANH, {f.plus(product(f, left, columns), f.input(f[left].type, {columns}))});
}

TEST_F(Fusion, AChainAfterAProductIsItsEpilogue) {
  for (const DType type : {f32, f64}) {
    Formula f;
    const Id hidden = layer(f, f.input(type, {100'000, 16}), 32);
    const Id is_large = f(TILEFLY_OP_LESS, {f.input(type, {8}), product(f, hidden, 8)});
    const Planned planned = plan(f, {is_large});
    EXPECT_EQ(planned.steps.size(), 2U);
    EXPECT_EQ(planned.workspace_bytes, 100'000 * 32 * size_of(type)) << planned.description;
  }
}

TEST_F(Fusion, AProductStaysBareWhereAnEpilogueWouldNotGain) {
  const auto is_bare = [](const Formula& f, const std::vector<Id>& results, const Target& target = {}) {
    return plan(f, results, target).description.find("c_function") == std::string::npos;
  };
  Formula f;
  const Id square = layer(f, f.input(f32, {4096, 2048}), 4096);
  EXPECT_FALSE(is_bare(f, {square}));
  EXPECT_THAT(plan(f, {square}, {.accuracy = Accuracy::fast}).steps, ElementsAre("cublas", "map"));
  EXPECT_TRUE(is_bare(f, {square}, {.negligible_seconds = 1e-3}));
  EXPECT_TRUE(is_bare(f, {layer(f, f.input(f32, {4096, 65536}), 4096)}));

  const Id sums = product(f, f.input(c64, {100'000, 16}), 16);
  const Id powers = f(TILEFLY_OP_NORM, {sums});
  EXPECT_FALSE(is_bare(f, {powers}));
  EXPECT_TRUE(is_bare(f, {powers, sums}));
  EXPECT_TRUE(is_bare(f, {f.sum(powers, 0b10)}));
  EXPECT_TRUE(is_bare(f, {f.plus(sums, f(TILEFLY_OP_FFT, {f.input(c64, {100'000, 16})}, {0b10, 0}))}));
  Id costly = powers;
  for (int step = 0; step < 10; ++step) costly = f(TILEFLY_OP_TANH, {costly});
  EXPECT_TRUE(is_bare(f, {costly}));
}

TEST_F(Fusion, ASharedSubexpressionIsComputedOnce) {
  Formula f;
  const Id x = f.input(f32, {64, 64});
  const auto shared = [&] { return f(TILEFLY_OP_EXP, {x}); };
  const auto moved = [&](int by) {
    return f(TILEFLY_OP_SHIFT, {shared()}, {TILEFLY_EDGE_WRAP, by, 64, 0, 64});
  };
  const std::vector<std::vector<Id>> uses{{f.times(f.plus(shared(), x), shared())},
                                          {f.plus(shared(), x), f.times(shared(), x)},
                                          {f(TILEFLY_OP_DIVIDE, {shared(), f.sum(shared(), 0b01)})},
                                          {f.plus(moved(-1), moved(1))},
                                          {f.plus(shared(), f(TILEFLY_OP_TRANSPOSE, {shared()}, {1, 0}))},
                                          {f(TILEFLY_OP_MATMUL, {shared(), shared()})}};
  for (const std::vector<Id>& results : uses) EXPECT_EQ(plan(f, results).mentions("operations::exp("), 1);
}

TEST_F(Fusion, NothingIsComputedOnBothSidesOfATemporary) {
  for (const bool is_reshaped : {false, true}) {
    Formula f;
    const Id spectrum = f(TILEFLY_OP_FFT, {f.input(c64, {8, 64})}, {0b10, 0});
    const Id gain = f(TILEFLY_OP_EXP, {f.input(f32, is_reshaped ? graph::Shape{512} : graph::Shape{8, 64})});
    const Id shared = f(TILEFLY_OP_RESHAPE, {gain}, {8, 64});
    const Id power = f(TILEFLY_OP_NORM, {f.times(spectrum, shared)});
    EXPECT_EQ(plan(f, {f.sum(f.times(power, shared), 0b10)}).mentions("operations::exp("), 1);
  }
}

TEST_F(Fusion, OnlyACheapNodeIsRepeatedForEachCopy) {
  Formula f;
  const Id rows = f.input(f32, {500, 40});
  const Id row = f.input(f32, {40});
  EXPECT_EQ(plan(f, {f.times(rows, f.plus(row, row))}).steps.size(), 1U);
  EXPECT_EQ(plan(f, {f.times(rows, f(TILEFLY_OP_TAN, {row}))}).steps.size(), 2U);
}

TEST_F(Fusion, TemporariesShareOneWorkspace) {
  Formula f;
  Id value = f.input(f64, {128, 128});
  for (int step = 0; step < 12; ++step)
    value = f(TILEFLY_OP_INCLUSIVE_SCAN, {value}, {step % 2, TILEFLY_COMBINE_SUM});
  constexpr std::size_t array_bytes = sizeof(double) * 128 * 128;
  const Planned planned = plan(f, {value});
  EXPECT_EQ(planned.steps.size(), 12U);
  EXPECT_EQ(planned.workspace_bytes, 2 * array_bytes);
  EXPECT_THAT([&] { plan(f, {value}, {.max_workspace_bytes = array_bytes}); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("max_device_bytes")));
}

TEST_F(Fusion, NamesAndConstantsLeaveTheSourceAlone) {
  const auto source_with = [](const std::string& name, float first, float second) {
    Formula f;
    const Id scaled = f.times(f.input(f32, {4, 256}, name), f.constant(first));
    const Id spectrum = f(TILEFLY_OP_RFFT, {scaled}, {0b10, 0});
    return plan(f, {f.sum(f.plus(f(TILEFLY_OP_NORM, {spectrum}), f.constant(second)), 0b01)}).sources;
  };
  const std::string plain = source_with("x", 2, 3);
  EXPECT_THAT(plain, testing::HasSubstr("operations::multiply"));
  EXPECT_EQ(source_with("*/\n#error \"\\", 0, 1), plain);
  EXPECT_EQ(source_with("", std::numeric_limits<float>::infinity(), std::numeric_limits<float>::quiet_NaN()),
            plain);
  EXPECT_EQ(source_with("bindings", 5, 5), plain);
}

TEST_F(Fusion, ALargeFunctionIsCutIntoFewKernels) {
  Formula f;
  Id deep = f.input(f32, {100});
  for (int step = 0; step < 3000; ++step) deep = f(TILEFLY_OP_SIN, {deep});
  EXPECT_THAT(plan(f, {deep}).steps, testing::SizeIs(testing::AllOf(testing::Gt(5U), testing::Lt(15U))));
  Id wide = f.input(c128, {100});
  for (int step = 0; step < 200; ++step) wide = f.plus(wide, f.input(c128, {100}));
  EXPECT_THAT(plan(f, {wide}).steps, testing::SizeIs(testing::AllOf(testing::Gt(1U), testing::Lt(15U))));
}

}  // namespace
}  // namespace tilefly::test
