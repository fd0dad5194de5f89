// Running a graph's plan: new arrays and scalars, threads, overlap, and the check of indices.
#include <algorithm>
#include <thread>

#include "api/arrays.hpp"
#include "graph/front_fixture.hpp"

namespace formulas {
namespace {

using tilefly::Buffer;
using tilefly::Indices;
using tilefly::View;
using tilefly::view;

class RunningOn : public Formulas, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cpu") return;
    SKIP_WITHOUT_GPU();
    options = on(TILEFLY_BACKEND_GPU);
    if (GetParam() == "gpu") memory = tilefly::Memory::device;
  }

  template <class Element>
  [[nodiscard]] Buffer<Element> placed(const std::vector<Element>& values) const {
    Buffer<Element> buffer(values.size(), memory);
    tilefly::copy(view(values), view(buffer));
    return buffer;
  }
};

TEST_P(RunningOn, NewArraysAndScalarsAfterTheGraphIsGone) {
  const tilefly::GraphPlan plan = [&] {
    const tilefly::Graph own;
    const Expression x = own.input(View<double>(nullptr, {3}).in(memory));
    const Expression gain = own.scalar<double>("gain");
    return plan_of<double>(x * gain + 1);
  }();
  for (const double gain : {2.0, -3.0}) {
    const Buffer<double> x = placed(Reals{1, 2, gain});
    Buffer<double> out(3, memory);
    plan.run({x.data(), &gain}, {out.data()});
    EXPECT_EQ(fetched(out), (Reals{gain + 1, 2 * gain + 1, gain * gain + 1}));
  }
}

TEST_P(RunningOn, AGathersIndicesAreCheckedOnRequest) {
  const Buffer<double> x = placed(Reals{1, 2, 3});
  const Expression table = named<double>("table", {3});
  const Expression picked = gather(table, named<std::int64_t>("places", {2}));
  const tilefly::GraphPlan checked = plan_of<double>(picked, Indices::checked);
  const tilefly::GraphPlan unchecked = plan_of<double>(picked);
  for (const std::int64_t bad : {std::int64_t{3}, std::int64_t{-4}, std::int64_t{1} << 32, INT64_MIN}) {
    const Buffer<std::int64_t> places = placed(Integers{1, bad});
    Buffer<double> out = placed(Reals{9, 9});
    EXPECT_TRUE(refuses([&] { checked.run({x.data(), places.data()}, {out.data()}); },
                        {"gather", "\"table\"", "\"places\"", "is " + std::to_string(bad), "from -3 to 2"},
                        TILEFLY_OUT_OF_RANGE));
    EXPECT_EQ(fetched(out), (Reals{2, 0}));
    out = placed(Reals{9, 9});
    unchecked.run({x.data(), places.data()}, {out.data()});
    EXPECT_EQ(fetched(out), (Reals{2, 0}));
  }
  Buffer<double> out(2, memory);
  checked.run({x.data(), placed(Integers{2, -3}).data()}, {out.data()});
  EXPECT_EQ(fetched(out), (Reals{3, 1}));
}

TEST_P(RunningOn, ManyThreadsShareAPlanButNoWorkspace) {
  constexpr std::int64_t length = 300;
  const Expression x = named<double>("x", {length});
  const tilefly::GraphPlan plan = plan_of<double>(x - sum(x * graph.scalar<double>()));
  ASSERT_GT(plan.workspace_bytes(), 0);
  std::vector<std::jthread> threads;
  for (const double own : {1, 2, 3, 4}) {
    threads.emplace_back([&, own] {
      const Buffer<double> in = placed(Reals(length, own));
      Buffer<double> out(length, memory);
      for (const double gain : {own, -own, 2 * own}) {
        plan.run({in.data(), &gain}, {out.data()});
        EXPECT_EQ(fetched(out), Reals(length, own - length * own * gain));
      }
    });
  }
}

