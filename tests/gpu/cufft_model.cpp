#include "gpu/cufft_model.hpp"

#include <gtest/gtest.h>

#include <complex>
#include <cstring>

#include "api/solver_table.hpp"
#include "planner/planner.hpp"
#include "problem/layout.hpp"
#include "solvers/fft/cufft_shape.hpp"

namespace tilefly::test {
namespace {

/// What cuFFT assumes when it is told no layout.
gpu::CufftArray basic_array(const gpu::CufftShape& shape, bool is_real, bool in_place) {
  gpu::CufftArray array{.embedding = shape.lengths};
  long long& row = array.embedding.back();
  if (shape.kind != FftKind::complex && !is_real) row = row / 2 + 1;
  if (is_real && in_place) row = 2 * (row / 2 + 1);
  for (const long long length : array.embedding) array.distance *= length;
  return array;
}

FftProblem problem_of(gpu::CufftShape shape, bool inverse, bool in_place) {
  if (shape.is_basic) {
    shape.in = basic_array(shape, shape.kind == FftKind::real_to_complex, in_place);
    shape.out = basic_array(shape, shape.kind == FftKind::complex_to_real, in_place);
  }
  FftProblem problem{.kind = shape.kind,
                     .precision = shape.precision,
                     .loops = {{shape.batch, shape.in.distance, shape.out.distance}},
                     .conjugate_input = inverse || shape.kind == FftKind::complex_to_real,
                     .conjugate_output = inverse,
                     .in_place = in_place};
  Axis axis{.in_stride = shape.in.stride, .out_stride = shape.out.stride};
  for (std::size_t index = shape.lengths.size(); index-- > 0;) {
    axis.length = shape.lengths[index];
    problem.axes.insert(problem.axes.begin(), axis);
    axis.in_stride *= shape.in.embedding[index];
    axis.out_stride *= shape.out.embedding[index];
  }
  return problem;
}

template <class Real>
bool is_hermitian(const FftProblem& problem, const void* input) {
  Axes planes = problem.loops;
  planes.insert(planes.end(), problem.axes.begin(), problem.axes.end() - 1);
  const Axis halved = problem.axes.back();
  const std::int64_t edge = halved.length % 2 == 0 ? halved.length / 2 * halved.in_stride : 0;
  const auto* const values = static_cast<const std::complex<Real>*>(input);
  for (std::int64_t line = 0; line < element_count(planes); ++line) {
    std::int64_t mirror = 0;
    std::int64_t rest = line;
    for (std::size_t axis = planes.size(); axis-- > 0; rest /= planes[axis].length) {
      const std::int64_t length = planes[axis].length;
      mirror += (axis == 0 ? rest : length - rest % length) % length * planes[axis].in_stride;
    }
    for (const std::int64_t along : {std::int64_t{0}, edge}) {
      if (values[offsets_at(planes, line).in + along] != std::conj(values[mirror + along])) return false;
    }
  }
  return true;
}

void run_model(const FftProblem& problem, const Run& run) {
  const bool ruins_input = problem.kind == FftKind::complex_to_real;
  if (ruins_input) {
    const auto check = is_double(problem.precision) ? is_hermitian<double> : is_hermitian<float>;
    EXPECT_TRUE(check(problem, run.input()));
  }
  run_on_cpu(problem, run.input(), run.output());
  if (ruins_input && !problem.in_place) {
    std::memset(const_cast<void*>(run.input()), 0xff, size_of(input_type(problem)));
  }
}

Offer offer(const FftProblem& problem, const Target& /*target*/, Planner& /*planner*/) {
  if (!suits_cufft(problem)) return decline("cuFFT would refuse it");
  const FftProblem told =
      problem_of(std::get<gpu::CufftShape>(cufft_shape(problem)), problem.conjugate_input, problem.in_place);
  return offer_one(
      {.variant = "", .build = [told] { return Plan{.run = std::bind_front(run_model, told)}; }});
}

}  // namespace

void run_on_cpu(const FftProblem& problem, const void* in, void* out) {
  const PlanPointer plan = decide(solver_table(), {.problem = problem}).plan;
  const std::size_t bytes =
      plan->workspace_bytes / workspace_alignment * workspace_alignment + workspace_alignment;
  const std::unique_ptr<void, void (*)(void*)> workspace(std::aligned_alloc(workspace_alignment, bytes),
                                                         std::free);
  plan->run(Run{.workspace = static_cast<std::byte*>(workspace.get())}.on({in, out}));
}

const Solver cufft_model = make_solver<FftProblem, offer>("cufft-model", Place::gpu);

}  // namespace tilefly::test
