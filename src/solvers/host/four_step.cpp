// A complex transform on host arrays that is too long for the GPU, as two batches of short ones (Bailey).
// With n = n1 n2, the first is of length n1 down the columns of an n1 x n2 matrix, and the second along its
// rows. In between, the CPU multiplies entry (k1, j2) by w^(k1 j2), where w = exp(-2 pi i / n). So the data
// crosses the link twice, and waits in a buffer on the host.
#include <algorithm>
#include <cmath>
#include <complex>

#include "base/factors.hpp"
#include "base/roots.hpp"
#include "base/threads.hpp"
#include "machine/cpu_profile.hpp"
#include "problem/layout.hpp"
#include "solvers/fft/sequence.hpp"

namespace tilefly {
namespace {

constexpr double twiddle_seconds_per_value = machine::cpu::seconds_of_cycles(6);

/// Origins pass to the short transforms, modulo their lengths, and shift the factors: entry (k1, j2) takes
/// w^((k1 - out_origin) (j2 - in_origin)).
class Twiddles {
 public:
  Twiddles(const Axis& axis, std::int64_t rows)
      : axis_(axis),
        rows_(rows),
        columns_(axis.length / rows),
        group_(std::llround(std::sqrt(columns_))),
        root_(axis.length) {}

  /// `line` counts the rows of all matrices. A factor is the product of one for its group of columns and one
  /// for its place in the group.
  template <class Real>
  void apply(std::complex<Real>* matrices, std::int64_t line) const {
    const std::int64_t n = axis_.length;
    const std::int64_t rate = (line % rows_ + n - axis_.out_origin) % n;
    const auto factor = [&](std::int64_t column) {
      return std::complex<double>(root_(multiply_modulo(rate, column % n, n)));
    };
    std::vector<std::complex<double>> fine;
    fine.reserve(static_cast<std::size_t>(group_));
    for (std::int64_t place = 0; place < group_; ++place) fine.push_back(factor(place));
    std::complex<Real>* const values = matrices + line * columns_;
    for (std::int64_t first = 0; first < columns_; first += group_) {
      const std::complex<double> coarse = factor(first + n - axis_.in_origin);
      for (std::int64_t place = 0; place < std::min(group_, columns_ - first); ++place) {
        std::complex<Real>& value = values[first + place];
        value = std::complex<Real>(std::complex<double>(value) *
                                   (coarse * fine[static_cast<std::size_t>(place)]));
      }
    }
  }

 private:
  Axis axis_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t group_;
  UnitRoots root_;
};

SequenceStep twiddle_step(const FftProblem& problem, std::int64_t rows, int threads) {
  const auto build = [=] {
    return Plan{.run = [twiddles = Twiddles(problem.axes[0], rows),
                        lines = rows * element_count(problem.loops),
                        has_doubles = is_double(problem.precision), threads](const Run& run) {
      parallel_for(threads, lines, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
        for (std::int64_t line = begin; line < end; ++line) {
          if (has_doubles) {
            twiddles.apply(static_cast<std::complex<double>*>(run.output()), line);
          } else {
            twiddles.apply(static_cast<std::complex<float>*>(run.output()), line);
          }
        }
      });
    }};
  };
  const double seconds = twiddle_seconds_per_value * static_cast<double>(output_count(problem)) / threads;
  return {
      .work = OwnWork{.seconds = seconds, .build = build}, .from = Endpoint::buffer, .to = Endpoint::buffer};
}

Offer offer(const FftProblem& problem, const Target& target, Planner& planner) {
  if (problem.kind != FftKind::complex || problem.axes.size() != 1) {
    return decline("it takes a complex transform along one axis");
  }
  const Axis axis = problem.axes[0];
  const std::vector<std::int64_t> factors = divisors(axis.length);
  const std::int64_t rows = factors[(factors.size() - 1) / 2];
  const std::int64_t columns = axis.length / rows;
  if (rows == 1) return decline("the length {} is prime", axis.length);

  FftProblem down{.precision = problem.precision,
                  .axes = {{.length = rows,
                            .in_stride = columns * axis.in_stride,
                            .out_stride = columns,
                            .out_origin = axis.out_origin % rows}},
                  .loops = {{.length = columns, .in_stride = axis.in_stride, .out_stride = 1}},
                  .conjugate_input = problem.conjugate_input};
  FftProblem across{.precision = problem.precision,
                    .axes = {{.length = columns,
                              .in_stride = 1,
                              .out_stride = rows * axis.out_stride,
                              .in_origin = axis.in_origin % columns}},
                    .loops = {{.length = rows, .in_stride = columns, .out_stride = axis.out_stride}},
                    .scale = problem.scale,
                    .conjugate_output = problem.conjugate_output};
  std::int64_t stride = axis.length;
  for (const Axis& loop : problem.loops) {
    down.loops.push_back({.length = loop.length, .in_stride = loop.in_stride, .out_stride = stride});
    across.loops.push_back({.length = loop.length, .in_stride = stride, .out_stride = loop.out_stride});
    stride *= loop.length;
  }
  return offer_sequence({.variant = format("{} x {}", rows, columns),
                         .buffer_bytes = extent_of(layouts_of(down).back()).bytes(),
                         .steps = {{.work = down, .from = Endpoint::input, .to = Endpoint::buffer},
                                   twiddle_step(problem, rows, target.threads),
                                   {.work = across, .from = Endpoint::buffer, .to = Endpoint::output}}},
                        target, planner);
}

}  // namespace

extern const Solver staged_four_step_solver =
    as_last_resort(make_solver<FftProblem, offer>("staged-four-step", Place::staged));

}  // namespace tilefly
