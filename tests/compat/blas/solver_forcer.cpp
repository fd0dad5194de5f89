// Stands in front of libtilefly, and gives every product of the drop-in's to one solver.
//
//   TILEFLY_TEST_SOLVER   its name
//   TILEFLY_TEST_DEPTH    the least k that it takes. Shallower products are padded with zeros, since Netlib's
//                         testers have no room for a k over 65.
#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "tilefly/tilefly.h"

namespace {

const char* variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the testers set none.
  return value != nullptr ? value : "";
}

std::int64_t size_of(std::int32_t dtype) {
  if (dtype == TILEFLY_F32) return 4;
  return dtype == TILEFLY_C128 ? 16 : 8;
}

/// A copy of `matrix` in `storage`, with at least `length` places along `axis`, and the same fastest axis.
tilefly_array padded(const tilefly_array& matrix, int axis, std::int64_t length,
                     std::vector<std::byte>& storage) {
  tilefly_array copy = matrix;
  copy.shape[axis] = std::max(length, matrix.shape[axis]);
  const int fastest = matrix.stride[0] == 1 ? 0 : 1;
  copy.stride[fastest] = 1;
  copy.stride[1 - fastest] = copy.shape[fastest];
  const std::int64_t size = size_of(matrix.dtype);
  storage.resize(copy.shape[0] * copy.shape[1] * size);
  copy.data = storage.data();
  for (std::int64_t row = 0; row < matrix.shape[0]; ++row) {
    for (std::int64_t column = 0; column < matrix.shape[1]; ++column) {
      const auto place = [&](const tilefly_array& view) {
        return static_cast<std::byte*>(view.data) + (row * view.stride[0] + column * view.stride[1]) * size;
      };
      std::memcpy(place(copy), place(matrix), size);
    }
  }
  return copy;
}

}  // namespace

tilefly_status tilefly_gemm(const tilefly_array* alpha, const tilefly_array* a, const tilefly_array* b,
                            const tilefly_array* beta, const tilefly_array* c,
                            const tilefly_options* options) {
  static auto* const next = reinterpret_cast<decltype(tilefly_gemm)*>(dlsym(RTLD_NEXT, "tilefly_gemm"));
  const std::int64_t depth = std::stoll(variable("TILEFLY_TEST_DEPTH"));
  std::vector<std::byte> a_storage;
  std::vector<std::byte> b_storage;
  const tilefly_array deep_a = padded(*a, 1, depth, a_storage);
  const tilefly_array deep_b = padded(*b, 0, depth, b_storage);
  tilefly_options forced = *options;
  forced.backend = TILEFLY_BACKEND_GPU;
  forced.accuracy = TILEFLY_ACCURACY_FULL;
  forced.solver = variable("TILEFLY_TEST_SOLVER");
  if (next(alpha, &deep_a, &deep_b, beta, c, &forced) == TILEFLY_OK) return TILEFLY_OK;
  // The drop-in would go on without the GPU, and the tester would pass.
  static_cast<void>(std::fprintf(stderr, "%s\n", tilefly_last_error()));
  std::_Exit(EXIT_FAILURE);
}
