// What a call passes, in one form for every operation.
#pragma once

#include <tilefly/tilefly.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/dtype.hpp"
#include "planner/script.hpp"
#include "problem/conventions.hpp"
#include "problem/layout.hpp"

namespace tilefly::api {

enum class Routine : std::uint8_t {
  fft,
  ifft,
  r2r,
  ir2r,
  gemm,
  copy,
  convolve,
  correlate,
  stft,
  istft,
  graph
};

/// A call's arrays stand in slots: its inputs as tilefly_run takes them, and its output in the last.
inline constexpr std::size_t slot_count = 5;
inline constexpr std::size_t in_slot = 0;
inline constexpr std::size_t filter_slot = 1;
inline constexpr std::size_t alpha_slot = 0;
inline constexpr std::size_t a_slot = 1;
inline constexpr std::size_t b_slot = 2;
inline constexpr std::size_t beta_slot = 3;
inline constexpr std::size_t out_slot = 4;

template <class Value>
using BySlot = std::array<Value, slot_count>;

struct Arguments {
  Routine routine = Routine::fft;
  BySlot<const tilefly_array*> arrays{};
  std::uint32_t axes = 0;
  const std::int32_t* kinds = nullptr;
  std::int32_t norm = TILEFLY_NORM_BACKWARD;
  std::int32_t mode = TILEFLY_MODE_FULL;

  // Of a short-time transform. The window has no slot, because no run takes it.
  std::optional<tilefly_array> window{};
  std::int64_t hop = 0;
  std::int64_t length = 0;
  std::int64_t padding = 0;
  std::int32_t spectrum = TILEFLY_SPECTRUM_COMPLEX;

  // Only for planning through the private API.
  std::optional<double> scale{};  ///< In place of the norm's factor.
  bool hermitian_scratch_input = false;
  const char* variant = nullptr;  ///< Of the solver that the options force.
  const Script* script = nullptr;

  [[nodiscard]] const tilefly_array& output() const { return *arrays[out_slot]; }
  [[nodiscard]] bool in_place() const;
  [[nodiscard]] bool has_fixed_filter() const;
};

inline Arguments between(Routine routine, const tilefly_array* in, const tilefly_array* out) {
  return {.routine = routine, .arrays = {in, nullptr, nullptr, nullptr, out}};
}

inline Arguments convolution(Routine routine, const tilefly_array* signal, const tilefly_array* filter,
                             const tilefly_array* out, std::uint32_t axes, std::int32_t mode) {
  return {.routine = routine, .arrays = {signal, filter, nullptr, nullptr, out}, .axes = axes, .mode = mode};
}

/// Of whole arrays, and so possibly in place.
constexpr bool is_transform(Routine routine) { return routine <= Routine::ir2r; }

constexpr bool is_convolution(Routine routine) {
  return routine == Routine::convolve || routine == Routine::correlate;
}

constexpr bool is_short_time(Routine routine) {
  return routine == Routine::stft || routine == Routine::istft;
}

constexpr bool is_scalar(Routine routine, std::size_t slot) {
  return routine == Routine::gemm && (slot == alpha_slot || slot == beta_slot);
}

/// As in tilefly.h; null for a slot that the routine does not use.
const char* name_of(Routine routine, std::size_t slot);

/// Checks an array of any dtype by itself.
void check_array(const char* name, const tilefly_array& array, std::uint32_t allowed_flags);

/// Checks each array by itself. Everything else in this folder relies on it.
void check_arrays(const Arguments& arguments);

/// Throws invalid unless `address` is aligned as the type's real part. `values` names them, if the type does
/// not.
void check_alignment(const char* name, const void* address, DType type, const char* values = nullptr);

inline std::span<const std::int64_t> shape_of(const tilefly_array& array) {
  return {array.shape, static_cast<std::size_t>(array.rank)};
}

/// 0 at a length of 1 and in an empty array, where the caller's may be anything.
std::int64_t stride_of(const tilefly_array& array, std::size_t axis);

inline DType type_of(const tilefly_array& array) { return static_cast<DType>(array.dtype); }
inline bool has_flag(const tilefly_array& array, std::uint32_t flag) { return (array.flags & flag) != 0; }
bool is_empty(const tilefly_array& array);
Layout layout_of(const tilefly_array& array);

using tilefly::shape_text;
inline std::string shape_text(const tilefly_array& array) { return shape_text(shape_of(array)); }

}  // namespace tilefly::api
