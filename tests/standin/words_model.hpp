// The host's version of kernels/graph/words.cuh.
#pragma once

#include "standin/primitives_model.hpp"

namespace tilefly::kernels {

inline void copy_bits(void* to, const void* from, Uint64 bytes) { __builtin_memcpy(to, from, bytes); }

inline Uint64 atomic_add(Uint64* address, Uint64 value) { return (*address += value) - value; }

inline Uint64 atomic_max(Uint64* address, Uint64 value) {
  const Uint64 old = *address;
  if (old < value) *address = value;
  return old;
}

inline void post_word(Uint64* address, Uint64 word) { *address = word; }

/// Gives one early answer of 0 before it waits, so that the caller's loop is tested too.
inline Uint64 watch_word(const Uint64* address, Site site = Site::here()) {
  static bool was_early = false;
  if (*address != 0) return *address;
  was_early = !was_early;
  if (was_early) return 0;
  standin::yield_until([=] { return *address != 0; }, standin::Scope::grid, site);
  return *address;
}

}  // namespace tilefly::kernels
