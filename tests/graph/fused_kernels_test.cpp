// Each way in which a function joins the elementwise, the FFT or a product's kernel, against the interpreter.
#include <gmock/gmock.h>

#include <cmath>

#include "base/format.hpp"
#include "gpu/support.hpp"
#include "graph/offline.hpp"
#include "planner/wisdom.hpp"

namespace tilefly::test {
namespace {

using enum DType;
using graph::Shape;
using Id = Formula::Id;

/// `route` is a part of the plan's description, so that a case stays on the path that it is there for.
void expect_as_interpreted(const Formula& formula, Id result, const std::string& route,
                           const graph::Strides& strides = {}) {
  const graph::Graph graph = formula.strided_graph({{.node = result, .strides = strides}});
  const Outcome got = run_on_gpu(graph, formula.operands());
  const Parts wanted = interpreted(graph, formula.operands());
  double error = 0;
  double size = 0;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    error += std::pow(got.parts[at] - wanted[at], 2);
    size += std::pow(wanted[at], 2);
  }
  EXPECT_LT(std::sqrt(error / size), is_double(formula[result].type) ? 4e-15 : 2e-6) << got.description;
  EXPECT_THAT(got.description, testing::HasSubstr(route));
}

using FusedProducts = OnGpu;

TEST_F(FusedProducts, StoreAnotherTypeInAnotherOrder) {
  Formula f;
  const Id left = f(TILEFLY_OP_TRANSPOSE, {f.input(c64, {3, 5, 21})}, {0, 2, 1});
  const Id biased = f.plus(f(TILEFLY_OP_MATMUL, {left, f.input(c64, {5, 10})}), f.input(c64, {10}));
  const Id mask = f(TILEFLY_OP_LESS, {f.input(f32, {3, 21, 1}), f.constant(0.5F)});
  const Id result = f(TILEFLY_OP_SELECT, {mask, f(TILEFLY_OP_NORM, {biased}), f.constant(-1)});
  expect_as_interpreted(f, result, "c_function=", {21, 1, 63});
}

struct Case {
  DType type;
  Shape shape;
  std::int64_t axes;
  std::string route{};
};

/// Times an array that differs at every place, so that a function which is given a wrong place shows.
Id weighted(Formula& f, Id operand) {
  const graph::Node node = f[operand];
  return f.times(operand, f.input(node.type, node.shape));
}

std::int64_t halved_length(const Case& given) {
  return given.shape[static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(given.axes))) - 1];
}

Id there(Formula& f, Id operand, const Case& given) {
  return f(is_complex(given.type) ? TILEFLY_OP_FFT : TILEFLY_OP_RFFT, {operand},
           {given.axes, TILEFLY_NORM_ORTHO});
}

Id back(Formula& f, Id operand, const Case& given) {
  return is_complex(given.type) ? f(TILEFLY_OP_IFFT, {operand}, {given.axes, 0})
                                : f(TILEFLY_OP_IRFFT, {operand}, {given.axes, 0, halved_length(given)});
}

/// `middle` gives the nodes between a load function and a store function.
template <class Middle>
Id between_functions(Formula& f, const Case& given, const Middle& middle) {
  return weighted(f, middle(f, weighted(f, f.input(given.type, given.shape)), given));
}

template <class Middle>
void expect_between_functions(const std::vector<Case>& cases, const Middle& middle) {
  for (const Case& given : cases) {
    SCOPED_TRACE(
        format("{} {} axes {}", name_of(given.type), testing::PrintToString(given.shape), given.axes));
    Formula f;
    const Id result = between_functions(f, given, middle);
    expect_as_interpreted(f, result, given.route);
  }
}

Id round_trip(Formula& f, Id operand, const Case& given) {
  return back(f, weighted(f, there(f, operand, given)), given);
}

/// From the other end, so that the inverse has a load function of its own.
Id inverse(Formula& f, Id /*operand*/, const Case& given) {
  const graph::Node spectrum = f[there(f, f.input(given.type, given.shape), given)];
  return back(f, weighted(f, f.input(spectrum.type, spectrum.shape)), given);
}

Id cosine(Formula& f, Id operand, const Case& given) {
  std::vector<std::int64_t> parameters{0};
  for (std::size_t axis = 0; axis < given.shape.size(); ++axis) {
    const auto kind = static_cast<std::int64_t>(TILEFLY_KIND_DCT1 +
                                                (given.shape[axis] + static_cast<std::int64_t>(axis)) % 8);
    parameters.push_back((given.axes >> axis & 1) != 0 ? kind : std::int64_t{TILEFLY_KIND_NONE});
  }
  return f(TILEFLY_OP_R2R, {operand}, parameters);
}

using FusedKernels = OnGpu;
class LargeFusedKernels : public OnGpu, public testing::WithParamInterface<DType> {};

TEST_F(FusedKernels, TransformsTakeALoadAndAStore) {
  expect_between_functions({{c64, {5, 60}, 0b10, "pass ["}, {f32, {6, 10, 3}, 0b011, "pass ["}}, there);
}

TEST_F(FusedKernels, RoundTripsTakeAMiddle) {
  expect_between_functions({{c64, {3, 64}, 0b10, "round-trip"}, {f64, {6, 10}, 0b11, "round-trip"}},
                           round_trip);
}

TEST_F(FusedKernels, ARoundTripMayStartWithTheInverse) {
  expect_between_functions(
      {{c64, {4, 37}, 0b11, "two-transforms"}, {c64, {4, 2, 3, 5}, 0b1111, "along the slowest axis"}},
      [](Formula& f, Id operand, const Case& given) {
        return there(f, weighted(f, back(f, operand, given)), given);
      });
}

