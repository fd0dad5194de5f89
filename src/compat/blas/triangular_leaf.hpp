// trmm and trsm with a small triangle, by substitution on the CPU. A full square would not do, since its
// zeros would spread an infinity, nor would an inverse, which loses accuracy.
//
// Transposing, and numbering backwards, make every case a lower triangle on the left of b's vectors.
#pragma once

#include <algorithm>

#include "compat/blas/calls.hpp"

namespace tilefly::blas {

/// The packed triangle is on the stack, where it takes under 9 KiB.
inline constexpr int largest_leaf = 32;

/// Whether each element of a result's vector depends on those before it, rather than those after it.
template <class Value>
bool runs_forward(const Triangular<Value>& call) {
  const bool acts_as_lower = (call.triangle == 'L') == (call.operation == 'N');
  return acts_as_lower == (call.side == 'L');
}

template <class Value>
class Leaf {
 public:
  explicit Leaf(const Triangular<Value>& call) : call_(call), order_(call.order()) {
    const bool transposes = (call.operation == 'N') != (call.side == 'L');
    for (int i = 0; i < order_; ++i) {
      for (int j = 0; j < (call.diagonal == 'U' ? i : i + 1); ++j) {
        const Value stored = transposes ? call.a(index(j), index(i)) : call.a(index(i), index(j));
        lower(i, j) = conjugated_if(call.operation == 'C', stored);
      }
    }
  }

  void run() {
    const std::int64_t vectors = call_.side == 'L' ? call_.n : call_.m;
    for (std::int64_t first = 0; first < vectors; first += lanes) {
      const int used = static_cast<int>(std::min<std::int64_t>(lanes, vectors - first));
      for (int i = 0; i < order_; ++i) {
        // Spare lanes repeat a vector, so that they raise no floating-point exception of their own.
        for (int lane = 0; lane < lanes; ++lane) {
          rows_[i][lane] = scaled(call_.alpha, element(i, first + std::min(lane, used - 1)));
        }
      }
      call_.family == Family::trsm ? solve() : multiply();
      for (int i = 0; i < order_; ++i) {
        for (int lane = 0; lane < used; ++lane) element(i, first + lane) = rows_[i][lane];
      }
    }
  }

 private:
  /// This many of b's vectors are worked on side by side.
  static constexpr int lanes = 8;

  void solve() {
    for (int i = 0; i < order_; ++i) {
      add_earlier_rows(i, -1);
      if (call_.diagonal == 'U') continue;
      for (Value& value : rows_[i]) value /= lower(i, i);
    }
  }

  void multiply() {
    for (int i = order_ - 1; i >= 0; --i) {
      if (call_.diagonal == 'N') {
        for (Value& value : rows_[i]) value = times(lower(i, i), value);
      }
      add_earlier_rows(i, 1);
    }
  }

  void add_earlier_rows(int i, RealOf<Value> sign) {
    Value sums[lanes];
    std::ranges::copy(rows_[i], sums);
    for (int j = 0; j < i; ++j) {
      const Value factor = sign * lower(i, j);
      for (int lane = 0; lane < lanes; ++lane) sums[lane] += times(factor, rows_[j][lane]);
    }
    std::ranges::copy(sums, rows_[i]);
  }

  [[nodiscard]] int index(int i) const { return runs_forward(call_) ? i : order_ - 1 - i; }

  [[nodiscard]] Value& element(int i, std::int64_t vector) const {
    return call_.side == 'L' ? call_.b(index(i), vector) : call_.b(vector, index(i));
  }

  Value& lower(int i, int j) { return packed_[i * (i + 1) / 2 + j]; }

  Triangular<Value> call_;
  int order_;
  Value packed_[largest_leaf * (largest_leaf + 1) / 2];
  Value rows_[largest_leaf][lanes];
};

}  // namespace tilefly::blas
