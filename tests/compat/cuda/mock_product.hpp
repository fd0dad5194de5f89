// The arithmetic of the mock cuBLAS and cuBLASLt.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstdint>

namespace tilefly::test {

using MockValue = std::complex<double>;

struct MockArray {
  const void* data;
  cudaDataType type;

  [[nodiscard]] bool is_complex() const { return type == CUDA_C_32F || type == CUDA_C_64F; }
  [[nodiscard]] bool is_double() const { return type == CUDA_R_64F || type == CUDA_C_64F; }

  [[nodiscard]] MockValue operator[](std::int64_t index) const {
    const auto part = [&](std::int64_t place) {
      return is_double() ? static_cast<const double*>(data)[place] : static_cast<const float*>(data)[place];
    };
    return is_complex() ? MockValue(part(2 * index), part(2 * index + 1)) : part(index);
  }

  void set(std::int64_t index, MockValue value) const {
    const auto set_part = [&](std::int64_t place, double part) {
      if (is_double()) {
        static_cast<double*>(const_cast<void*>(data))[place] = part;
      } else {
        static_cast<float*>(const_cast<void*>(data))[place] = static_cast<float>(part);
      }
    };
    set_part(is_complex() ? 2 * index : index, value.real());
    if (is_complex()) set_part(2 * index + 1, value.imag());
  }
};

/// One matrix. Its operation is 0, 1 or 2, as in cuBLAS.
struct MockMatrix {
  MockArray array;
  std::int64_t start;
  std::int64_t leading;
  int operation = 0;
  bool is_row_major = false;

  [[nodiscard]] std::int64_t offset(std::int64_t row, std::int64_t column) const {
    if (operation != 0) std::swap(row, column);
    return start + (is_row_major ? row * leading + column : column * leading + row);
  }

  MockValue operator()(std::int64_t row, std::int64_t column) const {
    const MockValue value = array[offset(row, column)];
    return operation == 2 ? std::conj(value) : value;
  }
};

/// One element of alpha a b + beta c.
inline MockValue mock_element(MockValue alpha, const MockMatrix& a, const MockMatrix& b, MockValue beta,
                              const MockMatrix& c, std::int64_t row, std::int64_t column, std::int64_t k) {
  MockValue sum;
  for (std::int64_t depth = 0; depth < k; ++depth) sum += a(row, depth) * b(depth, column);
  return alpha * sum + (beta == 0.0 ? 0 : beta * c(row, column));
}

}  // namespace tilefly::test
