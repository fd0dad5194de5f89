// What making a graph refuses, its limits, and its empty arrays.
#include <array>
#include <limits>

#include "api/arrays.hpp"
#include "graph/front_fixture.hpp"

namespace formulas {
namespace {

using tilefly::Combine;
using tilefly::Edge;
using tilefly::Mode;
using tilefly::test::refused;
using Building = Formulas;

constexpr int max_nodes = 20000;

TEST_F(Building, EveryRefusalOfTwoOperandsNamesBoth) {
  const Expression a = named("a", {4, 6});
  const std::string a_text = R"(input 0 "a" (f32[4x6]))";
  const auto expect_both = [&](const Expression& b, const std::string& b_text, std::int32_t operation,
                               const Integers& parameters, const std::string& cause) {
    EXPECT_REFUSED(graph.apply(operation, {a, b}, parameters), a_text, b_text, cause) << operation;
  };
  const Expression narrow = named("narrow", {5, 5});
  const Expression wide = named<double>("wide", {4, 6});
  const std::string narrow_text = R"("narrow" (f32[5x5]))";
  const std::string wide_text = R"("wide" (f64[4x6]))";
  for (const std::int32_t operation :
       {TILEFLY_OP_ADD, TILEFLY_OP_SUBTRACT, TILEFLY_OP_MULTIPLY, TILEFLY_OP_DIVIDE, TILEFLY_OP_POWER,
        TILEFLY_OP_FLOOR_DIVIDE, TILEFLY_OP_REMAINDER, TILEFLY_OP_MINIMUM, TILEFLY_OP_MAXIMUM,
        TILEFLY_OP_ATAN2, TILEFLY_OP_HYPOT, TILEFLY_OP_COMPLEX, TILEFLY_OP_EQUAL, TILEFLY_OP_NOT_EQUAL,
        TILEFLY_OP_LESS, TILEFLY_OP_LESS_EQUAL}) {
    expect_both(narrow, narrow_text, operation, {}, "6 and 5 do not broadcast");
    expect_both(wide, wide_text, operation, {}, "f32 and f64 do not mix");
    expect_both(narrow, narrow_text, operation, {1}, "parameter_count is 1");
  }
  for (const std::int32_t operation :
       {TILEFLY_OP_AND, TILEFLY_OP_OR, TILEFLY_OP_XOR, TILEFLY_OP_SHIFT_LEFT, TILEFLY_OP_SHIFT_RIGHT}) {
    expect_both(narrow, narrow_text, operation, {}, "not f32");
  }
  for (const std::int32_t operation : {TILEFLY_OP_CONVOLVE, TILEFLY_OP_CORRELATE}) {
    expect_both(narrow, narrow_text, operation, {TILEFLY_LAST_AXIS, TILEFLY_MODE_FULL}, "equal or 1");
    expect_both(wide, wide_text, operation, {TILEFLY_LAST_AXIS, TILEFLY_MODE_FULL}, "do not mix");
    expect_both(narrow, narrow_text, operation, {TILEFLY_ALL_AXES, TILEFLY_MODE_CIRCULAR}, "circular");
    expect_both(narrow, narrow_text, operation, {TILEFLY_ALL_AXES, 9}, "mode is 9");
  }
  expect_both(narrow, narrow_text, TILEFLY_OP_MATMUL, {}, "6 columns but b has 5 rows");
  expect_both(wide, wide_text, TILEFLY_OP_MATMUL, {}, "do not mix");
  expect_both(wide, wide_text, TILEFLY_OP_GATHER, {0}, "indices must be i32 or i64");
  expect_both(wide, wide_text, TILEFLY_OP_REDUCE_SEGMENTS, {0, 0}, "offsets must be i32 or i64");
  expect_both(narrow, narrow_text, TILEFLY_OP_SHIFT, {TILEFLY_EDGE_CONSTANT, 1, 4, 0, 6}, "rank 0");

  const Expression indices = named<int>("indices", {2, 2});
  const std::string indices_text = R"("indices" (i32[2x2]))";
  expect_both(indices, indices_text, TILEFLY_OP_GATHER, {2}, "axis is 2");
  expect_both(indices, indices_text, TILEFLY_OP_REDUCE_SEGMENTS, {0, 0}, "must be a vector");
  EXPECT_REFUSED(scatter(a, indices, narrow), a_text, indices_text, narrow_text, "does not broadcast");
  EXPECT_REFUSED(scatter(a, indices, wide), a_text, indices_text, wide_text, "must be f32");
  EXPECT_REFUSED(scatter(a, indices, 1, 0, Combine::product), a_text, indices_text, "combine is product");
  EXPECT_REFUSED(where(a, a, wide), a_text, wide_text, "must be bool");
  EXPECT_REFUSED(where(a > 0, a, narrow), "less (bool[4x6])", a_text, narrow_text);
  EXPECT_REFUSED(fft(a) < a, "fft (c64[4x6])", a_text, "not c64");
  EXPECT_REFUSED(indices / 2, indices_text, "constant (i32[])", "cast");
}

TEST_F(Building, EveryRefusalOfOneOperandNamesIt) {
  const Expression x = named("x", {4, 6});
  const auto expect_named = [&](std::int32_t operation, const Integers& parameters, const char* cause) {
    EXPECT_REFUSED(graph.apply(operation, {x}, parameters), R"("x" (f32[4x6]))", cause) << operation;
  };
  expect_named(TILEFLY_OP_NOT, {}, "not f32");
  expect_named(TILEFLY_OP_ADD, {}, "operand_count is 1");
  expect_named(TILEFLY_OP_CAST, {TILEFLY_CI16 + 1}, "dtype is 16");
  expect_named(TILEFLY_OP_SLICE, {0, 0, 1, 0}, "step is 0");
  expect_named(TILEFLY_OP_BROADCAST, {6}, "does not broadcast");
  expect_named(TILEFLY_OP_TRANSPOSE, {1, -1}, "named twice");
  expect_named(TILEFLY_OP_RESHAPE, {5, -1}, "24 elements cannot become");
  expect_named(TILEFLY_OP_RESHAPE, {-1, -1}, "only one length");
  expect_named(TILEFLY_OP_SHIFT, {4, 0, 4, 0, 6}, "edge is 4");
  expect_named(TILEFLY_OP_SHIFT, {0, INT64_MIN, 4, 0, 6}, "offset of axis 0");
  expect_named(TILEFLY_OP_REDUCE, {TILEFLY_AXIS(2), 0}, "rank 2");
  expect_named(TILEFLY_OP_REDUCE, {1, TILEFLY_COMBINE_LAST}, "combine is last");
  expect_named(TILEFLY_OP_INCLUSIVE_SCAN, {-3, 0}, "axis is -3");
  expect_named(TILEFLY_OP_FFT, {1, 4}, "norm is 4");
  expect_named(TILEFLY_OP_RFFT, {0, 0}, "one must be halved");
  expect_named(TILEFLY_OP_IRFFT, {2, 0, 6}, "half spectrum of 4, not 6");
  expect_named(TILEFLY_OP_R2R, {0, 12, 0}, "is 12");
  EXPECT_REFUSED(fft(x).astype<float>(), "fft (c64[4x6])", "imaginary part");
  EXPECT_REFUSED(max(fft(x)), "fft (c64[4x6])", "no maximum");
  EXPECT_REFUSED(graph.apply(7, {x}), "operation is 7");
}

TEST_F(Building, SizesPastTheLimits) {
  const Expression deep = named("deep", Shape(TILEFLY_MAX_RANK, 1));
  EXPECT_REFUSED(expand_dims(deep, 0), "rank 9");
  const Expression index = graph.arange(std::int64_t{1} << 40);
  EXPECT_REFUSED(index * expand_dims(index, 1), "2^56 bytes");
  EXPECT_REFUSED(broadcast_to(index, {0, INT64_MAX, 1}), "2^56 bytes");
  EXPECT_REFUSED(graph.arange(-1), "negative");
  EXPECT_REFUSED(named(std::string(1025, 'x'), {1}), "1024 bytes");
  EXPECT_TRUE(refuses([&] { named<tilefly::Half>("", {1}); }, {"f16"}, TILEFLY_UNSUPPORTED));
}

TEST_F(Building, AGraphAtTheLimitRunsAndTakesNoMore) {
  const Expression step = given(Integers{1, 2});
  Expression total = step;
  for (int nodes = 1; nodes < max_nodes; ++nodes) total += step;
  EXPECT_REFUSED(total + step, "20000 nodes");
  EXPECT_REFUSED(graph.constant(1), "20000 nodes");
  EXPECT_REFUSED(graph.scalar<float>(), "20000 nodes");
  EXPECT_EQ(integers_of(total), (Integers{max_nodes, 2 * max_nodes}));
  EXPECT_EQ(integers_of(step + step), (Integers{2, 4})) << "a node that it has already";
}

/// As a tree it would have 2^60 leaves.
TEST_F(Building, SharedNodesAreVisitedOnce) {
  Expression x = given(Integers{1});
  for (int level = 0; level < 60; ++level) x += x;
  EXPECT_EQ(integers_of(x), Integers{std::int64_t{1} << 60});
  EXPECT_LT(plan_of<std::int64_t>(x).print().size(), 10000);
}

TEST_F(Building, EmptyArrays) {
  const Expression none = named<double>("none", {2, 0});
  const Expression no_indices = named<int>("no indices", {0});
  const Expression x = given(Reals{1, 2});
  const Expression offsets = given(std::vector{0, 0});
  EXPECT_EQ(values_of(sum(none, 1)), (Reals{0, 0}));
  EXPECT_EQ(values_of(prod(exp(none))), Reals{1});
  EXPECT_EQ(values_of(matmul(none, transpose(none))), Reals(4));
  EXPECT_EQ(values_of(gather(none, offsets)), Reals(4));
  EXPECT_EQ(values_of(scatter(x, no_indices, 5)), (Reals{1, 2}));
  EXPECT_EQ(values_of(reduce_segments(none, offsets, 1, Combine::minimum)),
            Reals(2, std::numeric_limits<double>::infinity()));
  EXPECT_EQ(values_of(tilefly::Neighbors(none, Edge::constant(3)).at({0, 0}, {1, 2})), (Reals{3, 3}));
  for (const Expression& empty : {none + 1, inclusive_scan(none), gather(x, no_indices), x.slice(0, 1, 1),
                                  real(fft(none, 0)), convolve(transpose(none), x), max(none, 0)}) {
    EXPECT_EQ(values_of(empty), Reals{});
  }
  EXPECT_REFUSED(max(none), "no values have no maximum");
  EXPECT_REFUSED(convolve(none, x, 1, Mode::same), "empty");
  EXPECT_REFUSED(tilefly::Neighbors(none, Edge::wrap()).at({0, 0}, {2, 1}), "no edge");
}

class CallsFromC : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(tilefly_graph_create(&graph), TILEFLY_OK); }
  void TearDown() override { tilefly_graph_destroy(graph); }

