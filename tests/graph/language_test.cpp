// Each function of expressions.hpp against a plain loop, on the CPU.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "graph/front_fixture.hpp"

namespace formulas {
namespace {

// Every name that the two have in common must still find its own function.
using namespace std;      // NOLINT(google-build-using-namespace)
using namespace tilefly;  // NOLINT(google-build-using-namespace)

template <class A, class B>
concept has_product = requires(A a, B b) { a * b; };
template <class Axis>
concept is_axis_of_max = requires(Expression x, Axis axis) { max(x, axis); };

static_assert(has_product<Expression, int> && has_product<Complex, Expression>);
static_assert(!has_product<Expression, const char*> && !has_product<complex<float>, double>);
static_assert(is_axis_of_max<int> && is_axis_of_max<size_t> && is_axis_of_max<Axes>);
static_assert(!is_axis_of_max<double> && !is_axis_of_max<Expression>);
static_assert(!is_constructible_v<bool, Expression>);
static_assert(is_same_v<decltype(abs(-1)), int> && is_same_v<decltype(pow(2, 0.5)), double>);
static_assert(!is_convertible_v<const float*, Pointer<void>>);

class Language : public Formulas {
 protected:
  template <class Value>
  void expect_values(const Expression& result, const vector<Value>& expected, const char* what = "") {
    const vector<Value> values = values_of<Value>(result);
    ASSERT_EQ(values.size(), expected.size()) << what;
    for (size_t index = 0; index < values.size(); ++index) {
      EXPECT_LT(abs(values[index] - expected[index]), 1e-12) << what << " at " << index;
    }
  }

