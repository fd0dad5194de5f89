#include "cli/harness/values.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/checked.hpp"

namespace tilefly::harness {
namespace {

template <class Number>
Number read(const std::byte* from) {
  Number number{};
  std::memcpy(&number, from, sizeof number);
  return number;
}

template <class Number>
void write(Number number, std::byte* to) {
  std::memcpy(to, &number, sizeof number);
}

// An f16's bits, moved to the same fields of an f32, give its value times 2^-112, subnormal or not.
constexpr float half_bias = 0x1p112F;

float from_half(std::uint32_t bits) {
  const std::uint32_t magnitude = (bits & 0x7FFFU) << 13;
  const bool is_finite = (bits & 0x7C00U) != 0x7C00U;
  const float value =
      is_finite ? std::bit_cast<float>(magnitude) * half_bias : std::bit_cast<float>(magnitude | 0x7F800000U);
  return (bits & 0x8000U) != 0 ? -value : value;
}

std::uint16_t to_half(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value / half_bias);
  return static_cast<std::uint16_t>((bits >> 16 & 0x8000U) | (bits >> 13 & 0x7FFFU));
}

}  // namespace

double unit_roundoff(DType type) {
  switch (real_of(type)) {
    case DType::f16: return 0x1p-11;
    case DType::bf16: return 0x1p-8;
    case DType::f32: return 0x1p-24;
    default: return 0x1p-53;
  }
}

double random_peak(DType type) {
  if (!is_narrow_integer(type)) return 1;
  return real_of(type) == DType::i8 ? std::numeric_limits<std::int8_t>::max()
                                    : std::numeric_limits<std::int16_t>::max();
}

double load_real(DType type, const std::byte* from) {
  switch (type) {
    case DType::f16: return from_half(read<std::uint16_t>(from));
    case DType::bf16: return std::bit_cast<float>(std::uint32_t{read<std::uint16_t>(from)} << 16);
    case DType::i8: return read<std::int8_t>(from);
    case DType::i16: return read<std::int16_t>(from);
    case DType::f32: return read<float>(from);
    default: return read<double>(from);
  }
}

Value load(DType type, const std::byte* from) {
  const DType real = real_of(type);
  return {.re = load_real(real, from), .im = is_complex(type) ? load_real(real, from + size_of(real)) : 0};
}

void store_real(DType type, double value, std::byte* to) {
  const auto single = static_cast<float>(value);
  switch (type) {
    case DType::f16: write(to_half(single), to); break;
    case DType::bf16:
      write(static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(single) >> 16), to);
      break;
    case DType::i8: write(static_cast<std::int8_t>(value), to); break;
    case DType::i16: write(static_cast<std::int16_t>(value), to); break;
    case DType::f32: write(single, to); break;
    default: write(value, to);
  }
}

Extent extent_of(const tilefly_array& array) {
  if (element_count(array) == 0) return {};
  Extent extent{.before = 0, .count = 1};
  for (int axis = 0; axis < array.rank; ++axis) {
    const std::int64_t reach = checked_multiply(array.shape[axis] - 1, std::abs(array.stride[axis]));
    extent.count = checked_add(extent.count, reach);
    if (array.stride[axis] < 0) extent.before += reach;
  }
  return extent;
}

double stored_bytes(const tilefly_array& array) {
  const std::int64_t count = std::min(element_count(array), extent_of(array).count);
  return static_cast<double>(count) * static_cast<double>(size_of(type_of(array)));
}

std::int64_t element_count(const tilefly_array& array) { return checked_product(shape_of(array)); }

}  // namespace tilefly::harness
