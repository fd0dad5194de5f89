// Segments or frames in a buffer, each with room to be transformed in place.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "problem/convolution_problem.hpp"
#include "problem/fft_problem.hpp"
#include "solvers/signal/step.hpp"

namespace tilefly::signal {

class ItemShape {
 public:
  /// `sizes` has the fastest axis first. If `has_spectrum`, real rows are padded to hold their half spectra.
  ItemShape(DType type, std::vector<std::int64_t> sizes, bool has_spectrum);

  [[nodiscard]] DType type() const { return type_; }
  [[nodiscard]] const std::vector<std::int64_t>& sizes() const { return sizes_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }
  [[nodiscard]] std::int64_t pitch() const { return pitch_; }
  [[nodiscard]] std::int64_t points() const { return rows_ * sizes_[0]; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] std::int64_t spectrum_values() const { return bytes_ / in_bytes(1, complex_of(type_)); }

  /// The room for some items, after which another buffer may start.
  [[nodiscard]] std::size_t buffer_bytes(std::int64_t items) const;

  /// In place and unscaled.
  [[nodiscard]] FftProblem forward(std::int64_t items) const;
  [[nodiscard]] FftProblem inverse(std::int64_t items) const;

  /// With a span for each axis that covers it, and knows nothing of the array yet.
  [[nodiscard]] CutArguments cut(std::span<const ItemLoop> loops) const;

 private:
  DType type_;
  std::vector<std::int64_t> sizes_;
  std::int64_t rows_ = 1;
  std::int64_t pitch_;
  std::int64_t bytes_;
};

/// A convolution's signal, copied without gaps. Each channel is one item.
struct DenseSignal {
  ItemShape shape;
  std::int64_t items = 1;
  CutArguments gather{};
  /// On the copy. It is never circular, since the copy repeats the signal's ends.
  ConvolutionProblem problem{};
};
DenseSignal dense_signal(ConvolutionProblem problem);

/// The step that fills items from an array of the type `from`.
RowKernel gather_step(DType from, const ItemShape& to, const Target& target);

/// The fastest loop first.
Items items_of(std::span<const ItemLoop> loops);

/// Of all the items that there are, those from `first` to `end`, in a buffer with `places` for them.
struct Batch {
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t places = end - first;
};

/// `arguments` has the rows of one item.
template <class Arguments>
Arguments for_batch(Arguments arguments, Batch batch, const void* in, void* out) {
  arguments.rows.count *= batch.places;
  arguments.items.first = batch.first;
  arguments.items.last = batch.end - 1;
  arguments.in = in;
  arguments.out = out;
  return arguments;
}

}  // namespace tilefly::signal
