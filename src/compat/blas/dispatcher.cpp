#include "compat/blas/dispatcher.hpp"

#include "base/log.hpp"
#include "base/settings.hpp"
#include "compat/blas/pass_on.hpp"

namespace tilefly::blas {
namespace {

/// Programs that were written for a BLAS expect its arithmetic. 0 leaves the choice to the variable.
std::int32_t accuracy() {
  static const std::int32_t chosen =
      environment_variable("TILEFLY_ACCURACY").empty() ? TILEFLY_ACCURACY_IEEE : 0;
  return chosen;
}

/// op(matrix), which is rows x columns.
template <class Value>
tilefly_array view_of(Matrix<const Value> matrix, char operation, int rows, int columns) {
  tilefly_array view = tilefly_matrix(matrix.data, static_cast<std::int32_t>(dtype_of<Value>), rows, columns);
  view.memory = TILEFLY_MEMORY_HOST;
  view.stride[0] = operation == 'N' ? 1 : matrix.leading;
  view.stride[1] = operation == 'N' ? matrix.leading : 1;
  if (operation == 'C') view.flags = TILEFLY_CONJUGATE;
  return view;
}

template <class Value>
tilefly_status call_tilefly(const Product<Value>& product, tilefly_options options) {
  options.accuracy = accuracy();
  const tilefly_array alpha = view_of<Value>({.data = &product.alpha}, 'N', 1, 1);
  const tilefly_array a = view_of(product.a, product.a_operation, product.m, product.k);
  const tilefly_array b = view_of(product.b, product.b_operation, product.k, product.n);
  const tilefly_array beta = view_of<Value>({.data = &product.beta}, 'N', 1, 1);
  const tilefly_array c = view_of(product.c.as_input(), 'N', product.m, product.n);
  return tilefly_gemm(&alpha, &a, &b, &beta, &c, &options);
}

}  // namespace

Dispatcher::Dispatcher(const char* routine, const NextBlas& next, Placement placement)
    : routine_(routine),
      next_(&next),
      placement_(placement),
      fallback_(next.takes_parts() && !compat::is_forced() ? Executor::passed_on : Executor::cpu),
      outcome_(placement.executor == Executor::gpu
                   ? Placement{.executor = fallback_, .reason = PlacementReason::small}
                   : placement) {}

Placement Dispatcher::place(const HostWork& part) {
  if (placement_.executor != Executor::gpu) return placement_;
  const Placement placed = compat::place_part(next_->on_its_threads(part), fallback_);
  if (placed.executor != Executor::gpu && outcome_.executor != Executor::gpu) outcome_ = placed;
  return placed;
}

template <class Value>
void Dispatcher::multiply(const Product<Value>& product, Placement placed) {
  if (placement_.executor != Executor::gpu) placed = placement_;
  bool was_refused = false;
  const auto compute = [&](const tilefly_options& options) {
    const tilefly_status status = call_tilefly(product, options);
    // Programs get away with matrices that overlap or are misaligned, which is no reason to end them here.
    was_refused = status == TILEFLY_INVALID && fallback_ == Executor::passed_on;
    return compat::attempt_of(was_refused ? TILEFLY_OK : status);
  };
  Placement done = compat::carry_out(routine_, placed, fallback_, compute, [&] { pass_on(*next_, product); });
  if (was_refused) {
    log_line("{}: passing it on after {}", routine_, tilefly_last_error());
    pass_on(*next_, product);
    done = {.executor = Executor::passed_on, .reason = PlacementReason::arguments_refused};
  }
  if (placed.executor != Executor::gpu) return;
  outcome_ = done;
  if (done.executor != Executor::gpu) placement_ = done;
}

template void Dispatcher::multiply(const Product<float>&, Placement);
template void Dispatcher::multiply(const Product<double>&, Placement);
template void Dispatcher::multiply(const Product<ComplexFloat>&, Placement);
template void Dispatcher::multiply(const Product<ComplexDouble>&, Placement);

}  // namespace tilefly::blas
