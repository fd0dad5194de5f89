// The host's version of kernels/common/primitives.cuh. It comes before every kernel's source.
#pragma once

#include "kernels/common/complex.cuh"
#include "standin/machine.hpp"

// The body is a template, so that the compiler skips all of a file's kernels but TILEFLY_WANTED_KERNEL.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define TILEFLY_KERNEL(name, Arguments, threads, least_blocks) \
  TILEFLY_MODEL_KERNEL(name, Arguments, threads, least_blocks)
#define TILEFLY_MODEL_KERNEL(name, Arguments, threads, least_blocks)                                 \
  template <bool>                                                                                    \
  static void name##_body(const Arguments arguments);                                                \
  template <bool Wanted>                                                                             \
  static void name##_entry(const void* bytes) {                                                      \
    if constexpr (Wanted) name##_body<Wanted>(*static_cast<const Arguments*>(bytes));                \
  }                                                                                                  \
  extern "C" [[gnu::visibility("default")]] const ::tilefly::standin::KernelEntry name{              \
      name##_entry<__builtin_strcmp(#name, TILEFLY_WANTED_KERNEL) == 0>, sizeof(Arguments), threads, \
      least_blocks};                                                                                 \
  template <bool>                                                                                    \
  static void name##_body(const Arguments arguments)
// NOLINTEND(bugprone-macro-parentheses)

namespace tilefly::kernels {

using standin::Site;

inline int thread_index() { return standin::position().thread; }
inline int fresh_thread_index(unsigned /*threads*/) { return thread_index(); }
inline unsigned block_index() { return standin::position().block; }
inline unsigned block_count() { return standin::position().blocks; }
inline char* shared_memory() { return standin::position().shared; }

inline int count_in_block(bool predicate, Site site = Site::here()) {
  return static_cast<int>(standin::meet(standin::position().threads, predicate ? 1 : 0, site).sum);
}

inline void sync_block(Site site = Site::here()) { count_in_block(false, site); }
inline void sync_warp(Site site = Site::here()) { standin::meet(32, 0, site); }

template <class Value>
Value shuffle(Value value, int lane, Site site = Site::here()) {
  static_assert(sizeof(Value) <= sizeof(Uint64), "a shuffle moves at most 8 bytes");
  Uint64 bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  const standin::Meeting warp = standin::meet(32, bits, site);
  // A lane that does not exist gives an undefined value; these bits are NaN.
  bits = (lane & 31) < warp.count ? warp.values[lane & 31] : ~Uint64{0};
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

template <class Value>
Value shuffle_xor(Value value, int mask, Site site = Site::here()) {
  return shuffle(value, thread_index() ^ mask, site);
}

inline unsigned lanes_where(bool predicate, Site site = Site::here()) {
  return static_cast<unsigned>(standin::meet(32, predicate ? 1U << (thread_index() & 31) : 0, site).sum);
}

// Only one fibre runs at a time, so these need nothing to be atomic.
inline unsigned replace_word(unsigned* address, unsigned value) {
  const unsigned old = *address;
  *address = value;
  return old;
}
inline unsigned atomic_add(unsigned* address, unsigned value) {
  return replace_word(address, *address + value);
}
inline unsigned atomic_or(unsigned* address, unsigned value) {
  return replace_word(address, *address | value);
}
inline unsigned atomic_max(unsigned* address, unsigned value) {
  return replace_word(address, *address < value ? value : *address);
}

inline void wait_for_predecessor() { standin::note_wait_for_predecessor(); }
inline void overlap_launches() { wait_for_predecessor(); }

inline void signal_counter(unsigned* counter) { ++*counter; }

inline void wait_for_counter(const unsigned* counter, unsigned value, Site site = Site::here()) {
  standin::yield_until([=] { return *counter >= value; }, standin::Scope::grid, site);
}

/// The worst that may happen: the line turns to NaN.
inline void discard_line(const char* line, Site site = Site::here()) {
  if (reinterpret_cast<Uint64>(line) % 128 != 0) standin::report("misaligned address", site);
  __builtin_memset(const_cast<char*>(line), -1, 128);
}

template <class Value>
Value* require_aligned(Value* address, Site site) {
  if (reinterpret_cast<Uint64>(address) % sizeof(Value) != 0) standin::report("misaligned address", site);
  return address;
}

template <class Real>
Complex<Real> load_aligned(const Complex<Real>* address, Site site = Site::here()) {
  return *require_aligned(address, site);
}

template <class Real>
void store_aligned(Complex<Real>* address, Complex<Real> value, Site site = Site::here()) {
  *require_aligned(address, site) = value;
}

template <class Real>
Complex<Real> load_constant(const Complex<Real>* address, Site site = Site::here()) {
  return load_aligned(address, site);
}

inline float load_constant(const float* address) { return *address; }
inline double load_constant(const double* address) { return *address; }

inline float square_root(float value) { return __builtin_sqrtf(value); }
inline double square_root(double value) { return __builtin_sqrt(value); }

template <class Real>
Complex<Real> load_coherent(const Complex<Real>* address, Site site = Site::here()) {
  return load_aligned(address, site);
}

inline float load_coherent(const float* address) { return *address; }
inline double load_coherent(const double* address) { return *address; }

inline int cluster_rank() { return standin::position().cluster_rank; }
inline void arrive_cluster(Site site = Site::here()) { standin::arrive_at_cluster_barrier(site); }
inline void wait_cluster(Site site = Site::here()) { standin::wait_at_cluster_barrier(site); }

template <class Value>
Value* in_cluster_block(Value* address, int rank, Site site = Site::here()) {
  return static_cast<Value*>(standin::map_to_cluster_block(address, rank, site));
}

}  // namespace tilefly::kernels