/// Measuring must supply the arrays that the functions read, here from their far ends.
TEST_F(FusedKernels, AreMeasuredAndLeaveWisdomThatIsFollowed) {
  const ScopedVariable folder("TILEFLY_CACHE_DIR", scratch_folder());
  forget_wisdom();
  Formula f;
  const Id reversed = f(TILEFLY_OP_SLICE, {f.input(c64, {9})}, {0, 8, 1, -2});
  const Id spectrum = f(TILEFLY_OP_FFT, {f.times(f.input(c64, {4}), reversed)}, {0b1, 0});
  const graph::Graph graph = f.graph({f(TILEFLY_OP_IFFT, {weighted(f, spectrum)}, {0b1, 0})});
  const Outcome measured = run_on_gpu(graph, f.operands(), Effort::measure);
  EXPECT_THAT(export_wisdom(),
              testing::ContainsRegex("roundtrip c64 4 function=[0-9a-f]+ in_function=[0-9a-f]+"));

  EXPECT_EQ(run_on_gpu(graph, f.operands()).description, measured.description);
  forget_wisdom();
}

TEST_F(FusedKernels, ElementwiseKernelsTakeBoxes) {
  Formula f;
  const Id x = f.input(f32, {17, 18, 35});
  const Id moved = f(TILEFLY_OP_SHIFT, {x}, {TILEFLY_EDGE_MIRROR, 1, 17, -2, 18, 1, 35});
  expect_as_interpreted(f, f.plus(x, moved), "[boxes");
  expect_as_interpreted(f, f(TILEFLY_OP_TRANSPOSE, {f.times(x, x)}, {2, 0, 1}), "transposed boxes");
}

/// Lines and planes of one block, of a cluster, and of several passes; primes; strided axes; unit axes.
std::vector<Case> every_route(DType type) {
  std::vector<Case> cases{{type, {360, 33}, 0b01},     {type, {30000, 12}, 0b01},
                          {type, {3, 32, 45}, 0b110},  {type, {20, 7, 16}, 0b101},
                          {type, {16, 1}, 0b11},       {type, {1, 16}, 0b11},
                          {type, {512, 600}, 0b11},    {type, {74, 202}, 0b11},
                          {type, {64, 96, 81}, 0b111}, {type, {6, 8, 10, 12}, 0b1111}};
  for (const std::int64_t length : {1, 2, 15, 37, 1000, 1009, 4096, 20000, 65536, 65537, 1 << 19})
    cases.push_back({type, {length > 4096 ? 3 : 70, length}, 0b10});
  // Passes are joined through L2 only where there are many transforms.
  cases.insert(cases.end(),
               {{type, {100, 65536}, 0b10}, {type, {100, 256, 256}, 0b110}, {type, {100, 360, 360}, 0b110}});
  return cases;
}

using FusedRoutes = OnOfflineGpu;

/// Other GPUs choose otherwise, so the large tests cannot ask for these themselves.
TEST_F(FusedRoutes, AreAllAmongTheCasesOnAnH100) {
  std::string all;
  for (const DType type : {c64, f32, c128, f64}) {
    for (const Case& given : every_route(type)) {
      for (const auto middle : {there, inverse, round_trip}) {
        Formula f;
        const Id result = between_functions(f, given, middle);
        all += plan(f, {result}).description;
      }
    }
  }
  const auto fused = [](const char* start) { return format("{}[^\n]* (in|out)_function=", start); };
  for (const std::string& route :
       {fused(R"(pass \[[0-9x]+ by)"), fused(R"(by-axes \[[0-9]+ slow and)"), fused(R"(pass \[chirp)"),
        fused(R"(pass \[rader)"), fused(R"(cluster \[[0-9]+\*[0-9]+:)"),
        fused(R"(launches \[[0-9]+\*[0-9]+:)"), fused(R"(through-l2 \[axes [0-9+]+ in a ring)"),
        fused(R"(round-trip \[x[0-9]+:)"), fused(R"(round-trip \[x[0-9]+ \| y)"),
        fused(R"(round-trip \[joined)"), fused(R"(round-trip \[along the slowest axis)"),
        fused("separate-operands: [^\n]* in_function=[0-9a-f]+")}) {
    EXPECT_TRUE(testing::Value(all, testing::ContainsRegex(route))) << route;
  }
}

TEST_P(LargeFusedKernels, Transforms) { expect_between_functions(every_route(GetParam()), there); }
TEST_P(LargeFusedKernels, InverseTransforms) { expect_between_functions(every_route(GetParam()), inverse); }
TEST_P(LargeFusedKernels, RoundTrips) { expect_between_functions(every_route(GetParam()), round_trip); }

TEST_P(LargeFusedKernels, CosinesOrTripsThatStartWithTheInverse) {
  std::vector<Case> cases = every_route(GetParam());
  if (is_complex(GetParam())) {
    expect_between_functions(cases, [](Formula& f, Id operand, const Case& given) {
      return there(f, weighted(f, back(f, operand, given)), given);
    });
  } else {
    std::erase_if(cases, [](const Case& given) { return std::ranges::min(given.shape) == 1; });
    expect_between_functions(cases, cosine);
  }
}

INSTANTIATE_TEST_SUITE_P(, LargeFusedKernels, testing::Values(c64, f32, c128, f64),
                         [](const auto& one) { return std::string(name_of(one.param)); });

}  // namespace
}  // namespace tilefly::test