  /// All as complex values, so that one function serves every type.
  template <class Value, class Plain>
  void expect_each(const char* what, const Expression& result, const vector<Value>& a, const vector<Value>& b,
                   const Plain& plain) {
    Complexes expected;
    for (size_t index = 0; index < a.size(); ++index) expected.emplace_back(plain(a[index], b[index]));
    expect_values(result.astype<Complex>(), expected, what);
  }
};

/// For the expressions a and b in scope, and their values `as` and `bs`.
#define EXPECT_LIKE(formula, plain)      \
  expect_each(#formula, formula, as, bs, \
              []([[maybe_unused]] auto a, [[maybe_unused]] auto b) { return plain; })
#define EXPECT_AS_IN_CPP(formula) EXPECT_LIKE(formula, formula)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
#pragma GCC diagnostic ignored "-Wconversion"

TEST_F(Language, FunctionsOfRealValues) {
  const Reals as{0.25, -0.5, 0.75, -0.875};
  const Reals bs{2.5, 3.5, 0.75, 1.25};
  const Expression a = given(as);
  const Expression b = given(bs);
  EXPECT_AS_IN_CPP(-a + b * a - b / a);
  EXPECT_AS_IN_CPP(abs(a) + 2 * sqrt(b) + 3 * exp(a) + 4 * expm1(a) + 5 * erf(a));
  EXPECT_AS_IN_CPP(log(b) + 2 * log2(b) + 3 * log10(b) + 4 * log1p(b));
  EXPECT_AS_IN_CPP(sin(a) + 2 * cos(a) + 3 * tan(a) + 4 * asin(a) + 5 * acos(a) + 6 * atan(a));
  EXPECT_AS_IN_CPP(sinh(a) + 2 * cosh(a) + 3 * tanh(a));
  EXPECT_AS_IN_CPP(floor(a) + 10 * ceil(a) + 100 * rint(b));
  EXPECT_AS_IN_CPP(pow(b, a) + 2 * pow(a, 2) + 3 * pow(2.0, a) + 4 * atan2(a, b) + 5 * hypot(a, b));
  EXPECT_AS_IN_CPP(isnan(log(a)) + 2 * isfinite(1 / (a - b)));
  EXPECT_LIKE(sign(a), a < 0 ? -1 : 1);
  EXPECT_LIKE(minimum(a, 0) + 2 * maximum(0.5, a), min(a, 0.0) + 2 * max(0.5, a));
  EXPECT_LIKE(floor_divide(b, a) + 10 * (b % a), floor(b / a) + 10 * (b - a * floor(b / a)));
  EXPECT_LIKE(where(a < 0, b, 7), a < 0 ? b : 7);
  EXPECT_LIKE(make_complex(a, b), Complex(a, b));
}

TEST_F(Language, FunctionsOfComplexValues) {
  const Complexes as{{1, 2}, {-0.5, 0.25}};
  const Complexes bs{{0.5, -1}, {2, 3}};
  const Expression a = given(as);
  const Expression b = given(bs);
  EXPECT_AS_IN_CPP(conj(a) * b / a + 2.0 * sqrt(a) + Complex(0, 3) * exp(b));
  EXPECT_AS_IN_CPP(norm(a) + 2 * abs(a) + 3 * real(b) + 4 * imag(b));
  EXPECT_LIKE(angle(a), arg(a));
}

TEST_F(Language, OperatorsOnIntegers) {
  const Integers as{5, -6, 3, 0};
  const Integers bs{3, 1, 3, 2};
  const Expression a = given(as);
  const Expression b = given(bs);
  EXPECT_AS_IN_CPP((a & b) + 10 * (a | b) + 100 * (a ^ b) + 1000 * ~a);
  EXPECT_AS_IN_CPP((a << b) + 100 * (a >> b) + 1000 * (1 << b));
  EXPECT_AS_IN_CPP(1 * (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a <= b) + 16 * (a > b) + 32 * (a >= b));
  EXPECT_AS_IN_CPP(1 * (3 == a) + 2 * (3 != a) + 4 * (3 < a) + 8 * (3 <= a) + 16 * (3 > a) + 32 * (3 >= a));
  EXPECT_LIKE(~((a > 0) & (b < 3)), a <= 0 || b >= 3);
  EXPECT_LIKE(a % 4, (a + 8) % 4);
}

#pragma GCC diagnostic pop

TEST_F(Language, AssignmentLeavesCopiesAlone) {
  const Expression first = given(Reals{1, 2});
  Expression x = first;
  x += 3;
  x *= first;
  x -= 2;
  x /= 4;
  expect_values(x, Reals{0.5, 2});
  expect_values(first, Reals{1, 2});
}

TEST_F(Language, NumbersAreWeakAsInNumPy2) {
  const auto expect_dtypes = [](const Expression& x, const vector<int32_t>& expected) {
    const auto dtypes = [&](auto... numbers) { return vector{(x * numbers).dtype()...}; };
    EXPECT_EQ(dtypes(2, 0.5, Complex(0, 1)), expected);
    const bool is_double = x.dtype() == TILEFLY_F64 || x.dtype() == TILEFLY_C128;
    const bool is_complex = expected[1] == expected[2];
    EXPECT_EQ(dtypes(size_t{2}, 0.5F, complex<float>(0, 1)),
              is_double
                  ? expected
                  : (vector<int32_t>{expected[0], is_complex ? TILEFLY_C64 : TILEFLY_F32, TILEFLY_C64}));
    EXPECT_EQ((vector{(2 - x).dtype(), (0.5 - x).dtype(), (Complex(0, 1) - x).dtype()}), expected);
  };
  expect_dtypes(named<bool>("", {2}), {TILEFLY_I64, TILEFLY_F64, TILEFLY_C128});
  expect_dtypes(named<int32_t>("", {2}), {TILEFLY_I32, TILEFLY_F64, TILEFLY_C128});
  expect_dtypes(named<int64_t>("", {2}), {TILEFLY_I64, TILEFLY_F64, TILEFLY_C128});
  expect_dtypes(named<float>("", {2}), {TILEFLY_F32, TILEFLY_F32, TILEFLY_C64});
  expect_dtypes(named<double>("", {2}), {TILEFLY_F64, TILEFLY_F64, TILEFLY_C128});
  expect_dtypes(named<complex<float>>("", {2}), {TILEFLY_C64, TILEFLY_C64, TILEFLY_C64});
  expect_dtypes(named<Complex>("", {2}), {TILEFLY_C128, TILEFLY_C128, TILEFLY_C128});

  const Expression index = graph.arange<int32_t>(2);
  EXPECT_EQ(((index > 0) ^ true).dtype(), TILEFLY_BOOL);
  EXPECT_EQ(integers_of(where(index > 0, 3, 4)), (Integers{4, 3}));
  expect_values(where(index > 0, 3, 0.5), Reals{0.5, 3});
  EXPECT_EQ(where(index > 0, 1.0F, 0).dtype(), TILEFLY_F32);
  EXPECT_EQ(where(index > 0, 0, 1.0F).dtype(), TILEFLY_F32);
  EXPECT_EQ(where(index > 0, 1.0F, 0.1).dtype(), TILEFLY_F64);
  EXPECT_EQ(where(index > 0, 0.1, 1.0F).dtype(), TILEFLY_F64);
  EXPECT_EQ(integers_of(sum(graph.arange<int32_t>(100'000))), (Integers{4'999'950'000}));
  EXPECT_EQ(integers_of(index + INT32_MIN), (Integers{INT32_MIN, INT32_MIN + 1}));
  EXPECT_REFUSED(index + (int64_t{1} << 31), "2147483648 does not fit in i32");
  EXPECT_REFUSED(index + UINT32_MAX, "4294967295 does not fit in i32");
  EXPECT_REFUSED(graph.arange(2) + UINT64_MAX, "does not fit in i64");
  EXPECT_REFUSED(graph.arange<float>(2) + graph.constant(1.0), "f32 and f64 do not mix");
}

TEST_F(Language, ComparisonsTakeNumbersThatArithmeticRefuses) {
  const Expression index = graph.arange<int32_t>(2);
  const Expression truths = index > 0;
  EXPECT_EQ(integers_of(truths < UINT64_MAX), (Integers{1, 1}));
  EXPECT_EQ(integers_of(truths > -1), (Integers{1, 1}));
  EXPECT_EQ(integers_of(truths == 2), (Integers{0, 0}));
  EXPECT_EQ(integers_of(truths == true), (Integers{0, 1}));
  EXPECT_EQ(integers_of(index + (1 << 24) == complex<float>(0x1p24F)), (Integers{1, 0}));
  EXPECT_EQ(integers_of(index.astype<float>() / 10 == 0.1), (Integers{0, 1}));
  EXPECT_EQ((reshape(index, {2, 1}) < INT64_MIN).shape(), (Shape{2, 1}));
  EXPECT_REFUSED(minimum(index, 3'000'000'000), "does not fit in i32");
}

TEST_F(Language, Rearranging) {
  const Expression line = graph.arange(6);
  const Expression x = reshape(line, {2, -1});
  EXPECT_EQ(x.shape(), (Shape{2, 3}));
  EXPECT_EQ(integers_of(line.slice(0, 1, -1, 2)), (Integers{1, 3}));
  EXPECT_EQ(integers_of(line.slice(0, 4, {})), (Integers{4, 5}));
  EXPECT_EQ(integers_of(x.slice(-1, {}, {}, -1)), (Integers{2, 1, 0, 5, 4, 3}));
  EXPECT_EQ(integers_of(transpose(x)), (Integers{0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(transpose(expand_dims(x, -1), {1, 2, 0}).shape(), (Shape{3, 1, 2}));
  EXPECT_EQ(integers_of(replicate(graph.arange(2), 0, 2)), (Integers{0, 1, 0, 1}));
  EXPECT_EQ(integers_of(replicate(graph.arange(2), -1, 3)), (Integers{0, 0, 0, 1, 1, 1}));
  EXPECT_EQ(integers_of(broadcast_to(graph.constant(7), {2})), (Integers{7, 7}));
  EXPECT_REFUSED(expand_dims(x, 3), "axis is 3");
}

TEST_F(Language, GathersAndScatters) {
  const Expression x = given(Reals{1, 2, 3, 4, 5, 6}, {2, 3});
  const Expression indices = given(vector{1, -1, 1});
  expect_values(gather(x, indices), Reals{2, 3, 2, 5, 6, 5});
  expect_values(gather(x, indices.slice(0, 0, 1), 0), Reals{4, 5, 6});
  expect_values(scatter(x, indices, x), Reals{1, 3, 2, 4, 6, 5});
  expect_values(scatter(x, indices, 10, -1, Combine::sum), Reals{1, 22, 13, 4, 25, 16});
  expect_values(scatter(x, indices, x, 1, Combine::minimum), Reals{1, 1, 2, 4, 4, 5});
  expect_values(scatter(x, indices, x, 1, Combine::maximum), Reals{1, 3, 3, 4, 6, 6});
  EXPECT_EQ(integers_of(scatter(indices, indices, 1, 0, Combine::sum)), (Integers{1, 1, 2}));
}

TEST_F(Language, ReductionsAndScans) {
  const Expression x = given(Reals{3, 1, 2, 4, 6, 5}, {2, 3});
  expect_values(sum(x), Reals{21});
  expect_values(sum(x, 0), Reals{7, 7, 7});
  expect_values(sum(x, {0, -1}), Reals{21});
  expect_values(sum(x, {}), Reals{3, 1, 2, 4, 6, 5});
  expect_values(prod(x, last_axis), Reals{6, 120});
  expect_values(min(x, -2), Reals{3, 1, 2});
  expect_values(max(x, {1}), Reals{3, 6});
  EXPECT_EQ(integers_of(argmin(x, 1)), (Integers{1, 0}));
  EXPECT_EQ(integers_of(argmax(x)), (Integers{4}));
  EXPECT_EQ(integers_of(sum(x > 2)), (Integers{4}));
  EXPECT_REFUSED(sum(x, 2), "axis is 2, but the rank is 2");
  EXPECT_REFUSED(sum(x, {1, -1}), "named twice");

  const Expression offsets = given(vector{0, 2, 2, 3});
  expect_values(reduce_segments(x, offsets), Reals{4, 0, 2, 10, 0, 5});
  expect_values(reduce_segments(x, offsets.slice(0, 0, 2), 0, Combine::product), Reals{12, 6, 10});
  expect_values(inclusive_scan(x), Reals{3, 4, 6, 4, 10, 15});
  expect_values(inclusive_scan(x, 1, Combine::maximum), Reals{3, 3, 3, 4, 6, 6});
  expect_values(exclusive_scan(x, 0, Combine::product), Reals{1, 1, 1, 3, 1, 2});
}

TEST_F(Language, StencilsWithEachEdge) {
  const Expression x = given(Reals{1, 2, 3});
  const auto padded = [&](const Edge& edge) { return values_of(Neighbors(x, edge).at({-2}, {7})); };
  EXPECT_EQ(padded(Edge::clamp()), (Reals{1, 1, 1, 2, 3, 3, 3}));
  EXPECT_EQ(padded(Edge::wrap()), (Reals{2, 3, 1, 2, 3, 1, 2}));
  EXPECT_EQ(padded(Edge::mirror()), (Reals{3, 2, 1, 2, 3, 2, 1}));
  EXPECT_EQ(padded(Edge::constant(9)), (Reals{9, 9, 1, 2, 3, 9, 9}));
  EXPECT_EQ(padded(Edge::constant(sum(x))), (Reals{6, 6, 1, 2, 3, 6, 6}));
  expect_values(stencil(x, Edge::wrap(), [](const auto& u) { return u(-1) - 2 * u(0) + u(1); }),
                Reals{3, 0, -3});
  EXPECT_REFUSED(Neighbors(x, Edge::wrap())(0, 1), "rank 1", "2 offsets");
}

TEST_F(Language, AStencilOverTwoArrays) {
  constexpr int rows = 3;
  constexpr int columns = 4;
  Reals values(rows * columns);
  iota(values.begin(), values.end(), 1);
  Reals expected;
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const double above = values[max(row - 1, 0) * columns + column];
      expected.push_back(above * (column + 2 < columns ? -values[row * columns + column + 2] : 0.5));
    }
  }
  const Expression x = given(values, {rows, columns});
  expect_values(stencil(x, Edge::clamp(), -x, Edge::constant(0.5),
                        [](const Neighbors& u, const Neighbors& v) { return u(-1, 0) * v(0, 2); }),
                expected);
}

TEST_F(Language, Transforms) {
  const Reals values{1, -2, 4, 3, 0.5};
  const Expression x = given(values);
  Complexes spectrum(values.size());
  Reals cosines(values.size());
  for (int k = 0; k < 5; ++k) {
    for (int j = 0; j < 5; ++j) {
      spectrum[k] += values[j] * polar(1.0, -2 * numbers::pi * j * k / 5);
      cosines[k] += 2 * values[j] * cos(numbers::pi * (j + 0.5) * k / 5);
    }
  }
  expect_values(fft(x), spectrum);
  expect_values(conj(ifft(reshape(x, {5, 1}), 0, Norm::forward)), spectrum);
  expect_values(rfft(x, -1, Norm::ortho) * sqrt(5.0), Complexes(spectrum.begin(), spectrum.begin() + 3));
  expect_values(irfft(given(spectrum).slice(0, 0, 3), 5), values);
  expect_values(r2r(x, {Kind::dct2}), cosines);
  expect_values(ir2r(given(cosines, {1, 5}), {Kind::none, Kind::dct2}, Norm::none) / 10, values);
  expect_values(r2r(x, {Kind::dct2}, orthogonalize(Norm::ortho, false)) * sqrt(10.0), cosines);
  cosines[0] /= sqrt(2.0);
  expect_values(r2r(x, {Kind::dct2}, orthogonalize(Norm::backward)), cosines);
  const Expression cube = broadcast_to(x, {2, 3, 5});
  EXPECT_EQ(rfft(cube, {1, 0, -1}).shape(), (Shape{2, 3, 3}));
  EXPECT_REFUSED(rfft(cube, {1, 0}), "list that last");
  EXPECT_REFUSED(irfft(rfft(cube), 5, {-1, 0}), "list that last");
  EXPECT_REFUSED(r2r(x, {}), "one for each axis");
}

TEST_F(Language, ConvolutionsAndProducts) {
  const Expression x = given(Reals{1, 2, 3, 4}, {2, 2});
  const Expression taps = given(Reals{1, 10});
  expect_values(convolve(x, taps), Reals{1, 12, 20, 3, 34, 40});
  expect_values(correlate(x, expand_dims(taps, 1), 0, Mode::valid), Reals{31, 42});
  expect_values(convolve(taps, x, 1, Mode::circular), Reals{21, 12, 43, 34});
  expect_values(matmul(x, taps), Reals{21, 43});
  expect_values(matmul(taps, x), Reals{31, 42});
}

TEST_F(Language, InputsKeepTheirViewsStridesAndConjugation) {
  const Complexes values{{1, 1}, {2, 2}, {3, 3}, {4, 4}};
  pointers.emplace_back(values.data());
  expect_values(graph.input(view(values, {2, 2}).transposed().conjugated()) + 1,
                Complexes{{2, -1}, {4, -3}, {3, -2}, {5, -4}});
}

TEST_F(Language, ExpressionsKeepTheirGraphAndMeetNoOther) {
  const Expression orphan = Graph().arange(3);
  EXPECT_EQ(integers_of(orphan * orphan), (Integers{0, 1, 4}));
  const Expression own = graph.arange(3);
  EXPECT_REFUSED(own + orphan, "two graphs");
  EXPECT_REFUSED(stencil(own, Edge::constant(sum(orphan)), [](const auto& u) { return u(1); }), "two graphs");
  Integers out(6);
  EXPECT_REFUSED(plan_graph({{own, View(out.data(), {3})}, {orphan, View(&out[3], {3})}}), "two graphs");
  EXPECT_REFUSED(plan_graph({}), "at least one");
}

}  // namespace
}  // namespace formulas
