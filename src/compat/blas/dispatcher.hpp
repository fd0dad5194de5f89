// Places and runs the products that one call of the program's is cut into.
#pragma once

#include "compat/blas/calls.hpp"
#include "compat/blas/next_blas.hpp"
#include "compat/blas/work.hpp"
#include "compat/placement.hpp"

namespace tilefly::blas {

using compat::Executor;
using compat::Placement;

class Dispatcher {
 public:
  /// `placement` is the whole call's, and not Executor::passed_on.
  Dispatcher(const char* routine, const NextBlas& next, Placement placement);

  /// The whole call's placement or, once the GPU has failed, the one for the rest of it.
  [[nodiscard]] Placement placement() const { return placement_; }
  /// Where the parts go that no GPU takes.
  [[nodiscard]] Executor fallback() const { return fallback_; }
  [[nodiscard]] const NextBlas& next() const { return *next_; }

  /// What to tally: the GPU only if it computed a part and never failed.
  [[nodiscard]] Placement outcome() const { return outcome_; }

  /// Under the automatic back end, a part of a call that goes to the GPU must be worth the trip on its own.
  Placement place(const HostWork& part);

  /// Where `placed` says, unless the GPU has failed since or fails now. No size is 0.
  template <class Value>
  void multiply(const Product<Value>& product, Placement placed);

  template <class Value>
  void multiply(const Product<Value>& product) {
    multiply(product, place(work_of(product)));
  }

 private:
  const char* routine_;
  const NextBlas* next_;
  Placement placement_;
  Executor fallback_;
  Placement outcome_;
};

}  // namespace tilefly::blas
