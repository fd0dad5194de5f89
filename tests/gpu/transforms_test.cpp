// The solvers that rest on cuFFT or on other transforms, against the CPU engine, on seeded random problems.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "api/solver_table.hpp"
#include "gpu/cufft_model.hpp"
#include "gpu/support.hpp"
#include "planner/planner.hpp"
#include "problem/layout.hpp"

namespace tilefly::test {
namespace {

using Lengths = std::vector<std::int64_t>;

constexpr std::array fourier_kinds{FftKind::complex, FftKind::real_to_complex, FftKind::complex_to_real};

/// Our own transform kernels are left out, as they are on a machine without NVRTC.
std::vector<const Solver*> solvers_under_test() {
  const std::set<std::string_view> names{"copy",   "no-axes", "buffered",    "loop",     "cufft",
                                         "repack", "by-axes", "via-complex", "bluestein"};
  std::vector<const Solver*> solvers;
  for (const Solver* solver : solver_table()) {
    if (solver->place == Place::cpu || names.contains(solver->name)) solvers.push_back(solver);
  }
  if (on_standin()) solvers.push_back(&cufft_model);
  return solvers;
}

/// Both arrays of a problem in one block of random numbers, with some to spare round each.
template <class Real>
struct Image {
  Image(const FftProblem& problem, std::size_t shift, std::mt19937_64& random) {
    const std::vector<Layout> layouts = layouts_of(problem);
    const Extent extent = covering(extent_of(layouts.front()), extent_of(layouts.back()));
    const std::size_t room = 2 * (extent.bytes() / sizeof(Real) / 2 + spare);
    in = 2 * (static_cast<std::size_t>(-extent.begin) / sizeof(Real) / 2 + spare / 2) + shift % 2;
    out = problem.in_place ? in : in - shift % 2 + room + shift / 2;
    values.resize(2 * room);
    std::ranges::generate(values, [&] { return std::uniform_real_distribution<Real>(-1, 1)(random); });
  }

  static constexpr std::size_t spare = 8;
  std::vector<Real> values;
  std::size_t in;
  std::size_t out;
};

class Transforms : public OnGpu {
 protected:
  std::int64_t draw(std::int64_t count) { return static_cast<std::int64_t>(random_() % count); }
  bool one_in(std::int64_t count) { return draw(count) == 0; }

  /// Row-major, with the loops first.
  FftProblem dense(FftKind kind, const Lengths& lengths, const Lengths& loops) {
    FftProblem problem{.kind = kind, .precision = one_in(2) ? DType::f32 : DType::f64};
    for (const std::int64_t length : lengths) problem.axes.push_back({length, 1, 1});
    for (const std::int64_t length : loops) problem.loops.push_back({length, 1, 1});
    if (kind == FftKind::real_to_real) {
      for (const std::int64_t length : lengths) {
        problem.real_kinds.push_back(static_cast<RealKind>(length == 1 ? 2 + draw(10) : 1 + draw(11)));
      }
    }
    problem.conjugate_input = kind == FftKind::complex_to_real;
    const std::vector<Layout> layouts = layouts_of(problem);
    return std::get<FftProblem>(with_layouts(problem, {packed(layouts.front()), packed(layouts.back())}));
  }

  /// In any order, with gaps, and with some axes reversed or, in an input, repeated.
  Layout scrambled(Layout layout, bool may_repeat) {
    if (one_in(3)) return layout;
    std::vector<Dimension*> order;
    for (Dimension& dimension : layout.dimensions) order.insert(order.begin(), &dimension);
    if (one_in(2)) std::ranges::shuffle(order, random_);
    std::int64_t stride = one_in(4) ? 2 : 1;
    for (Dimension* dimension : order) {
      dimension->stride = may_repeat && one_in(12) ? 0 : stride * (one_in(10) ? -1 : 1);
      stride *= dimension->length + (one_in(4) ? 1 : 0);
    }
    return layout;
  }

  FftProblem with_other_layouts(FftProblem problem) {
    problem.in_place = one_in(4);
    const std::vector<Layout> layouts = layouts_of(problem);
    const Layout in = scrambled(layouts.front(), !problem.in_place);
    const bool same = layouts.front() == layouts.back() && problem.in_place && one_in(2);
    return std::get<FftProblem>(with_layouts(problem, {in, same ? in : scrambled(layouts.back(), false)}));
  }

  FftProblem with_extras(FftProblem problem) {
    problem.scale = one_in(2) ? 1 : 0.375;
    problem.conjugate_input = one_in(2);
    problem.conjugate_output = one_in(2);
    problem.orthogonalize = problem.kind == FftKind::real_to_real && one_in(2);
    if (problem.kind == FftKind::real_to_real) return problem;
    for (std::size_t index = 0; index < problem.axes.size(); ++index) {
      Axis& axis = problem.axes[index];
      const bool is_last = index + 1 == problem.axes.size();
      if (one_in(4) && (!is_last || problem.kind != FftKind::complex_to_real))
        axis.in_origin = axis.length / 2;
      if (one_in(4) && (!is_last || problem.kind != FftKind::real_to_complex))
        axis.out_origin = axis.length / 2;
    }
    return problem;
  }

