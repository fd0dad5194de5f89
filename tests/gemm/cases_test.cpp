// Products that broke other libraries, on every solver.
#include <cfloat>
#include <cstring>
#include <span>

#include "gemm/matrices.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {
namespace {

class Cases : public SolverTest {
 protected:
  /// The product of a `k` wide a and a `k` tall b, padded with zeros until the solver takes it.
  static Trial product(std::int64_t m, std::int64_t n, std::int64_t k, const Entries& a, const Entries& b) {
    return {.type = single(),
            .m = m,
            .n = n,
            .k = depth(k),
            .a = {padded(a, k)},
            .b = {transposed(padded(transposed(b), k))}};
  }

  /// In both types that the split product takes, and with the scalars in both kinds of memory.
  static void expect_all(Trial trial, Number value) {
    for (const DType type : {DType::f32, DType::c64}) {
      for (const bool on_device : {false, true}) {
        trial.type = type;
        trial.alpha_on_device = trial.beta_on_device = on_device;
        if (takes(GetParam(), trial)) expect_exactly(GetParam(), trial, constant(value));
      }
    }
  }

  static void expect_one_term(float left, float right) {
    const float rounded = left * right;
    expect_exactly(GetParam(), product(2, 3, 1, constant(left), constant(right)), constant(rounded));
  }
};

TEST_P(Cases, ZeroBetaNeverReadsC) {
  expect_all(product(side(129), side(65), 5, constant(1), constant(1)), 5);
}

TEST_P(Cases, ANegativeZeroIsZeroToo) {
  for (const Number zero : {Number(-0.0, 0), Number(0, -0.0)}) {
    Trial trial = product(2, side(on_standin() ? 9 : 2048), 16, constant(1), constant(1));
    trial.beta = zero;
    expect_all(trial, 16);
  }
}

TEST_P(Cases, ZeroAlphaNeverReadsAOrB) {
  Trial trial = product(33, 5, 5, constant(NAN), constant(NAN));
  trial.c = {constant(3)};
  trial.alpha = 0;
  trial.beta = 2;
  expect_all(trial, 6);
  trial.c = {constant(NAN)};
  trial.beta = 0;
  expect_all(trial, 0);
}

TEST_P(Cases, AnEmptySumLeavesBetaC) {
  const Trial trial{.m = 5, .n = 7, .k = 0, .c = {constant(3)}, .alpha = INFINITY, .beta = 2};
  if (!takes(GetParam(), trial)) GTEST_SKIP() << "it takes no empty sum";
  expect_all(trial, 6);
}

TEST_P(Cases, SinglePrecisionIsNotTf32) {
  Trial trial = product(side(on_standin() ? 100 : 20000), 4, 4, constant(1024.5), identity());
  expect_exactly(GetParam(), trial, constant(1024.5));
}

TEST_P(Cases, InfAndNanStayInTheirRowOrColumn) {
  for (const DType type : {DType::f32, DType::c64}) {
    for (const double odd : {double{INFINITY}, double{NAN}}) {
      const Trial trial{.type = type,
                        .m = side(70),
                        .n = 50,
                        .k = side(260),
                        .a = {with_entry(uniform(1), side(70) - 4, side(260) - 1, odd)},
                        .b = {with_entry(with_entry(uniform(2), 3, 7, -odd), side(260) - 1, 9, 0)}};
      if (takes(GetParam(), trial)) expect_accurate(GetParam(), trial);
    }
  }
}

TEST_P(Cases, TinyEntriesMeetHugeOnes) {
  const Entries a = [](std::int64_t, std::int64_t column) { return column == 0 ? 0x1p60 : 0x1p-60; };
  const Entries b = [](std::int64_t row, std::int64_t) { return row == 0 ? 0x1p-60 : 0x1p60; };
  expect_all(product(3, 2, 2, a, b), 2);
}

TEST_P(Cases, TheEndsOfTheRangeNeitherOverflowNorVanish) {
  expect_one_term(0x1p-140F, 0x1p100F);
  expect_one_term(FLT_MAX, 0.5F);
  expect_one_term(0x1p-149F, 0x1p127F);
  expect_one_term(0x1p-74F, 0x1p-75F);
  expect_accurate(GetParam(), product(2, 3, 1, constant(1e34), constant(1e-10)));
}

TEST_P(Cases, ASumThatOverflowsIsAnInfOfItsOwnSign) {
  expect_exactly(GetParam(), product(2, 3, 2, constant(1e30), constant(1e30)), constant(INFINITY));
  expect_exactly(GetParam(), product(2, 3, 2, constant(1e30), constant(-0x1p100)), constant(-INFINITY));
}

TEST_P(Cases, RowsOfZerosGiveZeros) { expect_all(product(20, 20, side(256), constant(0), spread(1, 60)), 0); }

TEST_P(Cases, IntegersAreExact) {
  expect_all(product(2, 2, 1, constant(2049), constant(2049)), 4198401);
  expect_all(product(side(70), side(70), 3, constant(2049), constant(2051)), 3 * 2049 * 2051);
  expect_all(product(2, 2, 1, constant(16777215), constant(1)), 16777215);
  expect_all(product(2, 2, 1, constant(1), constant(8392705)), 8392705);
  expect_all(product(2, 2, 2, constant(4194303), constant(2)), 16777212);
}

TEST_P(Cases, KernelSoftmaxAndDftMatricesKeepTheBound) {
  const std::int64_t k = side(256);
  expect_accurate(GetParam(),
                  {.type = single(), .m = side(128), .n = side(128), .k = k, .a = {bell()}, .b = {bell()}});
  expect_accurate(GetParam(),
                  {.type = single(), .m = 40, .n = side(100), .k = k, .a = {softmax(1)}, .b = {identity()}});
  expect_accurate(GetParam(),
                  {.type = DType::c64, .m = 40, .n = 60, .k = k, .a = {dft(k)}, .b = {identity()}});
}

TEST_P(Cases, ABatchMayShareAnInput) {
  for (const bool a_is_shared : {false, true}) {
    for (const Order order : {Order::rows, Order::columns}) {
      expect_accurate(GetParam(), {.type = single(),
                                   .m = 5,
                                   .n = 6,
                                   .k = depth(7),
                                   .a = {.entries = uniform(1), .order = order, .shared = a_is_shared},
                                   .b = {.entries = uniform(2), .shared = !a_is_shared},
                                   .batch = {3}});
    }
  }
}

TEST_P(Cases, ABatchMayShareBothInputs) {
  for (const std::int64_t rows : {1, 2}) {
    expect_accurate(GetParam(), {.type = single(),
                                 .m = rows,
                                 .n = 1,
                                 .k = depth(17),
                                 .a = {.entries = uniform(1), .shared = true},
                                 .b = {.entries = uniform(2), .shared = true},
                                 .batch = {2, 2}});
  }
}

TEST_P(Cases, ABatchMayNotShareItsOutput) {
  const Trial trial{.type = single(),
                    .m = 2,
                    .n = 2,
                    .k = depth(2),
                    .c = {.entries = constant(0), .shared = true},
                    .batch = {3}};
  EXPECT_THROW(run_trial(GetParam(), trial), std::runtime_error);
  EXPECT_NE(std::strstr(tilefly_last_error(), "stride"), nullptr) << tilefly_last_error();
}

// The update of a blocked LU: the lower right block, minus the one to its left times the one above it.
TEST_P(Cases, AllThreeMayBeBlocksOfOneMatrix) {
  const std::int64_t k = depth(4);
  const std::int64_t side = k + 5;
  const auto type = static_cast<std::int32_t>(single());
  const std::int64_t parts = parts_of(single());
  std::vector<float> ones(side * side * parts);
  for (std::int64_t index = 0; index < side * side; ++index) ones[index * parts] = 1;
  const auto bytes = std::as_bytes(std::span(ones));
  const Memory memory({bytes.begin(), bytes.end()},
                      is_on_gpu(GetParam()) ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST);
  const auto block = [&](std::int64_t row, std::int64_t column, std::int64_t rows, std::int64_t columns) {
    tilefly_array view =
        tilefly_matrix(memory.data() + (column * side + row) * size_of(single()), type, rows, columns);
    view.stride[0] = 1;
    view.stride[1] = side;
    return view;
  };
  const std::complex<float> minus_one = -1;
  const tilefly_array alpha = tilefly_scalar(&minus_one, type);
  const tilefly_array beta = tilefly_scalar(ones.data(), type);
  const tilefly_array a = block(k, 0, 5, k);
  const tilefly_array b = block(0, k, k, 5);
  const tilefly_array c = block(k, k, 5, 5);
  const tilefly_options options = forcing(GetParam());
  require_ok(tilefly_gemm(&alpha, &a, &b, &beta, &c, &options));
  std::vector<float> after(ones.size());
  std::memcpy(after.data(), memory.contents().data(), bytes.size());
  for (std::int64_t index = 0; index < side * side; ++index) {
    ASSERT_EQ(after[index * parts], index / side >= k && index % side >= k ? static_cast<float>(1 - k) : 1)
        << index;
  }
}

INSTANTIATE_TEST_SUITE_P(Solver, Cases, SolverTest::all_but_costly(), SolverTest::name);
INSTANTIATE_TEST_SUITE_P(Large, Cases, SolverTest::costly(), SolverTest::name);

}  // namespace
}  // namespace tilefly::test
