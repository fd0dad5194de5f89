#include "cli/harness/reference.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>

#include "base/checked.hpp"
#include "base/settings.hpp"
#include "cli/harness/operands.hpp"

namespace tilefly::harness {
namespace {

/// In single precision, at n = 4096, a good FFT has an error of 2.5 roundoffs and Bluestein's about 7; one
/// that loses accuracy with its length, or uses a recurrence for its roots, has over 50.
double transform_roundoffs(double length) { return 10 + 1.5 * std::log2(length); }

double transform_bound(const Call& call) {
  const auto& transform = call.as<TransformParameters>();
  if (transform.axes == 0)
    return given_scale(call) || !call.is_plain() ? 2 * unit_roundoff(type_of(call.output)) : 0;
  double length = 1;
  for (int axis = 0; axis < call.output.rank; ++axis) {
    if (call.transforms(axis)) length *= static_cast<double>(call.output.shape[axis]);
  }
  // A round trip has the independent errors of two transforms.
  return (transform.middle ? std::numbers::sqrt2 : 1) * transform_roundoffs(length) *
         unit_roundoff(type_of(call.output));
}

/// It has room for either method: the independent errors of three transforms, or those of a direct sum.
double convolution_bound(const Call& call) {
  const tilefly_array signal = broadcast_input(call, 0);
  const tilefly_array filter = broadcast_input(call, 1);
  double length = 1;
  for (int axis = 0; axis < call.output.rank; ++axis) {
    if (call.transforms(axis)) length *= static_cast<double>(signal.shape[axis] + filter.shape[axis] - 1);
  }
  const double roundoffs = std::max(std::numbers::sqrt3 * transform_roundoffs(length),
                                    8 + std::sqrt(static_cast<double>(convolution_terms(call))));
  return roundoffs * unit_roundoff(type_of(call.output));
}

/// Squaring doubles an error, and the inverse sums the frames that overlap.
double short_time_bound(const Call& call) {
  const auto& transform = call.as<ShortTimeParameters>();
  double roundoffs = transform_roundoffs(static_cast<double>(transform_length(call)));
  if (transform.spectrum == TILEFLY_SPECTRUM_POWER) roundoffs *= 2;
  if (transform.inverse)
    roundoffs += std::sqrt(static_cast<double>(divide_up(std::ssize(transform.window), transform.hop)));
  return roundoffs * unit_roundoff(type_of(call.output));
}

/// Roundoff in a sum of k terms grows as sqrt(k) when it is unbiased, and as k on tensor cores, which cut
/// off.
double product_bound(const Call& call) {
  const tilefly_array& a = call.inputs[1];
  const auto k = static_cast<double>(a.shape[a.rank - 1]);
  const DType type = type_of(a);
  if (is_half(type)) {
    return 2 * unit_roundoff(type_of(call.output)) + (8 + k / 4) * unit_roundoff(DType::f32);
  }
  const Accuracy accuracy =
      call.options.accuracy != 0 ? static_cast<Accuracy>(call.options.accuracy) : default_accuracy();
  // TF32 has the digits of f16.
  const double input_error =
      accuracy == Accuracy::fast && !is_double(type) ? 4 * unit_roundoff(DType::f16) : 0;
  return input_error + (8 + 2 * std::sqrt(k)) * unit_roundoff(type);
}

struct Reference {
  Expected (*expected)(const Call& call, const Draw& draw, const Sampling& sampling);
  double (*bound)(const Call& call);
};

Reference reference_for(const Call& call) {
  if (call.is<ProductParameters>()) return {.expected = expected_product, .bound = product_bound};
  if (call.is<ConvolutionParameters>()) return {.expected = expected_convolution, .bound = convolution_bound};
  if (call.is<ShortTimeParameters>()) return {.expected = expected_short_time, .bound = short_time_bound};
  return {.expected = expected_transform, .bound = transform_bound};
}

}  // namespace

Expected expected_output(const Call& call, int draw, const Sampling& sampling) {
  Expected expected = call.is_plain() ? expected_plain(call, {.number = draw}, sampling)
                                      : expected_with_operands(call, draw, sampling);
  std::ranges::sort(expected.samples, {}, &Sample::offset);
  return expected;
}

Expected expected_plain(const Call& call, const Draw& draw, const Sampling& sampling) {
  return reference_for(call).expected(call, draw, sampling);
}

double error_bound(const Call& call) { return reference_for(call).bound(call); }

void ErrorSum::add(Value got, Value wanted) {
  error_ += squared_magnitude(got + wanted * -1);
  wanted_ += squared_magnitude(wanted);
  ++count_;
}

double ErrorSum::relative(long double least_size) const {
  if (error_ == 0) return 0;
  const long double least = least_size * least_size * static_cast<long double>(count_);
  return static_cast<double>(std::sqrt(error_ / std::max(wanted_, least)));
}

Indices choose_indices(std::int64_t length, std::int64_t count, std::mt19937_64& random) {
  count = std::min(std::max<std::int64_t>(count, 2), length);
  // One from each of `count` equal stretches.
  const auto start = [&](std::int64_t stretch) {
    return static_cast<std::int64_t>(static_cast<__int128_t>(stretch) * length / count);
  };
  Indices indices(count);
  for (std::int64_t stretch = 1; stretch < count; ++stretch) {
    const std::int64_t width = start(stretch + 1) - start(stretch);
    indices[stretch] = start(stretch) + static_cast<std::int64_t>(random() % width);
  }
  indices.back() = length - 1;
  return indices;
}

std::int64_t batches_to_sample(std::int64_t batches, double work, std::int64_t each,
                               const Sampling& sampling) {
  const auto affordable =
      static_cast<std::int64_t>(std::min(sampling.work / work, static_cast<double>(batches)));
  const std::int64_t needed = std::max<std::int64_t>(2, divide_up(least_sample, each));
  return std::min(batches, std::max(needed, std::min(affordable, sampling.most_values / each)));
}

std::int64_t batch_offset(const tilefly_array& array, const std::vector<int>& axes, std::int64_t batch) {
  std::int64_t offset = 0;
  for (const int axis : std::views::reverse(axes)) {
    offset += batch % array.shape[axis] * array.stride[axis];
    batch /= array.shape[axis];
  }
  return offset;
}

}  // namespace tilefly::harness
