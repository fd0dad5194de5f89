// Whole problems: layouts, several axes, blocks, threads and work in place.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/roots.hpp"
#include "cpu_fft/engine.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/task.hpp"

namespace tilefly::cpu_fft {
namespace {

constexpr FftKind fourier_kinds[] = {FftKind::complex, FftKind::real_to_complex, FftKind::complex_to_real};

/// FFTW's layout for a dense real problem in place.
FftProblem in_padded_rows(FftProblem problem) {
  problem.in_place = true;
  for (Axes* axes : {&problem.loops, &problem.axes}) {
    for (Axis& axis : *axes) {
      if (&axis == &problem.axes.back()) continue;
      if (problem.kind == FftKind::real_to_complex) axis.in_stride = 2 * axis.out_stride;
      if (problem.kind == FftKind::complex_to_real) axis.out_stride = 2 * axis.in_stride;
    }
  }
  return problem;
}

/// Draws problems of any kind, with the axes of each array in any order, with gaps and backwards.
class ProblemDrawer {
 public:
  explicit ProblemDrawer(std::function<std::int64_t(std::int64_t, std::int64_t)> draw)
      : draw_(std::move(draw)) {}

  FftProblem operator()(DType precision) const {
    FftProblem problem{.kind = static_cast<FftKind>(draw_(0, 3)), .precision = precision};
    const bool halved = input_type(problem) != output_type(problem);
    problem.axes.resize(draw_(halved ? 1 : 0, 3));
    problem.loops.resize(draw_(0, 2));
    const std::int64_t longest = problem.axes.size() + problem.loops.size() > 3 ? 5 : 19;
    for (Axis& loop : problem.loops) loop.length = draw_(1, longest);
    for (Axis& axis : problem.axes) axis.length = draw_(1, longest);
    if (problem.kind == FftKind::real_to_real) {
      draw_kinds(problem);
    } else if (chance(3)) {
      draw_origins(problem);
    }
    draw_strides(problem, &Axis::in_stride, input_length);
    draw_strides(problem, &Axis::out_stride, output_length);
    problem.scale = chance(2) ? 1 : 0.3;
    problem.conjugate_input = is_complex(input_type(problem)) && chance(2);
    problem.conjugate_output = is_complex(output_type(problem)) && chance(2);
    problem.in_place = !halved && chance(3);
    for (Axes* axes : {&problem.loops, &problem.axes}) {
      for (Axis& axis : *axes) {
        if (problem.in_place) axis.in_stride = axis.out_stride;
        if (!problem.in_place && chance(12)) axis.in_stride = 0;
      }
    }
    return problem;
  }

 private:
  [[nodiscard]] bool chance(int one_in) const { return draw_(1, one_in) == 1; }

  void draw_kinds(FftProblem& problem) const {
    problem.orthogonalize = chance(2);
    for (const Axis& axis : problem.axes) {
      const std::int64_t kind = draw_(axis.length == 1 ? 2 : 1, static_cast<int>(RealKind::from_halfcomplex));
      problem.real_kinds.push_back(static_cast<RealKind>(kind));
    }
  }

  void draw_origins(FftProblem& problem) const {
    for (Axis& axis : problem.axes) {
      const bool last = &axis == &problem.axes.back();
      if (!last || problem.kind != FftKind::complex_to_real) axis.in_origin = draw_(0, axis.length - 1);
      if (!last || problem.kind != FftKind::real_to_complex) axis.out_origin = draw_(0, axis.length - 1);
    }
  }

  void draw_strides(FftProblem& problem, std::int64_t Axis::* stride,
                    decltype(&input_length) length_of) const {
    std::vector<std::size_t> waiting(problem.axes.size() + problem.loops.size());
    std::iota(waiting.begin(), waiting.end(), 0);
    for (std::int64_t next = 1; !waiting.empty();) {
      const auto chosen = waiting.begin() + draw_(0, std::ssize(waiting) - 1);
      const bool loop = *chosen >= problem.axes.size();
      Axis& axis = loop ? problem.loops[*chosen - problem.axes.size()] : problem.axes[*chosen];
      if (chance(5)) ++next;
      axis.*stride = chance(6) ? -next : next;
      next *= loop ? axis.length : length_of(problem, *chosen);
      waiting.erase(chosen);
    }
  }

