#include "cpu_fft/direct_sums.hpp"

#include <cmath>
#include <numbers>

namespace tilefly::cpu_fft {
namespace {

using Value = Values::value_type;

/// The matrix of one axis. Only the real part of a product with it counts where the output is real.
class Matrix {
 public:
  Matrix(const FftProblem& problem, std::size_t axis)
      : n_(problem.axes[axis].length),
        real_to_real_(problem.kind == FftKind::real_to_real),
        from_half_(problem.kind == FftKind::complex_to_real && axis + 1 == problem.axes.size()),
        kind_(real_to_real_ ? problem.real_kinds[axis] : RealKind::hartley),
        end_weight_(problem.orthogonalize ? std::sqrt(2.0L) : 1) {
    const std::int64_t order = real_to_real_ ? 4 * period_of(kind_, n_) : n_;
    for (std::int64_t index = 0; index < order; ++index) {
      circle_.push_back(std::polar(1.0L, 2 * std::numbers::pi_v<long double> * index / order));
    }
  }

  Value operator()(std::int64_t j, std::int64_t k) const {
    if (real_to_real_) return real_entry(j, k);
    return std::conj(circle_[j * k % n_]) * (from_half_ && 2 * j % n_ != 0 ? 2.0L : 1.0L);
  }

 private:
  [[nodiscard]] long double cosine(std::int64_t at) const { return circle_[at % circle_.size()].real(); }
  [[nodiscard]] long double sine(std::int64_t at) const { return circle_[at % circle_.size()].imag(); }

  [[nodiscard]] long double real_entry(std::int64_t j, std::int64_t k) const {
    const auto in_weight = [&](bool end) { return end ? end_weight_ : 2; };
    const auto out_weight = [&](bool end) { return end ? 1 / end_weight_ : 1; };
    const std::int64_t last = n_ - 1;
    switch (kind_) {
      case RealKind::dct1: return in_weight(j % last == 0) * out_weight(k % last == 0) * cosine(4 * j * k);
      case RealKind::dct2: return 2 * out_weight(k == 0) * cosine(2 * (2 * j + 1) * k);
      case RealKind::dct3: return in_weight(j == 0) * cosine(2 * j * (2 * k + 1));
      case RealKind::dct4: return 2 * cosine((2 * j + 1) * (2 * k + 1));
      case RealKind::dst1: return 2 * sine(4 * (j + 1) * (k + 1));
      case RealKind::dst2: return 2 * out_weight(k == last) * sine(2 * (2 * j + 1) * (k + 1));
      case RealKind::dst3: return in_weight(j == last) * sine(2 * (j + 1) * (2 * k + 1));
      case RealKind::dst4: return 2 * sine((2 * j + 1) * (2 * k + 1));
      case RealKind::hartley: return cosine(4 * j * k) + sine(4 * j * k);
      case RealKind::to_halfcomplex: return 2 * k <= n_ ? cosine(4 * j * k) : sine(4 * j * k);
      default: return (2 * j % n_ == 0 ? 1 : 2) * (2 * j <= n_ ? cosine(4 * j * k) : sine(4 * j * k));
    }
  }

  std::int64_t n_;
  bool real_to_real_;
  bool from_half_;
  RealKind kind_;
  long double end_weight_;
  Values circle_;
};

/// `inner` values lie between neighbours on the axis.
Values sum_along(const FftProblem& problem, std::size_t axis, const Values& in, std::int64_t inner,
                 std::int64_t sampling) {
  const Matrix matrix(problem, axis);
  const Axis& layout = problem.axes[axis];
  const std::int64_t in_length = input_length(problem, axis);
  const std::int64_t out_length = output_length(problem, axis);
  Values out(in.size() / in_length * out_length);
  for (std::int64_t at = 0; at < std::ssize(in); ++at) {
    if (in[at] == 0.0L) continue;
    const std::int64_t j = (at / inner % in_length + in_length - layout.in_origin) % in_length;
    const std::int64_t line = at / inner / in_length * out_length * inner + at % inner;
    for (std::int64_t stored = 0; stored < out_length; stored += sampling) {
      out[line + stored * inner] +=
          in[at] * matrix(j, (stored + out_length - layout.out_origin) % out_length);
    }
  }
  return out;
}

}  // namespace

Values direct_sums(const FftProblem& problem, Values input, std::int64_t sampling) {
  if (problem.conjugate_input) {
    for (Value& value : input) value = std::conj(value);
  }
  std::int64_t inner = std::ssize(input) / element_count(problem.loops);
  for (std::size_t axis = 0; axis < problem.axes.size(); ++axis) {
    inner /= input_length(problem, axis);
    input = sum_along(problem, axis, input, inner, axis + 1 == problem.axes.size() ? sampling : 1);
  }
  for (Value& value : input) {
    value *= problem.scale;
    if (problem.conjugate_output) value = std::conj(value);
    if (!is_complex(output_type(problem))) value = value.real();
  }
  return input;
}

}  // namespace tilefly::cpu_fft
