// Each one-dimensional algorithm, whether or not the estimates would choose it.
#include <cmath>

#include "base/roots.hpp"
#include "cpu_fft/engine.hpp"
#include "solvers/fft/cpu/table_transform.hpp"
#include "solvers/fft/cpu/task.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Runs a transform on a problem that has one axis, and one loop no longer than the lanes.
Runner runner_for(const FftProblem& problem, const Transform& transform) {
  return [&](const std::byte* in, std::byte* out, Resources resources) {
    Lines source = input_lines(problem, problem.loops.front());
    Lines sink = output_lines(problem, problem.loops.front());
    source.data = const_cast<std::byte*>(in);
    sink.data = out;
    source.lanes = sink.lanes = static_cast<int>(problem.loops.front().length);
    transform.run(source, sink, resources);
  };
}

/// The problem, and the same with every option that a line has.
std::vector<FftProblem> plain_and_dressed(const FftProblem& plain, std::int64_t in_origin,
                                          std::int64_t out_origin) {
  FftProblem factors = plain;
  factors.scale = -0.375;
  factors.conjugate_input = is_complex(input_type(plain));
  factors.conjugate_output = is_complex(output_type(plain));
  FftProblem moved = factors;
  Axis& axis = moved.axes.front();
  if (plain.kind != FftKind::complex_to_real) axis.in_origin = in_origin;
  if (plain.kind != FftKind::real_to_complex) axis.out_origin = out_origin;
  FftProblem strided = factors;
  for (Axis* each : {&strided.axes.front(), &strided.loops.front()}) {
    each->in_stride *= -2;
    each->out_stride *= 3;
  }
  return {plain, factors, moved, strided};
}

TEST_P(Engine, EveryRadixInEveryPlace) {
  const std::int64_t lanes = kernels().bundle.lanes;
  for (const int radix : {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 61}) {
    for (const std::vector<int>& radices : {std::vector{radix}, {radix, 2}, {2, radix}}) {
      const TransformPointer transform = make_mixed_radix(kernels(), radices, 1);
      transform->make_tables();
      const std::int64_t length = radix * std::ssize(radices);
      FftProblem adjacent = dense(FftKind::complex, {length, lanes}, {0});
      adjacent.scale = 3;
      adjacent.conjugate_input = adjacent.conjugate_output = true;
      expect_right(adjacent, *transform, runner_for(adjacent, *transform));
      for (const FftProblem& problem :
           plain_and_dressed(dense(FftKind::complex, {lanes, length}, {1}), 1, length / 2)) {
        expect_right(problem, *transform, runner_for(problem, *transform));
      }
    }
  }
}

TEST_P(Engine, EveryComplexAlgorithm) {
  for (const Width width : {Width::bundle(kernels()), Width::single(kernels())}) {
    for (const std::int64_t length : {1, 2, 7, 17, 34, 48, 67, 105, 167, 4 * 67, 17 * 19, 16 * 17, 768}) {
      const FftProblem plain = dense(FftKind::complex, {length, width.lanes()}, {0});
      for (const TransformPointer& transform : complex_algorithms(width, length)) {
        transform->make_tables();
        for (const FftProblem& problem : plain_and_dressed(plain, draw(0, length - 1), length / 2)) {
          expect_right(problem, *transform, runner_for(problem, *transform));
        }
      }
    }
  }
}

TEST_P(Engine, RealLinesAtBothWidths) {
  for (const Width width : {Width::bundle(kernels()), Width::single(kernels())}) {
    for (const FftKind kind : {FftKind::real_to_complex, FftKind::complex_to_real}) {
      for (const std::int64_t length : {1, 2, 3, 4, 6, 15, 30, 32, 34, 64, 66, 67, 70, 128, 134}) {
        const TransformPointer transform = make_fourier(width, length, kind);
        transform->make_tables();
        const FftProblem plain = dense(kind, {width.lanes(), length}, {1});
        for (const FftProblem& problem : plain_and_dressed(plain, draw(0, length - 1), length / 2)) {
          expect_right(problem, *transform, runner_for(problem, *transform));
        }
      }
    }
  }
}

TEST_P(Engine, EveryRealKindAtBothWidths) {
  for (const Width width : {Width::bundle(kernels()), Width::single(kernels())}) {
    for (int value = 1; value <= static_cast<int>(RealKind::from_halfcomplex); ++value) {
      for (const std::int64_t length : {2, 3, 4, 5, 6, 7, 16, 33, 38}) {
        FftProblem problem = dense(FftKind::real_to_real, {length, width.lanes()}, {0});
        problem.real_kinds = {static_cast<RealKind>(value)};
        for (const bool orthogonalize : {false, true}) {
          problem.orthogonalize = orthogonalize;
          problem.scale = orthogonalize ? 0.25 : 1;
          const TransformPointer transform =
              make_real_to_real(width, length, problem.real_kinds[0], orthogonalize);
          transform->make_tables();
          expect_right(problem, *transform, runner_for(problem, *transform));
        }
      }
    }
  }
}

TEST(TableTransform, TurnsAnImpulseIntoRoots) {
  for (const std::int64_t length : {0, 1, 2, 6, 96, 167, 1008, 20016}) {
    std::vector<std::complex<double>> values(length);
    if (length > 0) values.back() = 1;
    transform_table(values);
    ASSERT_EQ(std::ssize(values), length);
    for (std::int64_t index = 0; index < length; ++index) {
      ASSERT_LT(std::abs(values[index] - std::complex<double>(impulse_spectrum(index, length))), 3e-15)
          << length;
    }
  }
}

}  // namespace
}  // namespace tilefly::cpu_fft