  Lengths lengths(std::int64_t count, std::int64_t least, std::int64_t most) {
    Lengths drawn(count);
    std::ranges::generate(drawn, [&] { return least + draw(most - least + 1); });
    return drawn;
  }

  FftProblem any_problem(FftKind kind, const Lengths& axes) {
    return canonical(with_extras(with_other_layouts(dense(kind, axes, lengths(draw(3), 1, 3)))));
  }

  /// Null if the solver declines. An empty name leaves the choice to the planner.
  static PlanPointer plan(const FftProblem& problem, const std::string& solver, Target target = {}) {
    target.place = Place::gpu;
    target.device = &device();
    PlanPointer made;
    const auto status = status_of([&] {
      made = decide(solvers_under_test(), {.problem = problem, .target = target, .solver = solver}).plan;
    });
    EXPECT_EQ(status.value_or(Status::unsupported), Status::unsupported) << to_text(problem);
    return made;
  }

  void expect_right(const FftProblem& problem, const PlanPointer& plan,
                    const ProgramStream* captured = nullptr) {
    ASSERT_NE(plan, nullptr) << to_text(problem);
    SCOPED_TRACE(describe(*plan));
    const std::size_t shift = one_in(2) ? 0 : draw(4);
    if (is_double(problem.precision)) {
      compare(problem, *plan, Image<double>(problem, shift, random_), captured);
    } else {
      compare(problem, *plan, Image<float>(problem, shift, random_), captured);
    }
  }

  template <class Real>
  static std::vector<Real> run_on_gpu(const Plan& plan, const Image<Real>& image, gpu::Stream stream,
                                      const ProgramStream* captured = nullptr) {
    const gpu::Buffer memory = gpu::upload_table(device(), std::as_bytes(std::span(image.values)));
    const gpu::Buffer workspace = gpu::allocate(device(), plan.workspace_bytes);
    auto* const values = reinterpret_cast<Real*>(memory.get());
    std::function<void()> run = [&] {
      plan.run(tilefly::Run{.workspace = workspace.get(), .stream = stream}.on(
          {values + image.in, values + image.out}));
    };
    if (captured != nullptr) run = captured->capture(run);
    run();
    return download<Real>(values, image.values.size(), stream);
  }

  /// The output is close to the CPU's, and nothing else has changed, but for the input if it is in place.
  template <class Real>
  static void compare(const FftProblem& problem, const Plan& plan, Image<Real> image,
                      const ProgramStream* captured) {
    std::vector<Real> found =
        run_on_gpu(plan, image, captured != nullptr ? captured->get() : nullptr, captured);
    std::vector<Real>& wanted = image.values;
    run_on_cpu(problem, &wanted[image.in], &wanted[image.out]);
    double squared_error = 0;
    double squared_size = 0;
    for (const std::size_t index : indices_of(layouts_of(problem).back(), image.out)) {
      squared_error += std::pow(found[index] - wanted[index], 2);
      // The second term stands for the terms of a sum that cancels.
      squared_size += std::pow(wanted[index], 2) +
                      problem.scale * problem.scale * static_cast<double>(element_count(problem.axes)) / 3;
      found[index] = wanted[index];
    }
    EXPECT_LE(std::sqrt(squared_error / squared_size), 6 * std::numeric_limits<Real>::epsilon());
    if (problem.in_place) {
      for (const std::size_t index : indices_of(layouts_of(problem).front(), image.in))
        found[index] = wanted[index];
    }
    EXPECT_TRUE(found == wanted) << "changed more than the output";
  }

  /// Where an array's real numbers are in an image.
  static std::vector<std::size_t> indices_of(const Layout& layout, std::size_t start) {
    const std::int64_t parts = parts_of(layout.type);
    Axes axes;
    for (const auto [length, stride] : layout.dimensions) axes.push_back({length, parts * stride, 0});
    axes.push_back({parts, 1, 0});
    std::vector<std::size_t> indices(element_count(axes));
    for (std::size_t index = 0; index < indices.size(); ++index) {
      indices[index] = start + offsets_at(axes, static_cast<std::int64_t>(index)).in;
    }
    return indices;
  }

  std::mt19937_64& random() { return random_; }

