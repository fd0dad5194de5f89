// Element types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tilefly {

/// The values are those of tilefly_array::dtype.
enum class DType : std::int32_t {
  f32 = 1,
  f64,
  c64,
  c128,
  f16,
  bf16,
  i32,
  i64,
  boolean,
  cf16,
  cbf16,
  i8,
  i16,
  ci8,
  ci16
};

constexpr DType real_of(DType type) {
  switch (type) {
    case DType::c64: return DType::f32;
    case DType::c128: return DType::f64;
    case DType::cf16: return DType::f16;
    case DType::cbf16: return DType::bf16;
    case DType::ci8: return DType::i8;
    case DType::ci16: return DType::i16;
    default: return type;
  }
}

constexpr bool is_complex(DType type) { return real_of(type) != type; }
constexpr bool is_double(DType type) { return type == DType::f64 || type == DType::c128; }
constexpr bool is_half(DType type) { return type == DType::f16 || type == DType::bf16; }
constexpr bool is_integer(DType type) { return type == DType::i32 || type == DType::i64; }
constexpr bool is_exact(DType type) { return is_integer(type) || type == DType::boolean; }

/// A type that only memory holds. The arithmetic on it is in single precision.
constexpr bool is_narrow(DType type) { return is_half(type) || type >= DType::cf16; }
constexpr bool is_narrow_integer(DType type) { return type >= DType::i8; }

/// How many real numbers an element holds.
constexpr int parts_of(DType type) { return is_complex(type) ? 2 : 1; }

constexpr DType complex_of(DType type) { return is_double(type) ? DType::c128 : DType::c64; }

constexpr std::size_t size_of(DType type) {
  switch (type) {
    case DType::boolean:
    case DType::i8: return 1;
    case DType::f16:
    case DType::bf16:
    case DType::i16:
    case DType::ci8: return 2;
    case DType::f64:
    case DType::c64:
    case DType::i64: return 8;
    case DType::c128: return 16;
    default: return 4;
  }
}

/// A count or a stride of elements, in bytes.
constexpr std::int64_t in_bytes(std::int64_t elements, DType type) {
  return elements * static_cast<std::int64_t>(size_of(type));
}

/// Whether the one value at `scalar` is 0. `type` must not be half precision.
inline bool is_zero_at(const void* scalar, DType type) {
  const auto all_parts = [&]<class Real>(const Real* parts) {
    return parts[0] == 0 && (!is_complex(type) || parts[1] == 0);
  };
  return is_double(type) ? all_parts(static_cast<const double*>(scalar))
                         : all_parts(static_cast<const float*>(scalar));
}

/// A scalar 1, which lasts for ever. `type` must not be half precision.
inline const void* address_of_one(DType type) {
  static constexpr float single[]{1, 0};
  static constexpr double wide[]{1, 0};
  return is_double(type) ? static_cast<const void*>(wide) : single;
}

constexpr std::string_view name_of(DType type) {
  switch (type) {
    case DType::f32: return "f32";
    case DType::f64: return "f64";
    case DType::c64: return "c64";
    case DType::c128: return "c128";
    case DType::f16: return "f16";
    case DType::bf16: return "bf16";
    case DType::i32: return "i32";
    case DType::i64: return "i64";
    case DType::boolean: return "bool";
    case DType::cf16: return "cf16";
    case DType::cbf16: return "cbf16";
    case DType::i8: return "i8";
    case DType::i16: return "i16";
    case DType::ci8: return "ci8";
    case DType::ci16: return "ci16";
  }
  return "unknown";
}

}  // namespace tilefly
