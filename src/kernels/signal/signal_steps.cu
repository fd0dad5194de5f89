// The steps of convolutions and short-time transforms on the GPU. A thread finds its row once, and loads all
// its values before it stores any.
#include "kernels/common/primitives.cuh"
#include "kernels/outliers/screen.cuh"
#include "kernels/signal/rows.cuh"

namespace tilefly::kernels::signal {

/// A thread's values lie a warp apart. In a row that is shorter than a warp, it has only its first.
struct ThreadWalk {
  Int64 first;

  template <class Visit>
  TILEFLY_INLINE void visit_own(Int64 begin, Int64 end, Visit visit) const {
    // Distances from `first` that matter fit in an int, which halves the comparisons.
    const auto low = static_cast<int>(least(most(begin - first, Int64{0}), gpu_piece));
    const auto high = static_cast<int>(least(most(end - first, Int64{0}), gpu_piece));
    TILEFLY_UNROLL
    for (int own = 0; own < values_per_thread; ++own) {
      if (own * warp_lanes >= low && own * warp_lanes < high) visit(own, first + own * warp_lanes);
    }
  }

  template <class Load, class Terms, class Store>
  TILEFLY_INLINE void sums(Int64 begin, Int64 end, Load load, Terms terms, Store store) const {
    if (most(begin, first) >= end) return;
    decltype(load(first)) values[values_per_thread] = {};
    visit_own(begin, end, [&](int own, Int64 index) { values[own] = load(index); });
    terms([&](Int64 until, auto term) {
      decltype(load(first)) added[values_per_thread] = {};
      visit_own(begin, least(end, until), [&](int own, Int64 index) { added[own] = term(index); });
      TILEFLY_UNROLL
      for (int own = 0; own < values_per_thread; ++own) values[own] = values[own] + added[own];
    });
    visit_own(begin, end, [&](int own, Int64 index) { store(index, values[own]); });
  }

  template <class Load, class Store>
  TILEFLY_INLINE void each(Int64 begin, Int64 end, Load load, Store store) const {
    sums(begin, end, load, [](auto /*add*/) {}, store);
  }

  template <class Real, class Load, class Store>
  TILEFLY_DEVICE_INLINE void screened(const outliers::Screen& screen, Int64 begin, Int64 end, Load load,
                                      Store store) const {
    if (most(begin, first) >= end) return;
    using Value = decltype(load(first));
    Value values[values_per_thread] = {};
    visit_own(begin, end, [&](int own, Int64 index) { values[own] = load(index); });
    if (screen.flags != nullptr) {
      const auto itself = [](Value& value) -> Value& { return value; };
      outliers::screen_samples<Real, values_per_thread, outliers::Screening::magnitudes>(screen, values,
                                                                                         itself);
    }
    visit_own(begin, end, [&](int own, Int64 index) { store(index, values[own]); });
  }

  template <class Real>
  TILEFLY_DEVICE_INLINE static Real root(Real value) {
    return square_root(value);
  }
};

template <class Real, class Value>
TILEFLY_INLINE void sum_taps(const FilterArguments& arguments, Int64 row, ThreadWalk walk) {
  const Operands<Value> at = operands_of_sums<Value>(arguments, row);
  const Int64 length = arguments.rows.length;
  const auto terms = [&](auto add) {
    for_each_tap(arguments, at.filter, [&](Value tap, Int64 distance) {
      add(length, [=](Int64 index) { return at.segment[index - distance].value * tap; });
    });
  };
  walk.sums(
      0, length, [](Int64 /*index*/) { return Value{}; }, terms,
      [=](Int64 index, Value sum) { at.out[index].value = sum; });
}

template <class Work>
TILEFLY_DEVICE_INLINE void for_own_piece(Rows rows, Work work) {
  const Int64 thread = Int64{block_index()} * threads + thread_index();
  const int lanes = 1 << rows.lane_bits;
  Int64 row = thread >> rows.lane_bits;
  const Int64 piece = rows.pieces == 1 ? 0 : take_index(row, rows.pieces);
  if (row < rows.count) work(row, ThreadWalk{piece * gpu_piece + (thread & (lanes - 1))});
}

/// With fewer on a multiprocessor, too few loads would be under way to fill the bus.
template <class Real>
constexpr int least_blocks = sizeof(Real) == sizeof(float) ? 4 : 2;

#define TILEFLY_STEP(name, Real, Arguments, ...)                                                           \
  TILEFLY_KERNEL(name, Arguments, threads, least_blocks<Real>) {                                           \
    for_own_piece(arguments.rows, [&](Int64 row, ThreadWalk walk) { __VA_ARGS__(arguments, row, walk); }); \
  }
TILEFLY_SIGNAL_STEPS(TILEFLY_STEP)

}  // namespace tilefly::kernels::signal
