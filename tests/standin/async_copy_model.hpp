// The host's version of kernels/gemm/async_copy.cuh. A copy spoils its target at once and lands only when it
// is waited for, which is the worst timing both for a kernel that reuses a place and for one that reads it
// early.
#pragma once

#include "standin/primitives_model.hpp"

namespace tilefly::kernels {

inline float load_and_prefetch_line(const float* address) { return *address; }

struct StartedCopy {
  void* to;
  const void* from;
  int bytes;
  int age;  ///< The commits since it started.
  StartedCopy* older;
};

/// The thread's latest. A list of our own, since the standard containers would double each kernel's build
/// time.
inline StartedCopy*& started_copies() {
  constexpr unsigned most_live_blocks = 256;
  constexpr int most_threads = 1024;
  static StartedCopy* latest[most_live_blocks][most_threads];
  return latest[block_index() % most_live_blocks][thread_index()];
}

template <int Bytes>
void start_copy(void* to, const void* from, Site site = Site::here()) {
  if ((reinterpret_cast<Uint64>(to) | reinterpret_cast<Uint64>(from)) % Bytes != 0) {
    standin::report("a misaligned copy", site);
  }
  __builtin_memset(to, 0xff, Bytes);
  started_copies() = new StartedCopy{to, from, Bytes, 0, started_copies()};
}

template <int Bytes>
void start_copy_or_zero(void* to, const void* from, bool exists, Site site = Site::here()) {
  alignas(Bytes) static const char zeros[Bytes]{};
  start_copy<Bytes>(to, exists ? from : zeros, site);
}

template <class Value, int Count>
void store_whole(Value* to, const Vector<Value, Count>& vector, Site site = Site::here()) {
  *require_aligned(reinterpret_cast<Vector<Value, Count>*>(to), site) = vector;
}

inline void commit_copies() {
  for (StartedCopy* copy = started_copies(); copy != nullptr; copy = copy->older) ++copy->age;
}

template <int Pending>
void wait_for_copies() {
  StartedCopy** link = &started_copies();
  while (*link != nullptr && (*link)->age <= Pending) link = &(*link)->older;
  while (const StartedCopy* const copy = *link) {
    __builtin_memcpy(copy->to, copy->from, copy->bytes);
    *link = copy->older;
    delete copy;
  }
}

}  // namespace tilefly::kernels
