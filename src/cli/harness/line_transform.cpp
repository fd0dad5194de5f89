#include "cli/harness/line_transform.hpp"

#include <numbers>

#include "cli/harness/data.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly::harness {
namespace {

constexpr Value one{.re = 1, .im = 0};
constexpr Value i{.re = 0, .im = 1};

RealKind kind_along(const Call& call, int axis) {
  const auto& transform = call.as<TransformParameters>();
  const auto kind = static_cast<RealKind>(transform.kinds.value().at(axis));
  return transform.inverse ? inverse_of(kind) : kind;
}

/// y[k] = 2 sum of x[j] cos or sin(2 pi (j + in_shift/2)(k + out_shift/2) / period).
struct Trigonometric {
  bool sine;
  std::int64_t in_shift;
  std::int64_t out_shift;
};

Trigonometric definition(RealKind kind) {
  switch (kind) {
    case RealKind::dct1: return {.sine = false, .in_shift = 0, .out_shift = 0};
    case RealKind::dct2: return {.sine = false, .in_shift = 1, .out_shift = 0};
    case RealKind::dct3: return {.sine = false, .in_shift = 0, .out_shift = 1};
    case RealKind::dct4: return {.sine = false, .in_shift = 1, .out_shift = 1};
    case RealKind::dst1: return {.sine = true, .in_shift = 2, .out_shift = 2};
    case RealKind::dst2: return {.sine = true, .in_shift = 1, .out_shift = 2};
    case RealKind::dst3: return {.sine = true, .in_shift = 2, .out_shift = 1};
    default: return {.sine = true, .in_shift = 1, .out_shift = 1};
  }
}

/// Whether a place, in half steps, is its own mirror image in the period. Such a value counts once where the
/// others count twice, and these are the end points that SciPy weights to make a transform orthogonal.
bool is_own_mirror(std::int64_t half_steps, std::int64_t period) { return half_steps % period == 0; }

bool weights_ends(std::int32_t norm) {
  return norm == TILEFLY_NORM_ORTHO || (norm & TILEFLY_ORTHOGONALIZE) != 0;
}

struct Factors {
  std::vector<Value> before;
  std::vector<Value> after;
};

Factors trigonometric_factors(const Call& call, int axis, const Indices& outputs) {
  const auto [sine, in_shift, out_shift] = definition(kind_along(call, axis));
  const std::int64_t period = period_along(call, axis);
  const long double end_weight =
      weights_ends(call.as<TransformParameters>().norm) ? std::numbers::sqrt2_v<long double> : 1;
  const Circle circle(4 * period);
  Factors factors;
  for (std::int64_t j = 0; j < call.output.shape[axis]; ++j) {
    const long double weight = is_own_mirror(2 * j + in_shift, period) ? end_weight : 2;
    factors.before.push_back(circle((2 * j + in_shift) * out_shift) * weight);
  }
  for (const std::int64_t k : outputs) {
    const long double weight = is_own_mirror(2 * k + out_shift, period) ? 1 / end_weight : 1;
    factors.after.push_back(circle(2 * k * in_shift) * (sine ? i : one) * weight);
  }
  return factors;
}

Factors real_to_real_factors(const Call& call, int axis, const Indices& outputs) {
  const std::int64_t n = call.output.shape[axis];
  Factors factors{.before = {}, .after = std::vector<Value>(outputs.size(), one)};
  switch (kind_along(call, axis)) {
    case RealKind::hartley: factors.after.assign(outputs.size(), one + i); return factors;
    case RealKind::to_halfcomplex:
      for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
        if (2 * outputs[slot] > n) factors.after[slot] = i;
      }
      return factors;
    case RealKind::from_halfcomplex:
      for (std::int64_t j = 0; j < n; ++j) {
        factors.before.push_back((2 * j > n ? i : one) * (is_own_mirror(2 * j, n) ? 1 : 2));
      }
      return factors;
    default: return trigonometric_factors(call, axis, outputs);
  }
}

Factors factors_along(const Call& call, int axis, const Indices& outputs) {
  if (call.as<TransformParameters>().kinds) return real_to_real_factors(call, axis, outputs);
  if (axis != halved_axis(call) || is_complex(type_of(call.output))) return {};
  const std::int64_t n = call.output.shape[axis];
  const long double end_weight = call.as<TransformParameters>().scratch_input ? 0 : 1;  // See make_hermitian.
  Factors factors{.before = {}, .after = std::vector<Value>(outputs.size(), one)};
  for (std::int64_t j = 0; j <= n / 2; ++j) {
    factors.before.push_back(one * (is_own_mirror(2 * j, n) ? end_weight : 2));
  }
  return factors;
}

/// The other sign of the exponent is the same sum at -k.
Indices signed_outputs(const Call& call, int axis, Indices outputs) {
  if (!is_fourier(call) || !call.as<TransformParameters>().inverse) return outputs;
  const std::int64_t period = period_along(call, axis);
  for (std::int64_t& k : outputs) k = (period - k) % period;
  return outputs;
}

}  // namespace

std::int64_t period_along(const Call& call, int axis) {
  const std::int64_t n = std::max(call.inputs[0].shape[axis], call.output.shape[axis]);
  if (!call.as<TransformParameters>().kinds) return n;
  const RealKind kind = kind_along(call, axis);
  if (kind == RealKind::dct1) return 2 * (n - 1);
  if (kind == RealKind::dst1) return 2 * (n + 1);
  return kind < RealKind::hartley ? 2 * n : n;
}

LineTransform::LineTransform(const Call& call, int axis, const Indices& outputs)
    : sums_(period_along(call, axis), signed_outputs(call, axis, outputs)), results_(outputs.size()) {
  Factors factors = factors_along(call, axis, outputs);
  before_ = std::move(factors.before);
  after_ = std::move(factors.after);
}

const std::vector<Value>& LineTransform::operator()(Value* x) {
  for (std::size_t j = 0; j < before_.size(); ++j) x[j] = x[j] * before_[j];
  sums_(x, results_.data());
  for (std::size_t slot = 0; slot < after_.size(); ++slot) {
    results_[slot] = {.re = (results_[slot] * after_[slot]).re, .im = 0};
  }
  return results_;
}

}  // namespace tilefly::harness
