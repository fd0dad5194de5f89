// The host's version of kernels/gemm/wgmma.cuh. Products happen only when they are waited for, which is the
// worst timing for a kernel that reuses a stage or reads a sum too early.
#pragma once

#include "standin/primitives_model.hpp"
#include "standin/tensor_core_model.hpp"

namespace tilefly::kernels {

template <int DepthPitch>
class SharedMatrix {
 public:
  explicit SharedMatrix(const char* start) : start_(start) {}
  SharedMatrix operator+(int bytes) const { return SharedMatrix(start_ + bytes); }
  [[nodiscard]] standin::CoreMatrices lines() const { return {start_, DepthPitch}; }

 private:
  const char* start_;
};

struct StartedProduct {
  void (*finish)(const StartedProduct&);
  void* sums;
  int count;
  standin::CoreMatrices a;
  standin::CoreMatrices b;
  Accumulate mode;
  unsigned own_lines[2][8]{};  ///< Of an a that is in registers.
  int age = 0;                 ///< The commits since it started.
  StartedProduct* next = nullptr;
};

/// A list of our own, since the standard containers would double each kernel's build time.
struct ProductQueue {
  bool has_begun;
  StartedProduct* oldest;
};

inline ProductQueue& product_queue() {
  constexpr unsigned most_live_blocks = 256;
  constexpr int most_threads = 1024;
  static ProductQueue queues[most_live_blocks][most_threads];
  return queues[block_index() % most_live_blocks][thread_index()];
}

inline void start_product(const StartedProduct& product, Site site) {
  if (!product_queue().has_begun) standin::report("a product without wgmma_fence", site);
  StartedProduct** link = &product_queue().oldest;
  while (*link != nullptr) link = &(*link)->next;
  *link = new StartedProduct(product);
}

template <int Count = 0, class Sums>
void fence_registers(Sums& /*sums*/) {}

template <int Count>
void store_matrices(char* start, const unsigned (&words)[Count]) {
  for (int matrix = 0; matrix < Count; ++matrix)
    reinterpret_cast<unsigned*>(start)[matrix * warp_threads + thread_index() % warp_threads] = words[matrix];
}

inline void fence_shared_for_wgmma() {}
inline void wgmma_fence() { product_queue().has_begun = true; }

template <class Sum, int Count, int PitchA, int PitchB>
void wgmma(Sum (&sums)[Count], SharedMatrix<PitchA> a, SharedMatrix<PitchB> b, Accumulate mode,
           Site site = Site::here()) {
  const auto finish = [](const StartedProduct& product) {
    standin::add_tensor_product(static_cast<Sum*>(product.sums), Count, product.a, product.b,
                                thread_index() % warpgroup_threads);
  };
  start_product({finish, sums, Count, a.lines(), b.lines(), mode}, site);
}

template <int Columns, int Pitch>
void wgmma_bfloats(Accumulator& sums, const RegisterMatrix& a, SharedMatrix<Pitch> b, Accumulate mode,
                   Site site = Site::here()) {
  const auto finish = [](const StartedProduct& product) {
    standin::add_bfloat_product(static_cast<float*>(product.sums), product.count, product.own_lines,
                                product.b, thread_index() % 4);
  };
  StartedProduct product{finish, sums, Columns / 2, {}, b.lines(), mode};
  for (int half = 0; half < 2; ++half) {
    const standin::Meeting warp =
        standin::meet(32, Uint64{a.words[2 * half + 1]} << 32 | a.words[2 * half], site);
    for (int index = 0; index < 8; ++index) {
      product.own_lines[index / 4][4 * half + index % 4] =
          static_cast<unsigned>(warp.values[thread_index() % 32 / 4 * 4 + index % 4] >> index / 4 * 32);
    }
  }
  start_product(product, site);
}

inline void wgmma_commit() {
  for (StartedProduct* product = product_queue().oldest; product != nullptr; product = product->next)
    ++product->age;
}

template <int Pending>
void wgmma_wait(Site site = Site::here()) {
  ProductQueue& queue = product_queue();
  while (queue.oldest != nullptr && queue.oldest->age > Pending) {
    const StartedProduct* const product = queue.oldest;
    if (product->mode == Accumulate::no)
      __builtin_memset(product->sums, 0, product->count * sizeof(unsigned));
    product->finish(*product);
    queue.oldest = product->next;
    delete product;
  }
  queue.has_begun = Pending > 0;
  sync_warp(site);
}

}  // namespace tilefly::kernels