  std::function<std::int64_t(std::int64_t, std::int64_t)> draw_;
};

/// Runs a complex problem of one contiguous line in place.
template <class Real>
void transform_line(const KernelSet& kernels, FftProblem problem, std::vector<std::complex<Real>>& line) {
  problem.in_place = true;
  const TaskPointer task = make_task(kernels, canonical(problem));
  task->make_tables();
  std::vector<CacheLine> scratch(task->scratch_bytes(1) / cache_line_bytes);
  auto* const data = reinterpret_cast<std::byte*>(line.data());
  task->run(data, data, {.scratch = reinterpret_cast<std::byte*>(scratch.data()), .threads = 1});
}

/// The largest error in the transform of an impulse at index 1. NaN if any output is.
template <class Real>
long double impulse_error(const KernelSet& kernels, const FftProblem& problem) {
  const std::int64_t length = problem.axes.front().length;
  std::vector<std::complex<Real>> line(length);
  line[1] = 1;
  transform_line(kernels, problem, line);
  const UnitRoots roots(length);
  long double largest = 0;
  for (std::int64_t index = 0; index < length; ++index) {
    const long double error = std::norm(Exact(line[index]) - roots(index));
    if (std::isnan(error) || error > largest) largest = error;
  }
  return std::sqrt(largest);
}

TEST_P(Engine, RandomProblems) {
  const ProblemDrawer drawer([&](std::int64_t least, std::int64_t most) { return draw(least, most); });
  for (int round = 0; round < 400 && !HasFailure(); ++round) expect_right(drawer(precision()));
}

TEST_P(Engine, EveryCountOfLines) {
  for (const FftKind kind : fourier_kinds) {
    for (std::int64_t lines = 1; lines <= 2 * kernels().bundle.lanes + 1; ++lines) {
      expect_right(dense(kind, {lines, 36}, {1}));
      expect_right(dense(kind, {12, lines}, {0}));
    }
  }
}

TEST_P(Engine, RealRowsInPlace) {
  for (const FftKind kind : {FftKind::real_to_complex, FftKind::complex_to_real}) {
    for (const std::int64_t length : {1, 2, 13, 16, 510}) {
      for (const std::vector<std::size_t>& axes : {std::vector<std::size_t>{2}, {1, 2}, {0, 1, 2}}) {
        const FftProblem problem = in_padded_rows(dense(kind, {3, 7, length}, axes));
        ASSERT_TRUE(lines_stay_in_place(canonical(problem)));
        expect_right(problem);
      }
    }
  }
}

TEST_P(Engine, OtherLayoutsInPlaceAreDeclined) {
  FftProblem transposing = dense(FftKind::complex, {4, 4}, {1});
  std::swap(transposing.axes[0].out_stride, transposing.loops[0].out_stride);
  EXPECT_FALSE(lines_stay_in_place(transposing));
  EXPECT_FALSE(lines_stay_in_place(dense(FftKind::real_to_complex, {4, 8}, {1})));
  EXPECT_FALSE(lines_stay_in_place(dense(FftKind::complex_to_real, {8, 4}, {0})));
}

TEST_P(Engine, BlocksWithARemainder) {
  for (const FftKind kind : fourier_kinds) {
    const FftProblem problem = dense(kind, {is_double(precision()) ? 2801 : 5601, 3, 4}, {1, 2});
    ASSERT_TRUE(make_task(kernels_for(set()), problem)->describe().starts_with("blocks"));
    expect_right(problem);
  }
}

TEST_P(Engine, ThreadsShareOneLongLine) {
  FftProblem problem = dense(FftKind::real_to_complex, {2 * 65537}, {0});
  problem.axes[0].in_origin = 65537;
  const TaskPointer task = make_task(kernels_for(set()), problem);
  ASSERT_GT(task->scratch_bytes(2), task->scratch_bytes(1));
  expect_right(problem);
}

TEST_P(LargeEngine, LongLinesOfEveryKind) {
  for (const std::int64_t length : {1 << 18, 177147, 200003, 2 * 100003}) {
    for (const FftKind kind : fourier_kinds) expect_right(dense(kind, {length}, {0}));
  }
  for (const RealKind kind : {RealKind::dct1, RealKind::dst2, RealKind::dct3, RealKind::dst4}) {
    FftProblem problem = dense(FftKind::real_to_real, {100000}, {0});
    problem.real_kinds = {kind};
    expect_right(problem);
  }
}

TEST_P(LargeEngine, BlocksOfPlanes) {
  for (const FftKind kind : fourier_kinds) {
    expect_right(dense(kind, {2, 45, 40, 48}, {1, 2, 3}));
    expect_right(in_padded_rows(dense(kind, {45, 40, 47}, {0, 1, 2})));
  }
}

TEST_P(LargeEngine, AnImpulseAtEveryLength) {
  const auto error_of = is_double(precision()) ? impulse_error<double> : impulse_error<float>;
  for (std::int64_t length = 2; length <= 10000; ++length) {
    ASSERT_LE(error_of(kernels_for(set()), dense(FftKind::complex, {length}, {0})), 24 * roundoff())
        << length;
  }
}

}  // namespace
}  // namespace tilefly::cpu_fft
