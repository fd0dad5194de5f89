// Arrays for one transform through FFTW's interface, and the result that they must hold afterwards. These
// tests also run on FFTW itself, which shows that they expect the right things. Suites whose names start with
// Beyond ask for more than FFTW gives.
#pragma once

#include <gtest/gtest.h>
#include <tilefly/fftw3/fftw3.h>

#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <vector>

#include "cpu_fft/direct_sums.hpp"

/// The function or constant `name` in the precision TypeParam.
#define FFTW(name) tilefly::fftw_test::in_precision<TypeParam>(fftw_##name, fftwf_##name)

/// A suite that runs in both precisions.
#define FFTW_SUITE(name)          \
  template <class>                \
  struct name : testing::Test {}; \
  TYPED_TEST_SUITE(name, tilefly::fftw_test::Precisions, )

namespace tilefly::fftw_test {

using Precisions = testing::Types<double, float>;

template <class Real, class InDouble, class InSingle>
auto in_precision(InDouble in_double, InSingle in_single) {
  if constexpr (std::is_same_v<Real, double>) {
    return in_double;
  } else {
    return in_single;
  }
}

template <class Real>
using PlanIn = std::conditional_t<std::is_same_v<Real, double>, fftw_plan, fftwf_plan>;

inline constexpr FftKind dft = FftKind::complex;
inline constexpr FftKind r2c = FftKind::real_to_complex;
inline constexpr FftKind c2r = FftKind::complex_to_real;
inline constexpr FftKind r2r = FftKind::real_to_real;
inline constexpr std::array every_kind{dft, r2c, c2r, r2r};

/// A guru planner's arguments.
struct Shape {
  FftKind kind = dft;
  std::vector<fftw_iodim64> axes{};
  std::vector<fftw_iodim64> loops{};
  std::vector<fftw_r2r_kind> kinds{};  ///< May be longer than `axes`.
  int sign = FFTW_FORWARD;
  bool in_place = false;
  bool is_split = false;
};

/// Gives `shape` the axes of a row-major array, and then `batch` as loops round it. Real rows are padded if
/// it is in place. A real-to-real one without kinds gets a different kind on each axis.
Shape row_major(Shape shape, const std::vector<int>& lengths, const std::vector<int>& batch = {});

std::string text_of(const Shape& shape);

template <class Real>
class Trial {
 public:
  using Complex = Real[2];
  using Plan = PlanIn<Real>;

  explicit Trial(Shape shape);

  Real* in() { return memory_.data() + in_origin_; }
  Real* out() { return memory_.data() + out_origin_; }
  Real* in_imaginary() { return in() + part_distance_; }
  Real* out_imaginary() { return out() + part_distance_; }
  Complex* complex_in() { return reinterpret_cast<Complex*>(in()); }
  Complex* complex_out() { return reinterpret_cast<Complex*>(out()); }

  /// All the arrays, with the gaps and guard bands between them.
  std::vector<Real>& memory() { return memory_; }

  /// Through the guru64 planner of the shape's family. `base` stands for the start of memory().
  Plan plan(unsigned flags = FFTW_ESTIMATE) { return plan_at(memory_.data(), flags); }
  Plan plan_at(Real* base, unsigned flags);

  /// Through the new-array function of the shape's family.
  void execute_at(Real* base, Plan plan);

  /// Writes the input, and NaN everywhere else.
  void fill();

  /// Expects the right output, and that nothing else was written to.
  void check() const;

  /// These fill, execute and check. The first runs the plan on its own arrays, and then destroys it.
  void use_up(Plan plan);
  void run_as_new_arrays(Plan plan);

 private:
  /// Where each value's real part is in memory_, in the order of the direct sums.
  using Places = std::vector<std::ptrdiff_t>;

  Shape shape_;
  FftProblem problem_;
  Places in_places_;
  Places out_places_;
  std::ptrdiff_t in_origin_ = 0;
  std::ptrdiff_t out_origin_ = 0;
  std::ptrdiff_t part_distance_ = 1;
  cpu_fft::Values input_;
  cpu_fft::Values expected_;
  std::vector<Real> memory_;
  std::vector<Real> filled_;
};

extern template class Trial<double>;
extern template class Trial<float>;

/// Plans `shape`, and runs the plan on its own arrays and on others.
template <class Real>
void try_shape(const Shape& shape, unsigned flags = FFTW_ESTIMATE) {
  Trial<Real> planned(shape);
  const auto plan = planned.plan(flags);
  Trial<Real>(shape).run_as_new_arrays(plan);
  planned.use_up(plan);
}

/// Of a plan for a batch of complex transforms of length 12.
template <class TypeParam>
void expect_answers(PlanIn<TypeParam> plan) {
  double additions = -1;
  double multiplications = -1;
  double fused = -1;
  FFTW(flops)(plan, &additions, &multiplications, &fused);
  EXPECT_GT(additions, 0);
  EXPECT_GE(std::min(multiplications, fused), 0);
  EXPECT_GT(FFTW(estimate_cost)(plan), 0);
  EXPECT_GE(FFTW(cost)(plan), 0);

  char* const text = FFTW(sprint_plan)(plan);
  EXPECT_NE(std::strstr(text, "-12"), nullptr) << text;
  testing::internal::CaptureStdout();
  FFTW(print_plan)(plan);
  FFTW(fprint_plan)(plan, stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), std::string(text) + text);
  std::free(text);
}

}  // namespace tilefly::fftw_test
