// Bluestein's algorithm. Since 2 j k = j^2 + k^2 - (k - j)^2, a transform of any length n is a convolution
// with the conjugate of the chirp exp(-pi i j^2 / n), between two products with the chirp itself.
#include <cstring>

#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/table_transform.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

class Bluestein final : public Transform {
 public:
  Bluestein(Width width, std::int64_t length, std::int64_t padded_length)
      : width_(width),
        length_(length),
        padded_length_(padded_length),
        child_(choose_complex(width, padded_length)),
        chirp_(width.kernels()),
        spectrum_(width.kernels()) {}

  [[nodiscard]] double cycles() const override {
    return 2 * child_->cycles() + 2 * width_.vector_cycles(padded_length_) + width_.vector_cycles(length_);
  }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return width_.buffer_bytes(padded_length_) + child_->scratch_bytes(threads);
  }

  [[nodiscard]] std::string describe() const override {
    return format("bluestein({}: {})", length_, child_->describe());
  }

  std::size_t make_tables() override {
    const auto chirp = make_chirp(length_);
    chirp_.reserve(length_);
    for (std::int64_t index = 0; index < length_; ++index) chirp_.append(chirp(index));
    std::vector<std::complex<double>> spectrum = bluestein_filter(length_, length_, padded_length_);
    transform_table(spectrum);
    // The spectrum is even, so the mean of two entries has less error than either.
    spectrum_.reserve(padded_length_);
    for (std::int64_t index = 0; index < padded_length_; ++index) {
      const Exact sum = Exact(spectrum[index]) + Exact(spectrum[(padded_length_ - index) % padded_length_]);
      spectrum_.append(sum / (2.0L * padded_length_));
    }
    return child_->make_tables() + chirp_.bytes() + spectrum_.bytes();
  }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const int threads = resources.threads;
    const Lines work = width_.buffer(resources.take(width_.buffer_bytes(padded_length_)));
    width_.multiply(width_.gapless(in, work, length_, threads), work, chirp_.data(), length_, threads);
    std::memset(from_index(work, length_).data, 0, (padded_length_ - length_) * work.step);
    child_->run(work, work, resources);
    width_.multiply(work, conjugated(work), spectrum_.data(), padded_length_, threads);
    child_->run(work, work, resources);
    const bool direct_out = width_.is_gapless(out);
    width_.multiply(conjugated(work), direct_out ? out : work, chirp_.data(), length_, threads);
    if (!direct_out) width_.copy(work, out, length_, threads);
  }

 private:
  Width width_;
  std::int64_t length_;
  std::int64_t padded_length_;
  TransformPointer child_;
  Table chirp_;
  Table spectrum_;
};

}  // namespace

TransformPointer make_bluestein(Width width, std::int64_t length, std::int64_t padded_length) {
  return std::make_unique<Bluestein>(width, length, padded_length);
}

}  // namespace tilefly::cpu_fft
