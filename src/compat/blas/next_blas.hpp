// The BLAS that a caller would have reached without this library. One process may have several, of both
// widths, so each caller has its own.
#pragma once

#include <algorithm>

#include "compat/blas/integers.hpp"
#include "compat/blas/routines.hpp"
#include "compat/caller_bindings.hpp"
#include "problem/host_work.hpp"

namespace tilefly::blas {

struct NextBlas {
  /// Whether it can be given the parts that a call is cut into. A library with only CBLAS cannot.
  [[nodiscard]] bool takes_parts() const { return fortran_routine != nullptr && fortran_gemm != nullptr; }

  /// The same work, as this library would do it now.
  [[nodiscard]] HostWork on_its_threads(HostWork work) const {
    if (threads != nullptr && work.operations >= least_operations_for_gpu)
      work.cpu_threads = std::max(threads(), 1);
    return work;
  }

  bool operator==(const NextBlas&) const = default;

  void* called = nullptr;  ///< Under the name that the program called. Null if there is no other BLAS.
  void* fortran_routine = nullptr;
  void* fortran_gemm = nullptr;
  int (*threads)() = nullptr;  ///< Null if it has no way to say.
  Width width = Width::bits_32;
};

/// One exported name, and what has been found out about its callers.
class Symbol {
 public:
  constexpr Symbol(const char* name, Routine routine) : name_(name), routine_(routine) {}

  [[nodiscard]] const char* name() const { return name_; }

  /// `caller` is the call's return address, or null for any caller with 32 bits. The first call from each
  /// library searches, and the BLAS that it finds stays loaded.
  const NextBlas& next_for(const void* caller) {
    const NextBlas* const known = bindings_.find(caller);
    return known != nullptr ? *known : bind(caller);
  }

 private:
  const NextBlas& bind(const void* caller) noexcept;

  const char* name_;
  Routine routine_;
  compat::CallerBindings<NextBlas> bindings_;
};

}  // namespace tilefly::blas
