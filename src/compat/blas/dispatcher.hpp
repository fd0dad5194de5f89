// Places and runs the products that one call of the program's is cut into.
#pragma once

#include "compat/blas/calls.hpp"
#include "compat/blas/next_blas.hpp"
#include "compat/blas/work.hpp"
#include "compat/route.hpp"

namespace tilefly::blas {

using compat::Executor;
using compat::Verdict;

class Dispatcher {
 public:
  /// `verdict` is the whole call's, and not Route::passed_on.
  Dispatcher(const char* routine, const NextBlas& next, Verdict verdict);

  /// The whole call's verdict or, once the GPU has failed, the one for the rest of it.
  [[nodiscard]] Verdict verdict() const { return verdict_; }
  /// Where the parts go that no GPU takes.
  [[nodiscard]] Executor stay() const { return stay_; }
  [[nodiscard]] const NextBlas& next() const { return *next_; }

  /// What to tally: the GPU only if it computed a part and never failed.
  [[nodiscard]] Verdict outcome() const { return outcome_; }

  /// Under the automatic back end, a part of a call that goes to the GPU must be worth the trip on its own.
  Verdict place(const HostWork& part);

  /// Where `placed` says, unless the GPU has failed since or fails now. No size is 0.
  template <class Value>
  void multiply(const Product<Value>& product, Verdict placed);

  template <class Value>
  void multiply(const Product<Value>& product) {
    multiply(product, place(work_of(product)));
  }

 private:
  const char* routine_;
  const NextBlas* next_;
  Verdict verdict_;
  Executor stay_;
  Verdict outcome_;
};

}  // namespace tilefly::blas
