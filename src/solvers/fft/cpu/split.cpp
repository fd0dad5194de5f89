// A single line that fits the cache. One pass, with lanes along the line, splits it into as many shorter
// transforms as its radix. Those fill whole bundles (a line in each SIMD lane), and their outputs interleave
// into the line's own.
#include "base/roots.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// What the transposition adds to each vector of the pass.
constexpr double transposition_cycles = 2;
/// The calls and the wait between passes, which a bundle pays once for all its lines.
constexpr double line_cycles = 2 * call_cycles;

class Split final : public Transform {
 public:
  Split(const Kernels& kernels, int radix, std::int64_t columns)
      : line_(Width::single(kernels)),
        bundle_(Width::bundle(kernels)),
        radix_(radix),
        bundles_(radix / bundle_.lanes()),
        columns_(columns),
        line_bytes_(line_.buffer_bytes(radix * columns)),
        pitch_(bundle_.buffer_bytes(columns)),
        child_(choose_complex(bundle_, columns)),
        twiddles_(kernels) {}

  [[nodiscard]] double cycles() const override {
    const auto vectors = static_cast<double>(bundles_ * round_up(columns_, bundle_.lanes()));
    return line_cycles + vectors * (pass_cycles(radix_) + transposition_cycles) +
           cache_cycles(2 * line_bytes_, 3 * line_bytes_) + bundles_ * child_->cycles();
  }

  [[nodiscard]] std::int64_t scratch_bytes(int /*threads*/) const override {
    return line_bytes_ + bundles_ * pitch_ + child_->scratch_bytes(1);
  }

  [[nodiscard]] std::string describe() const override {
    return format("split({}, {})", radix_, child_->describe());
  }

  std::size_t make_tables() override {
    const UnitRoots roots(radix_ * columns_);
    twiddles_.reserve((radix_ - 1) * round_up(columns_, bundle_.lanes()));
    for (std::int64_t next = 0; next < columns_; next += bundle_.lanes()) {
      const std::int64_t column = std::min(next, columns_ - bundle_.lanes());
      for (int row = 1; row < radix_; ++row) {
        twiddles_.append_packed([&](int line) { return roots(row * (column + line)); });
      }
    }
    return child_->make_tables() + twiddles_.bytes();
  }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines line = line_.buffer(resources.take(line_bytes_));
    std::byte* const rows = resources.take(bundles_ * pitch_);
    const bool direct_in = line_.is_gapless(in);
    if (!direct_in) line_.copy(in, line, radix_ * columns_, 1);
    const Lines& source = direct_in ? in : line;
    line_.kernels().unrolled[radix_].split({.in = source.data,
                                            .out = rows,
                                            .out_pitch = pitch_,
                                            .columns = columns_,
                                            .twiddles = twiddles_.data(),
                                            .ahead = source.ahead,
                                            .conjugate = source.conjugate});
    const bool direct_out = out.origin == 0;
    Lines sink = as_columns(direct_out ? out : line, radix_, bundle_.lanes());
    for (int bundle = 0; bundle < bundles_; ++bundle, sink.data += sink.lanes * sink.lane_step) {
      child_->run(bundle_.buffer(rows + bundle * pitch_), sink, {.scratch = resources.scratch, .threads = 1});
    }
    if (!direct_out) line_.copy(line, out, radix_ * columns_, 1);
  }

 private:
  Width line_;
  Width bundle_;
  int radix_;
  int bundles_;
  std::int64_t columns_;
  std::int64_t line_bytes_;
  std::int64_t pitch_;
  TransformPointer child_;
  Table twiddles_;
};

}  // namespace

TransformPointer make_split(const Kernels& kernels, int radix, std::int64_t columns) {
  return std::make_unique<Split>(kernels, radix, columns);
}

}  // namespace tilefly::cpu_fft
