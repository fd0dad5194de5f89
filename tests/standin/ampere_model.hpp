// The host's version of kernels/gemm/ampere.cuh. A fragment is read only when it is used, and the arithmetic
// is Hopper's.
#pragma once

#include "kernels/gemm/async_copy.cuh"
#include "standin/primitives_model.hpp"
#include "standin/tensor_core_model.hpp"

namespace tilefly::kernels {

using Fragment = standin::CoreMatrices;

template <class RowAt>
MatrixWords load_matrices(RowAt row_at, Site site = Site::here()) {
  const int lane = thread_index() % warp_threads;
  MatrixWords loaded{};
  for (int matrix = 0; matrix < 4; ++matrix) {
    const auto* const row = reinterpret_cast<const Vector<unsigned, 4>*>(row_at(8 * matrix + lane / 4));
    loaded.words[matrix] = require_aligned(row, site)->values[lane % 4];
  }
  return loaded;
}

inline Fragment load_fragment(const char* start, int depth_pitch) { return {start, depth_pitch}; }

template <class Sum>
void mma_sync(Sum* sums, Fragment a, Fragment b) {
  standin::add_tensor_product(sums, fragment_sums, a, b, thread_index() % warp_threads);
}

/// Each lane shows the others where its fragments are, and keeps them until all have read them.
template <int Rows, int Columns>
[[gnu::no_sanitize("address", "undefined")]] void mma_doubles(double (&sums)[Rows][Columns][4],
                                                              const double (&a)[Rows][4],
                                                              const double (&b)[Columns][2],
                                                              Site site = Site::here()) {
  struct Fragments {
    const double (*a)[4];
    const double (*b)[2];
  };
  const Fragments own{a, b};
  const standin::Meeting warp = standin::meet(warp_threads, reinterpret_cast<Uint64>(&own), site);
  const auto* const lanes = reinterpret_cast<const Fragments* const*>(warp.values);
  const int lane = thread_index() % warp_threads;
  for (int term = 0; term < 4 * 8; ++term) {
    const int index = term / 8;
    const int depth = term % 8;
    const auto* const left = lanes[lane / 4 * 4 + depth % 4]->a;
    const auto* const right = lanes[(lane % 4 * 2 + index % 2) * 4 + depth % 4]->b;
    for (int row = 0; row < Rows; ++row) {
      for (int column = 0; column < Columns; ++column)
        sums[row][column][index] += left[row][index / 2 + depth / 4 * 2] * right[column][depth / 4];
    }
  }
  sync_warp(site);
}

}  // namespace tilefly::kernels
