// The public functions that only compute a value.
#include <tilefly/tilefly.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/config.h"
#include "base/factors.hpp"

const char* tilefly_version() { return PACKAGE_VERSION; }

int64_t tilefly_next_fast_size(int64_t length) {
  if (length < 0 || length > int64_t{1} << 61) return -1;
  return tilefly::next_smooth(length, 7);
}

// A bad dtype or length stays in the view, so that the operation which refuses it can name it.
tilefly_array tilefly_dense(const void* data, int32_t dtype, int32_t rank, const int64_t* shape) {
  tilefly_array array{};
  array.data = const_cast<void*>(data);
  array.dtype = dtype;
  array.rank = rank > 0 && shape == nullptr ? -1 : rank;
  if (shape == nullptr || rank < 0 || rank > TILEFLY_MAX_RANK) return array;
  int64_t stride = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    array.shape[axis] = shape[axis];
    array.stride[axis] = stride;
    if (__builtin_mul_overflow(stride, std::max<int64_t>(shape[axis], 1), &stride)) stride = INT64_MAX;
  }
  return array;
}

tilefly_array tilefly_scalar(const void* data, int32_t dtype) {
  return tilefly_dense(data, dtype, 0, nullptr);
}

tilefly_array tilefly_vector(const void* data, int32_t dtype, int64_t length) {
  return tilefly_dense(data, dtype, 1, &length);
}

tilefly_array tilefly_matrix(const void* data, int32_t dtype, int64_t rows, int64_t columns) {
  return tilefly_dense(data, dtype, 2, std::array{rows, columns}.data());
}

tilefly_array tilefly_transpose(tilefly_array array) {
  if (array.rank < 2 || array.rank > TILEFLY_MAX_RANK) return array;
  std::swap(array.shape[array.rank - 2], array.shape[array.rank - 1]);
  std::swap(array.stride[array.rank - 2], array.stride[array.rank - 1]);
  return array;
}
