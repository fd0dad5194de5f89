#include "cli/harness/operands.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "cli/harness/data.hpp"

namespace tilefly::harness {
namespace {

bool is_integer(Storage storage) { return storage == Storage::i8 || storage == Storage::i16; }
double largest_integer(Storage storage) { return storage == Storage::i8 ? 127 : 32767; }

DType part_type(Storage storage, DType native) {
  if (storage == Storage::native) return real_of(native);
  return storage == Storage::f16 ? DType::f16 : DType::bf16;
}

/// The only function that problem text has.
double ramp(std::int64_t offset) { return 1 + static_cast<double>((offset % 7 + 7) % 7) / 8; }

tilefly_array dense(tilefly_array array) {
  std::int64_t stride = 1;
  for (int axis = array.rank; axis-- > 0; stride *= array.shape[axis]) array.stride[axis] = stride;
  return array;
}

/// Where element `index` of the dense array is stored, if it is.
std::optional<std::int64_t> stored_offset(const tilefly_array& array, const Operand& operand,
                                          std::int64_t index) {
  std::int64_t offset = 0;
  for (int axis = array.rank; axis-- > 0; index /= array.shape[axis]) {
    const std::int64_t length = array.shape[axis];
    const auto [head, tail] = operand.valid.empty() ? ValidRange{.head = length} : operand.valid[axis];
    const std::int64_t place = index % length;
    if (place >= head && place < length - tail) return std::nullopt;
    offset += (place < head ? place : head + place - (length - tail)) * array.stride[axis];
  }
  return offset;
}

/// The parts of the dense array that the arithmetic gets.
std::vector<double> dense_reals(const Call& call, std::size_t index, int draw) {
  const Operand& operand = call.operands[index];
  const RandomArray random(call, index, draw);
  const StoredArray stored(call, index);
  const int parts = parts_of(type_of(stored.view()));
  const bool has_ramp = operand.function && index < call.inputs.size();
  std::vector<double> reals(element_count(call.array(index)) * parts);
  for (std::int64_t number = 0; number < std::ssize(reals); ++number) {
    const std::optional<std::int64_t> offset = stored_offset(call.array(index), operand, number / parts);
    if (!offset) continue;
    std::array<std::byte, sizeof(double)> bytes{};
    stored.store_random(random.reals()[(random.extent().before + *offset) * parts + number % parts],
                        bytes.data(), 0);
    reals[number] = stored.load(bytes.data(), 0) * (has_ramp ? ramp(*offset) : 1);
  }
  return reals;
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
  draw.given[0] = reals;
  return expected_transform(inverse, draw, sampling);
}

}  // namespace

StoredArray::StoredArray(const Call& call, std::size_t index) : view_(call.stored_array(index)) {
  if (!call.operands.empty()) storage_ = call.operands[index].storage;
}

std::byte* StoredArray::element(Image& image, std::int64_t offset) const {
  return image.bytes.data() + image.origin + offset * static_cast<std::int64_t>(element_bytes());
}

double StoredArray::load(const std::byte* element, int part) const {
  if (part >= parts_of(type_of(view_))) return 0;
  element += part * element_bytes() / 2;
  if (!is_integer(storage_)) return load_real(part_type(storage_, type_of(view_)), element);
  if (storage_ == Storage::i8) return std::to_integer<std::int8_t>(*element);
  std::int16_t value = 0;
  std::memcpy(&value, element, sizeof value);
  return value;
}

void StoredArray::store_random(double value, std::byte* element, int part) const {
  element += part * element_bytes() / 2;
  if (!is_integer(storage_)) {
    store_real(part_type(storage_, type_of(view_)), value, element);
  } else if (const auto integer = static_cast<std::int16_t>(value * largest_integer(storage_));
             storage_ == Storage::i8) {
    *element = static_cast<std::byte>(integer);
  } else {
    std::memcpy(element, &integer, sizeof integer);
  }
}

long double StoredArray::before_rounding(long double got, long double wanted) const {
  if (storage_ == Storage::native) return got;
  long double half_step = 0.5;
  if (is_integer(storage_)) {
    const long double largest = largest_integer(storage_);
    if (got == std::clamp(std::round(wanted), -largest - 1, largest)) return wanted;
  } else {
    // Subnormal numbers are as far apart as the least normal ones.
    const int least_exponent = storage_ == Storage::f16 ? -14 : -126;
    half_step =
        std::ldexp(unit_roundoff(part_type(storage_, DType::f32)), std::max(std::ilogb(got), least_exponent));
  }
  return std::isfinite(got) ? std::clamp(wanted, got - half_step, got + half_step) : got;
}

Expected expected_with_operands(const Call& call, int draw, const Sampling& sampling) {
  Call plain = call;
  plain.operands.clear();
  std::array<std::vector<double>, most_problem_arrays> reals;
  Draw values{.number = draw};
  for (std::size_t index = 0; index < call.operands.size(); ++index) {
    if (call.operands[index].is_plain()) continue;
    (index < call.inputs.size() ? plain.inputs[index] : plain.output) = dense(call.array(index));
    values.given[index] = reals[index] = dense_reals(call, index, draw);
  }
  Expected expected = call.as<TransformParameters>().middle ? expected_round_trip(plain, values, sampling)
                                                            : expected_plain(plain, values, sampling);
  if (call.operands.empty() || call.operands.back().is_plain()) return expected;
  const Operand& out = call.operands.back();
  for (const Sample& sample : std::exchange(expected.samples, {})) {
    if (const std::optional<std::int64_t> offset = stored_offset(call.output, out, sample.offset))
      expected.samples.push_back(
          {.offset = *offset, .value = sample.value * (out.function ? ramp(*offset) : 1)});
  }
  return expected;
}

}  // namespace tilefly::harness
