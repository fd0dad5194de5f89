// A single line of any length, in two trips through memory. Seen as a matrix, its columns are transformed in
// bundles (a line in each SIMD lane), twiddled, and stored as bundles of rows; the rows' transforms are the
// columns of the output. Threads share the bundles of each step.
#include "base/roots.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Two complex products and a transposition, for each vector.
constexpr double twiddle_transpose_cycles = 6;

/// A bundle of columns of a single line that is seen as a matrix.
class Columns {
 public:
  Columns(Width bundle, const Lines& line, std::int64_t height, std::int64_t width, std::int64_t first)
      : single_(Width::single(bundle.kernels())),
        line_(line),
        height_(height),
        width_(width),
        first_(first),
        count_(static_cast<int>(std::min<std::int64_t>(bundle.lanes(), width - first))) {}

  /// Whether the line's origin makes them wrap round its end, so that they need a copy.
  [[nodiscard]] bool wraps() const { return line_.origin != 0 && start(0) % width_ + count_ > width_; }

  [[nodiscard]] Lines in_line() const { return at(0, count_); }

  [[nodiscard]] Lines in_copy(std::byte* copy) const {
    return as_columns(single_.buffer(copy), count_, count_);
  }

  void copy_to(std::byte* copy) const {
    for (int column = 0; column < count_; ++column) single_.copy(at(column, 1), at(copy, column), height_, 1);
  }

  void copy_from(std::byte* copy) const {
    for (int column = 0; column < count_; ++column) single_.copy(at(copy, column), at(column, 1), height_, 1);
  }

 private:
  [[nodiscard]] std::int64_t start(int column) const {
    return (first_ + column + line_.origin) % (height_ * width_);
  }

  [[nodiscard]] Lines at(int column, int count) const {
    Lines lines = as_columns(from_index(line_, start(column) % width_), width_, count);
    lines.origin = start(column) / width_;
    lines.ahead = count * lines.lane_step;
    return lines;
  }

  [[nodiscard]] Lines at(std::byte* copy, int column) const {
    return in_copy(copy + column * single_.step());
  }

  Width single_;
  Lines line_;
  std::int64_t height_;
  std::int64_t width_;
  std::int64_t first_;
  int count_;
};

class FourStep final : public Transform {
 public:
  FourStep(const Kernels& kernels, std::int64_t rows, std::int64_t columns)
      : bundle_(Width::bundle(kernels)),
        rows_(rows),
        columns_(columns),
        row_bundles_(divide_up(rows, bundle_.lanes())),
        column_bundles_(divide_up(columns, bundle_.lanes())),
        pitch_(bundle_.buffer_bytes(column_bundles_ * bundle_.lanes())),
        buffer_bytes_(bundle_.buffer_bytes(std::max(rows, columns))),
        down_(choose_complex(bundle_, rows)),
        across_(choose_complex(bundle_, columns)),
        worker_bytes_(buffer_bytes_ + std::max(down_->scratch_bytes(1), across_->scratch_bytes(1))),
        lane_twiddles_(kernels),
        bundle_twiddles_(kernels) {}

  [[nodiscard]] double cycles() const override {
    const double column =
        call_cycles + down_->cycles() + twiddle_transpose_cycles * static_cast<double>(rows_);
    const double row = call_cycles + across_->cycles();
    const std::int64_t bytes = row_bundles_ * pitch_;
    // A last bundle that is not full is moved lane by lane.
    const std::int64_t ragged =
        (columns_ % bundle_.lanes() != 0 ? rows_ : 0) + (rows_ % bundle_.lanes() != 0 ? columns_ : 0);
    return static_cast<double>(column_bundles_) * column + static_cast<double>(row_bundles_) * row +
           static_cast<double>(ragged * bundle_.lanes()) * light_pass_cycles +
           cache_cycles(2 * bytes, 3 * bytes);
  }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return row_bundles_ * pitch_ + threads * worker_bytes_;
  }

  [[nodiscard]] std::string describe() const override {
    return format("four-step({}, {})", down_->describe(), across_->describe());
  }

  /// A twiddle is a product of two, for the bundle and for the lane, which divides the tables by the lanes.
  std::size_t make_tables() override {
    const UnitRoots roots(rows_ * columns_);
    for (std::int64_t row = 0; row < rows_; ++row) {
      lane_twiddles_.append_packed([&](int line) { return roots(row * line); });
    }
    bundle_twiddles_.reserve(column_bundles_ * rows_);
    for (std::int64_t column = 0; column < columns_; column += bundle_.lanes()) {
      for (std::int64_t row = 0; row < rows_; ++row) bundle_twiddles_.append(roots(row * column));
    }
    return down_->make_tables() + across_->make_tables() + lane_twiddles_.bytes() + bundle_twiddles_.bytes();
  }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    std::byte* const middle = resources.take(row_bundles_ * pitch_);
    share(column_bundles_, resources, [&](std::int64_t index, std::byte* buffer, Resources rest) {
      const Columns source(bundle_, in, rows_, columns_, index * bundle_.lanes());
      if (source.wraps()) source.copy_to(buffer);
      down_->run(source.wraps() ? source.in_copy(buffer) : source.in_line(), bundle_.buffer(buffer), rest);
      bundle_.kernels().twiddle_transpose(
          {.in = buffer,
           .out = middle + index * bundle_.lanes() * bundle_.step(),
           .out_pitch = pitch_,
           .rows = rows_,
           .lane_twiddles = lane_twiddles_.data(),
           .bundle_twiddles = bundle_twiddles_.data() + index * rows_ * bundle_.step() / bundle_.lanes()});
    });
    share(row_bundles_, resources, [&](std::int64_t index, std::byte* buffer, Resources rest) {
      const Columns sink(bundle_, out, columns_, rows_, index * bundle_.lanes());
      across_->run(bundle_.buffer(middle + index * pitch_),
                   sink.wraps() ? sink.in_copy(buffer) : sink.in_line(), rest);
      if (sink.wraps()) sink.copy_from(buffer);
    });
  }

 private:
  /// Calls `body(index, buffer, resources)` for each bundle.
  template <class Body>
  void share(std::int64_t bundles, Resources resources, const Body& body) const {
    parallel_for(resources.threads, bundles, [&](std::int64_t begin, std::int64_t end, int worker) {
      Resources own{.scratch = resources.scratch + worker * worker_bytes_, .threads = 1};
      std::byte* const buffer = own.take(buffer_bytes_);
      for (std::int64_t index = begin; index < end; ++index) body(index, buffer, own);
    });
  }

  Width bundle_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t row_bundles_;
  std::int64_t column_bundles_;
  std::int64_t pitch_;
  std::int64_t buffer_bytes_;
  TransformPointer down_;
  TransformPointer across_;
  std::int64_t worker_bytes_;
  Table lane_twiddles_;
  Table bundle_twiddles_;
};

}  // namespace

TransformPointer make_four_step(const Kernels& kernels, std::int64_t rows, std::int64_t columns) {
  return std::make_unique<FourStep>(kernels, rows, columns);
}

}  // namespace tilefly::cpu_fft