 private:
  std::mt19937_64 random_{7};
};

TEST_F(Transforms, CufftGetsEachLayoutThatItTakes) {
  int taken = 0;
  for (int trial = 0; trial < 120; ++trial) {
    FftProblem problem =
        with_other_layouts(dense(fourier_kinds[draw(2)], lengths(1 + draw(3), 2, 6), lengths(draw(2), 2, 4)));
    problem.conjugate_input = problem.conjugate_output = problem.kind == FftKind::complex && one_in(2);
    if (const PlanPointer direct = plan(problem, on_standin() ? "cufft-model" : "cufft")) {
      expect_right(canonical(problem), direct);
      ++taken;
    }
  }
  EXPECT_GE(taken, 30);
}

TEST_F(Transforms, RepackTakesTheRest) {
  std::set<std::string> variants;
  for (int trial = 0; trial < 90; ++trial) {
    FftProblem problem = any_problem(fourier_kinds[trial % 3], lengths(1 + draw(3), 2, 6));
    problem.scale = 0.375;
    const PlanPointer repacked = plan(problem, "repack");
    expect_right(problem, repacked);
    if (repacked) variants.insert(repacked->variant);
  }
  EXPECT_EQ(variants.size(), 3U);
}

TEST_F(Transforms, EveryRealToRealKindAtShortLengths) {
  for (int kind = 1; kind <= static_cast<int>(RealKind::from_halfcomplex); ++kind) {
    for (const std::int64_t length : {2, 3, 4, 7, 10}) {
      for (const bool orthogonalize : {false, true}) {
        FftProblem problem = any_problem(FftKind::real_to_real, {length});
        problem.real_kinds = {static_cast<RealKind>(kind)};
        problem.orthogonalize = orthogonalize;
        expect_right(problem, plan(problem, "via-complex"));
      }
    }
  }
}

TEST_F(Transforms, RealOnesThroughComplexOnes) {
  for (int trial = 0; trial < 48; ++trial) {
    const FftProblem problem = any_problem(fourier_kinds[1 + trial % 2], {1 + trial / 4});
    expect_right(problem, plan(problem, "via-complex"));
  }
}

TEST_F(Transforms, Bluestein) {
  for (const std::int64_t length : {17, 19, 34, 37, 127, 323, 1009, 10007}) {
    for (int trial = 0; trial < (length < 1000 ? 4 : 1); ++trial) {
      const FftProblem problem = any_problem(FftKind::complex, {length});
      expect_right(problem, plan(problem, "bluestein"));
    }
  }
}

TEST_F(Transforms, AxesInTurns) {
  for (int trial = 0; trial < 48; ++trial) {
    const auto kind = static_cast<FftKind>(trial % 4);
    Lengths axes = one_in(2) ? lengths(4 + draw(3), 2, 3) : Lengths{17, 2 + draw(3)};
    if (one_in(2)) std::ranges::reverse(axes);
    const FftProblem problem = any_problem(kind, axes);
    expect_right(problem, plan(problem, "by-axes"));
  }
}

TEST_F(Transforms, ThereIsAlwaysAPlan) {
  for (int trial = 0; trial < 60; ++trial) {
    const std::int64_t rank = 1 + draw(6);
    const FftProblem problem =
        any_problem(static_cast<FftKind>(trial % 4), lengths(rank, 1, rank > 3 ? 3 : 7));
    expect_right(problem, plan(problem, ""));
  }
}

TEST_F(Transforms, ALimitOnWorkspaceIsKept) {
  constexpr std::size_t limit = 4096;
  const FftProblem problem = dense(FftKind::real_to_real, {16}, {300});
  const PlanPointer limited = plan(problem, "", {.max_workspace_bytes = limit});
  ASSERT_NE(limited, nullptr);
  EXPECT_LE(limited->workspace_bytes, limit);
  expect_right(problem, limited);
}

class RealCufft : public Transforms {
 protected:
  void SetUp() override {
    if (on_standin()) GTEST_SKIP() << "cuFFT needs a real GPU";
    Transforms::SetUp();
  }
};

TEST_F(RealCufft, AFirstRunCanBeCapturedAtAnyAlignment) {
  const ProgramStream stream;
  for (const std::int64_t length : {64, 1001, 10007, 65536}) {
    for (const FftKind kind : fourier_kinds) {
      const FftProblem problem = dense(kind, {length}, {3});
      expect_right(problem, plan(problem, kind == FftKind::complex_to_real ? "repack" : "cufft"), &stream);
    }
  }
}

TEST_F(RealCufft, OnePlanServesManyThreadsAndStreams) {
  FftProblem problem = dense(FftKind::complex, {100003}, {4});
  problem.precision = DType::f32;
  const PlanPointer shared = plan(problem, "cufft");
  ASSERT_NE(shared, nullptr);
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    const Image<float> image(problem, 0, random());
    threads.emplace_back([&, image, serial = run_on_gpu(*shared, image, nullptr)] {
      const ProgramStream stream;
      for (int run = 0; run < 20; ++run) EXPECT_TRUE(run_on_gpu(*shared, image, stream.get()) == serial);
    });
  }
}

}  // namespace
}  // namespace tilefly::test
