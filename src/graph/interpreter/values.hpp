// From a DType to the type that kernels/graph/operations.cuh takes, and from bytes to its values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "base/dtype.hpp"
#include "base/error.hpp"
#include "kernels/graph/values.cuh"
#include "problem/graph/operations.hpp"

namespace tilefly::graph::interpreter {

/// Gives `function(Value{})`, which is instantiated only for types of the wanted kinds.
template <Kinds Wanted, class Function>
auto with_type(DType type, const Function& function) {
  if constexpr ((Wanted & truths) != 0) {
    if (type == DType::boolean) return function(bool{});
  }
  if constexpr ((Wanted & integers) != 0) {
    if (type == DType::i32) return function(int{});
    if (type == DType::i64) return function(kernels::Int64{});
  }
  if constexpr ((Wanted & reals) != 0) {
    if (type == DType::f32) return function(float{});
    if (type == DType::f64) return function(double{});
  }
  if constexpr ((Wanted & complexes) != 0) {
    if (type == DType::c64) return function(kernels::Complex<float>{});
    if (type == DType::c128) return function(kernels::Complex<double>{});
  }
  fail(Status::internal, "a node has an operand of {}, which it does not take", name_of(type));
}

template <class Value>
Value load(const std::byte* address) {
  if constexpr (std::is_same_v<Value, bool>) {
    return *address != std::byte{0};
  } else {
    Value value;
    std::memcpy(&value, address, sizeof value);
    return value;
  }
}

template <class Value>
void store(std::byte* address, const Value& value) {
  std::memcpy(address, &value, sizeof value);
}

inline std::int64_t load_integer(const std::byte* address, DType type) {
  return type == DType::i32 ? load<std::int32_t>(address) : load<std::int64_t>(address);
}

}  // namespace tilefly::graph::interpreter