  tilefly_node input(const tilefly_array& array) {
    tilefly_node made = -1;
    tilefly_graph_input(graph, &made, &array, nullptr);
    return made;
  }

  tilefly_node apply(std::int32_t operation, const std::vector<tilefly_node>& operands) {
    tilefly_node made = -1;
    tilefly_graph_apply(graph, &made, operation, operands.data(), static_cast<std::int32_t>(operands.size()),
                        nullptr, 0);
    return made;
  }

  tilefly_graph* graph = nullptr;
};

TEST_F(CallsFromC, AFailureLeavesTheGraphAsItWas) {
  const std::array<std::int32_t, 2> short_values{1, 2};
  const std::array<std::int64_t, 3> long_values{10, 20, 30};
  const tilefly_node a = input(tilefly_vector(short_values.data(), TILEFLY_I32, 2));
  EXPECT_EQ(input(tilefly_vector(long_values.data(), TILEFLY_I64, -1)), 0);
  const tilefly_node b = input(tilefly_vector(long_values.data(), TILEFLY_I64, 3));
  const tilefly_node c = input(tilefly_scalar(long_values.data(), TILEFLY_I64));
  // This has cast `a` by the time that it finds the shapes to differ.
  EXPECT_EQ(apply(TILEFLY_OP_ADD, {a, b}), 0);
  EXPECT_EQ(apply(TILEFLY_OP_NEGATIVE, {b}), c + 1);

  const tilefly_node total = apply(TILEFLY_OP_ADD, {a, c});
  std::array<std::int64_t, 2> values{};
  const tilefly_array out = tilefly_vector(values.data(), TILEFLY_I64, 2);
  tilefly_plan* plan = nullptr;
  ASSERT_EQ(tilefly_plan_graph(&plan, graph, &total, &out, 1, 0, nullptr), TILEFLY_OK)
      << tilefly_last_error();
  const std::array<const void*, 3> inputs{short_values.data(), nullptr, long_values.data()};
  EXPECT_OK(tilefly_run(plan, inputs.data(), &out.data, nullptr));
  EXPECT_EQ(values, (std::array<std::int64_t, 2>{11, 12}));
  tilefly_plan_destroy(plan);
}

