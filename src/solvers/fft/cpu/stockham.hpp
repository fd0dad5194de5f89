// Stockham's algorithm for one dense array that fits the cache, with lanes along the array.
//
// An axis starts with an opening stage, whose butterflies run down the columns and are stored as rows. Each
// further stage makes those rows longer by its radix. That moves the axis from the front to the back, so
// after all of them the array is in order again. Every address is worked out in planning, and a run is only
// a call for each stage: for a short line, anything more would cost as much as the arithmetic.
#pragma once

#include <span>
#include <vector>

#include "problem/fft_problem.hpp"
#include "solvers/fft/cpu/node.hpp"
#include "solvers/fft/cpu/table.hpp"

namespace tilefly::cpu_fft {

class Stockham {
 public:
  /// Whether the array is small enough, and no length has more than one factor without an unrolled butterfly.
  static bool suits(const Kernels& kernels, std::span<const std::int64_t> shape);

  /// For a row-major array of any kind but real to real. The shape is the real side's, if there is one.
  Stockham(const Kernels& kernels, std::span<const std::int64_t> shape, FftKind kind);

  // As in Node.
  [[nodiscard]] double cycles() const;
  [[nodiscard]] std::int64_t scratch_bytes() const;
  [[nodiscard]] std::string describe() const { return description_; }
  std::size_t make_tables();

  /// It reads all of `in` before it writes to `out`. The first stage gets `before`, and the last `after`.
  void run(const std::byte* in, std::byte* out, std::byte* scratch, Ends before, Ends after) const {
    std::byte* spare = scratch + buffer_bytes_;
    const Step* step = steps_.data();
    for (; step != &steps_.back(); ++step) {
      step->kernel(step->stage, in, scratch, before);
      before = {};
      in = scratch;
      std::swap(scratch, spare);
    }
    after.conjugate_in = before.conjugate_in;
    step->kernel(step->stage, in, out, after);
  }

 private:
  enum class Factors : std::uint8_t { none, twiddles, roots, untangling, tangling };

  struct Step {
    StageKernel kernel;
    Stage stage;
    int radix = 0;
    bool opens = false;
    Factors factors = Factors::none;
  };

  void add_steps(std::int64_t length, FftKind kind);
  void add_axis(std::int64_t length, std::int64_t count);
  void add_butterflies(int radix, std::int64_t width, std::int64_t count);
  void add_real_step(StageKernel kernel, Factors factors, std::int64_t rows, std::int64_t width,
                     std::int64_t in_width, std::int64_t out_width);
  [[nodiscard]] Table table_for(const Step& step) const;

  const Kernels* kernels_;
  std::vector<Step> steps_;
  std::int64_t buffer_bytes_ = 0;
  std::vector<std::int64_t> outer_shape_;  ///< All but the last axis.
  std::vector<std::int64_t> mirrors_;
  std::vector<Table> tables_;
  double cycles_ = 0;
  std::string description_;
};

}  // namespace tilefly::cpu_fft
