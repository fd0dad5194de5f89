#include "cli/harness/operands.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "cli/harness/data.hpp"

namespace tilefly::harness {
namespace {

/// The only function that problem text has.
double ramp(std::int64_t offset) { return 1 + static_cast<double>((offset % 7 + 7) % 7) / 8; }

tilefly_array dense(tilefly_array array) {
  std::int64_t stride = 1;
  for (int axis = array.rank; axis-- > 0; stride *= array.shape[axis]) array.stride[axis] = stride;
  return array;
}

/// Where element `number` of one of the call's arrays, made dense, is stored, if it is.
std::optional<std::int64_t> stored_offset(const Call& call, std::size_t index, std::int64_t number) {
  const tilefly_array& array = call.array(index);
  const std::vector<ValidRange>& valid = call.operands[index].valid;
  std::int64_t offset = 0;
  for (int axis = array.rank; axis-- > 0; number /= array.shape[axis]) {
    const std::int64_t length = array.shape[axis];
    const auto [head, tail] = valid.empty() ? ValidRange{.head = length} : valid[axis];
    std::int64_t place = number % length;
    // The dense array has index 0 in the middle of all its places, and the box in the middle of its own.
    if (has_flag(array, TILEFLY_CENTERED) && (!is_complex(type_of(array)) || axis != halved_axis(call)))
      place = (place + length - length / 2 + (head + tail) / 2) % length;
    if (place >= head && place < length - tail) return std::nullopt;
    offset += (place < head ? place : head + place - (length - tail)) * array.stride[axis];
  }
  return offset;
}

/// The parts of the dense array that the arithmetic gets. They refer to `call`.
GivenReals dense_reals(const Call& call, std::size_t index, int draw) {
  const bool has_ramp = call.operands[index].function && index < call.inputs.size();
  return [&call, index, has_ramp, random = RandomArray(call, index, draw)](std::int64_t number) -> double {
    const int parts = parts_of(type_of(random.view()));
    const std::optional<std::int64_t> offset = stored_offset(call, index, number / parts);
    if (!offset) return 0;
    return random.reals()[(random.extent().before + *offset) * parts + number % parts] *
           (has_ramp ? ramp(*offset) : 1);
  };
}

/// The size of a transform's dense input, over that of plain random data.
double input_size(const Call& call) {
  const tilefly_array stored = call.stored_array(0);
  return random_peak(type_of(stored)) * std::sqrt(static_cast<double>(element_count(stored)) /
                                                  static_cast<double>(element_count(call.inputs[0])));
}

/// The value nearest to `wanted` that the real type would round to `got`.
long double before_rounding(DType type, long double got, long double wanted) {
  long double half_step = 0.5;
  if (is_narrow_integer(type)) {
    const long double largest = random_peak(type);
    if (got == std::clamp(std::round(wanted), -largest - 1, largest)) return wanted;
  } else {
    // Subnormal numbers are as far apart as the least normal ones.
    const int least_exponent = type == DType::f16 ? -14 : -126;
    half_step = std::ldexp(unit_roundoff(type), std::max(std::ilogb(got), least_exponent));
    // A double is rounded to a float on its way.
    half_step *= 1 + unit_roundoff(DType::f32) / unit_roundoff(type);
  }
  return std::isfinite(got) ? std::clamp(wanted, got - half_step, got + half_step) : got;
}

/// The whole spectrum is computed, and becomes the input of the inverse.
Expected expected_round_trip(const Call& call, Draw draw, const Sampling& sampling) {
  const auto& trip = call.as<TransformParameters>();
  const tilefly_array spectrum = spectrum_of(call);
  Call forward = call;
  forward.parameters = TransformParameters{.axes = trip.axes};
  forward.output = spectrum;
  std::vector<double> reals(2 * element_count(spectrum));
  for (const auto& [offset, value] :
       expected_transform(forward, draw, {.work = std::numeric_limits<float>::max()}).samples) {
    reals[2 * offset] = static_cast<double>(value.re * ramp(offset));
    reals[2 * offset + 1] = static_cast<double>(value.im * ramp(offset));
  }
  Call inverse = call;
  inverse.parameters = TransformParameters{.inverse = true, .axes = trip.axes, .scale = trip.scale};
  inverse.inputs[0] = spectrum;
  draw.given[0] = [&reals](std::int64_t index) { return reals[index]; };
  return expected_transform(inverse, draw, sampling);
}

}  // namespace

Value load_result(const Call& call, const std::byte* element, Value wanted) {
  const DType type = type_of(call.stored_array(call.inputs.size()));
  const Value got = load(type, element);
  if (type == type_of(call.output)) return got;
  return {.re = before_rounding(real_of(type), got.re, wanted.re),
          .im = before_rounding(real_of(type), got.im, wanted.im)};
}

Expected expected_with_operands(const Call& call, int draw, const Sampling& sampling) {
  Call plain = call;
  plain.operands.clear();
  Draw values{.number = draw};
  for (std::size_t index = 0; index < call.operands.size(); ++index) {
    if (call.operands[index].is_plain()) continue;
    (index < call.inputs.size() ? plain.inputs[index] : plain.output) = dense(call.array(index));
    values.given[index] = dense_reals(call, index, draw);
  }
  Expected expected = call.as<TransformParameters>().middle ? expected_round_trip(plain, values, sampling)
                                                            : expected_plain(plain, values, sampling);
  if (call.is<TransformParameters>()) expected.typical_size *= input_size(call);
  if (call.operands.empty() || call.operands.back().is_plain()) return expected;
  const Operand& out = call.operands.back();
  for (const Sample& sample : std::exchange(expected.samples, {})) {
    if (const std::optional<std::int64_t> offset = stored_offset(call, call.inputs.size(), sample.offset))
      expected.samples.push_back(
          {.offset = *offset, .value = sample.value * (out.function ? ramp(*offset) : 1)});
  }
  return expected;
}

}  // namespace tilefly::harness