/// Host arrays go in tiles, and the bad index is in a late one.
TEST_P(RunningOn, IndicesAreCheckedInEveryTile) {
  constexpr std::int64_t count = 256;
  constexpr std::int64_t width = 32;
  options.max_device_bytes = GetParam() == "staged" ? 32 << 10 : 0;
  std::vector<int> places(count, -1);
  places[count - 2] = INT32_MIN;
  Reals expected(count * width, 7);
  std::fill_n(&expected[(count - 2) * width], width, 0);
  const Expression table = given(Reals(2 * width, 7), {2, width});
  const tilefly::GraphPlan plan = plan_of<double>(gather(table, given(places), 0), Indices::checked);
  EXPECT_EQ(plan.describe().find("tiles") != std::string::npos, GetParam() == "staged") << plan.describe();
  Buffer<double> out(expected.size(), memory);
  EXPECT_TRUE(refuses([&] { plan.run(pointers, {out.data()}); }, {"is -2147483648"}, TILEFLY_OUT_OF_RANGE));
  EXPECT_EQ(fetched(out), expected);
}

/// All six comparisons, from both sides, as the bits of one integer.
template <class A, class B>
auto comparisons(const A& a, const B& b) {
  const auto six = [](const auto& left, const auto& right) {
    return 1 * (left == right) + 2 * (left != right) + 4 * (left < right) + 8 * (left <= right) +
           16 * (left > right) + 32 * (left >= right);
  };
  return six(a, b) + 64 * six(b, a);
}

TEST_P(RunningOn, IntegersCompareExactlyWithAnyNumber) {
  const auto check = [&]<class Element>(const std::vector<Element>& values, auto... numbers) {
    // One plan for all the numbers, which each fill a row.
    const Expression x = given(values);
    const Expression row = reshape(graph.arange(sizeof...(numbers)), {-1, 1});
    Expression table = graph.constant(0);
    Integers expected;
    const auto add_row = [&](auto number) {
      table = where(row == expected.size() / values.size(), comparisons(x, number), table);
      for (const Element value : values)
        expected.push_back(comparisons(static_cast<__int128_t>(value), static_cast<__int128_t>(number)));
    };
    (add_row(numbers), ...);
    EXPECT_EQ(integers_of(table), expected);
  };
  check(std::vector{INT32_MIN, -1, 0, INT32_MAX}, INT32_MIN, INT32_MIN - 1LL, 1U << 31U, 3'000'000'000,
        UINT32_MAX, UINT64_MAX);
  check(Integers{INT64_MIN, -1, 0, INT64_MAX}, INT64_MIN, UINT64_MAX / 2, UINT64_MAX / 2 + 1, UINT64_MAX);
  // A float holds neither of the first two.
  check(std::vector{(1 << 24) + 1, INT32_MAX, 1 << 24}, 0x1p24F, 0x1p31F);
}

INSTANTIATE_TEST_SUITE_P(, RunningOn, testing::Values("cpu", "gpu", "staged"),
                         [](const auto& place) { return place.param; });

class Running : public Formulas {
 protected:
  [[nodiscard]] testing::AssertionResult finds_bad_index(const Expression& result, const char* words) const {
    Reals out(count_of(result.shape()));
    return refuses([&] { plan_of<double>(result, Indices::checked).run(pointers, {out.data()}); }, {words},
                   TILEFLY_OUT_OF_RANGE);
  }
};

TEST_F(Running, EveryUseOfIndicesIsChecked) {
  const Expression x = given(Reals{1, 2, 3});
  const Expression indices = given(std::vector{0, 3});
  EXPECT_TRUE(finds_bad_index(scatter(x, indices, 5), "scatter of"));
  EXPECT_TRUE(finds_bad_index(sum(gather(x, indices - 4)), "is -4"));
  EXPECT_TRUE(finds_bad_index(reduce_segments(x, indices + 1), "is 4, but it must be from 0 to 3"));
  EXPECT_TRUE(finds_bad_index(gather(x.slice(0, 0, 0), indices), "the axis is empty"));
  // The bad nodes above are no part of this.
  double total = 0;
  plan_of<double>(reduce_segments(x, indices), Indices::checked).run(pointers, {&total});
  EXPECT_EQ(total, 6);
}

