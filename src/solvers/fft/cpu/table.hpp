// Constants for the kernels, in a precision that is chosen at run time.
#pragma once

#include <array>
#include <complex>
#include <cstring>
#include <span>
#include <vector>

#include "solvers/fft/cpu/kernels.hpp"

namespace tilefly::cpu_fft {

inline constexpr std::int64_t cache_line_bytes = 64;

struct alignas(cache_line_bytes) CacheLine {
  std::array<std::byte, cache_line_bytes> bytes;
};

using Exact = std::complex<long double>;

/// Filled from front to back.
class Table {
 public:
  explicit Table(const Kernels& kernels) : kernels_(&kernels) {}

  void reserve(std::int64_t complex_values) {
    lines_.reserve(2 * complex_values * kernels_->single.real_bytes / cache_line_bytes + 1);
  }

  void append(Exact value) {
    append_real(value.real());
    append_real(value.imag());
  }

  /// One value of a packed bundle, from `Exact value_of(int line)`.
  template <class ValueOf>
  void append_packed(const ValueOf& value_of) {
    std::array<Exact, cache_line_bytes / sizeof(float)> storage;
    const std::span values(storage.data(), kernels_->bundle.lanes);
    for (int lane = 0; lane < std::ssize(values); ++lane)
      values[lane] = value_of(kernels_->line_in_lane(lane));
    for (const Exact& value : values) append_real(value.real());
    for (const Exact& value : values) append_real(value.imag());
  }

  [[nodiscard]] const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void append_real(long double value) {
    if (kernels_->single.real_bytes == sizeof(float)) {
      append_rounded(static_cast<float>(value));
    } else {
      append_rounded(static_cast<double>(value));
    }
  }

  template <class Real>
  void append_rounded(Real value) {
    if (bytes_ % cache_line_bytes == 0) lines_.emplace_back();
    std::memcpy(&lines_.back().bytes[bytes_ % cache_line_bytes], &value, sizeof value);
    bytes_ += sizeof value;
  }

  const Kernels* kernels_;
  std::vector<CacheLine> lines_;
  std::size_t bytes_ = 0;
};

}  // namespace tilefly::cpu_fft
