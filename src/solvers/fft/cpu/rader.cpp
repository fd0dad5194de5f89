// Rader's algorithm. For a prime length p with generator g, the outputs at g^q are x[0] plus a cyclic
// correlation of the inputs at g^q with the roots of unity, which two transforms of length p - 1 compute.
#include <cmath>

#include "base/factors.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/table_transform.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

class Rader final : public Transform {
 public:
  Rader(Width width, std::int64_t length)
      : width_(width),
        length_(length),
        child_(choose_complex(width, length - 1)),
        spectrum_(width.kernels()) {}

  [[nodiscard]] double cycles() const override {
    return 2 * child_->cycles() + 2 * width_.indexed_cycles(length_) + width_.vector_cycles(length_);
  }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return 2 * buffer_bytes() + child_->scratch_bytes(threads);
  }

  [[nodiscard]] std::string describe() const override { return format("rader({})", child_->describe()); }

  std::size_t make_tables() override {
    const std::int64_t cycle = length_ - 1;
    // After the cycle come two copies of x[0], of which the second becomes the output at 0.
    input_order_ = generator_powers(length_);
    input_order_.resize(length_ + 1);
    output_order_.assign(length_, length_);
    for (std::int64_t exponent = 0; exponent < cycle; ++exponent)
      output_order_[input_order_[exponent]] = exponent;
    std::vector<std::complex<double>> spectrum = rader_filter(length_);
    transform_table(spectrum);
    // These are Gauss sums, whose known sizes take out half of the transform's error.
    const long double size = std::sqrt(static_cast<long double>(length_)) / cycle;
    spectrum_.reserve(cycle);
    spectrum_.append(-1.0L / cycle);
    for (std::int64_t index = 1; index < cycle; ++index) {
      const Exact sum = spectrum[index];
      spectrum_.append(sum * (size / std::sqrt(std::norm(sum))));
    }
    return child_->make_tables() + spectrum_.bytes() + 2 * length_ * sizeof(std::int64_t);
  }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines line = width_.buffer(resources.take(buffer_bytes()));
    const Lines work = width_.buffer(resources.take(buffer_bytes()));
    const bool direct_in = width_.is_plain(in);
    const bool direct_out = width_.is_plain(out);
    if (!direct_in) width_.copy(in, line, length_, resources.threads);
    permute(direct_in ? in : line, work, input_order_, resources.threads);
    child_->run(work, work, resources);
    width_.steps().add(work.data, from_index(work, length_).data);
    width_.multiply(work, work, spectrum_.data(), length_ - 1, resources.threads);
    width_.steps().add(from_index(work, length_ - 1).data, work.data);
    child_->run(work, work, resources);
    permute(work, direct_out ? out : line, output_order_, resources.threads);
    if (!direct_out) width_.copy(line, out, length_, resources.threads);
  }

 private:
  [[nodiscard]] std::int64_t buffer_bytes() const { return width_.buffer_bytes(length_ + 1); }

  void permute(const Lines& in, const Lines& out, const std::vector<std::int64_t>& order, int threads) const {
    Width::share(std::ssize(order), threads, [&](std::int64_t begin, std::int64_t end) {
      width_.steps().permute(in.data, out.data, order.data(), begin, end);
    });
  }

  Width width_;
  std::int64_t length_;
  TransformPointer child_;
  std::vector<std::int64_t> input_order_;
  std::vector<std::int64_t> output_order_;
  Table spectrum_;
};

}  // namespace

TransformPointer make_rader(Width width, std::int64_t length) {
  return std::make_unique<Rader>(width, length);
}

}  // namespace tilefly::cpu_fft