TEST_F(Running, OutputsOverlapNothing) {
  Reals data{1, 2, 3, 4, 5, 6};
  const auto pair_at = [&](std::size_t first) { return View(&data[first], {2}); };
  const Expression a = graph.input(pair_at(0), "a");
  const Expression b = graph.input(pair_at(0), "b");
  EXPECT_REFUSED(plan_graph(a + 1, pair_at(0)), "\"a\"", "outputs[0]");
  EXPECT_REFUSED(plan_graph(b + 1, pair_at(1)), "\"b\"", "outputs[0]");
  EXPECT_REFUSED(tilefly::plan_graph({{a, pair_at(2)}, {b, pair_at(3)}}), "outputs[0]", "outputs[1]");
  EXPECT_REFUSED(plan_graph(a, View(&data[2], {2}, {0})), "outputs[0]");

  const tilefly::GraphPlan plan = tilefly::plan_graph({{a + b, pair_at(2)}, {a * b, pair_at(4)}});
  double* const first = data.data();
  EXPECT_REFUSED(plan.run({first, first + 4}, {first + 2, first + 4}), "\"b\"", "outputs[1]");
  EXPECT_REFUSED(plan.run({first, first}, {first + 3, first + 2}), "outputs[0]", "outputs[1]");
  EXPECT_EQ(data, (Reals{1, 2, 3, 4, 5, 6}));
  plan.run({first, first}, {first + 2, first + 4});
  EXPECT_EQ(data, (Reals{1, 2, 2, 4, 1, 4}));
}

TEST_F(Running, OverlapIsFoundAmongManyArraysToo) {
  Reals data(24, 1);
  const auto pair_at = [&](std::size_t first) { return View(&data[first], {2}); };
  Expression sum = graph.input(pair_at(0), "first");
  // These overlap each other, which inputs may.
  for (std::size_t start = 1; start < 12; ++start) sum = sum + graph.input(pair_at(13 - start));
  EXPECT_REFUSED(plan_graph(sum, pair_at(0)), "outputs[0] overlaps", "\"first\"");
  EXPECT_REFUSED(plan_graph(sum, pair_at(13)), "outputs[0] overlaps");
  EXPECT_REFUSED(tilefly::plan_graph({{sum, pair_at(21)}, {-sum, pair_at(20)}}),
                 "outputs[1] overlaps outputs[0]");
  EXPECT_NO_THROW(tilefly::plan_graph({{sum, pair_at(16)}, {-sum, pair_at(14)}}));
}

TEST_F(Running, AnOutputMayInterleaveWithAnInput) {
  Reals data{1, 0, 2, 0};
  const Expression even = graph.input(View(data.data(), {2}, {2}));
  plan_graph(-even, View(&data[1], {2}, {2})).run({data.data()}, {&data[1]});
  EXPECT_EQ(data, (Reals{1, -1, 2, -2}));
}

TEST_F(Running, PointersAreCheckedAgainstThePlan) {
  const Expression x = named<double>("x", {1});
  const tilefly::GraphPlan plan = plan_of<double>(x + 1);
  named("later", {1});
  const double in = 1;
  double out = 0;
  float narrow = 0;
  EXPECT_REFUSED(plan.run({}, {&out}), "inputs has 0 pointers, but the plan takes 1");
  EXPECT_REFUSED(plan.run({&in}, {&out, &out}), "outputs has 2 pointers");
  EXPECT_REFUSED(plan.run({&narrow}, {&out}), "inputs[0] points to f32, but the plan is for f64");
  EXPECT_REFUSED(plan.run({&in}, {&narrow}), "outputs[0] points to f32");
  EXPECT_REFUSED(plan.run({nullptr}, {&out}), "\"x\" is NULL");
  plan.run({&in}, {&out});
  EXPECT_EQ(out, 2);
}

TEST_F(Running, ArraysAreAllOnOneSide) {
  SKIP_WITHOUT_GPU();
  const Expression x = named("x", {2});
  memory = tilefly::Memory::device;
  EXPECT_REFUSED(plan_of(x + named("y", {2})), "\"x\"", "host");
}

}  // namespace
}  // namespace formulas