TEST_F(CallsFromC, BrokenArguments) {
  float value = 1;
  tilefly_array array = tilefly_scalar(&value, TILEFLY_F32);
  const tilefly_node x = input(array);
  tilefly_node node = 0;
  EXPECT_TRUE(refused(tilefly_graph_create(nullptr), "graph is NULL"));
  EXPECT_TRUE(refused(tilefly_graph_input(nullptr, &node, &array, nullptr), "graph is NULL"));
  EXPECT_TRUE(refused(tilefly_graph_input(graph, nullptr, &array, nullptr), "node is NULL"));
  EXPECT_TRUE(refused(tilefly_graph_input(graph, &node, nullptr, "y"), R"(input 1 "y" is NULL)"));
  EXPECT_TRUE(refused(tilefly_graph_constant(graph, &node, TILEFLY_F32, nullptr), "value is NULL"));
  EXPECT_TRUE(refused(tilefly_graph_constant(graph, &node, 0, &value), "dtype is 0"));
  EXPECT_TRUE(refused(tilefly_graph_apply(graph, &node, 1, nullptr, 1, nullptr, 0), "operands is NULL"));
  EXPECT_TRUE(refused(tilefly_graph_apply(graph, &node, 1, &x, -1, nullptr, 0), "operand_count is -1"));
  EXPECT_TRUE(
      refused(tilefly_graph_apply(graph, &node, 1, &node, 1, nullptr, 0), "did the call that made it fail"));
  EXPECT_TRUE(refused(tilefly_graph_shape(graph, x + 1, &array), "no node of this graph"));

  float result = 0;
  const tilefly_array out = tilefly_scalar(&result, TILEFLY_F32);
  const tilefly_array longer = tilefly_vector(&result, TILEFLY_F32, 1);
  tilefly_options options{};
  options.solver = "pass";
  tilefly_plan* plan = nullptr;
  EXPECT_TRUE(refused(tilefly_plan_graph(&plan, graph, &x, &longer, 1, 0, nullptr),
                      "outputs[0] is f32[1], but results[0] is input 0 (f32[])"));
  EXPECT_TRUE(refused(tilefly_plan_graph(&plan, graph, &x, &out, INT32_MAX, 0, nullptr), "count is"));
  EXPECT_TRUE(refused(tilefly_plan_graph(&plan, graph, &x, nullptr, 1, 0, nullptr), "outputs is NULL"));
  EXPECT_TRUE(refused(tilefly_plan_graph(&plan, graph, &x, &out, 1, 2, nullptr), "unknown bits 0x2"));
  EXPECT_TRUE(refused(tilefly_plan_graph(&plan, graph, &x, &out, 1, 0, &options), "options.solver"));

  char* text = nullptr;
  ASSERT_EQ(tilefly_plan_graph(&plan, graph, &x, &out, 1, 0, nullptr), TILEFLY_OK);
  EXPECT_TRUE(refused(tilefly_run(plan, nullptr, &out.data, nullptr), "inputs is NULL"));
  EXPECT_TRUE(refused(tilefly_print_graph(plan, 3, &text), "form is 3"));
  tilefly_plan_destroy(plan);
  std::array<std::complex<float>, 2> pair{};
  const tilefly_array both = tilefly_vector(pair.data(), TILEFLY_C64, 2);
  EXPECT_TRUE(
      refused(tilefly_print_graph(tilefly::test::plan_of(both, both, 1).get(), 0, &text), "not a graph's"));
}

}  // namespace
}  // namespace formulas
