// Cosine, sine and Hartley transforms and the half-complex kinds. real_kinds.hpp gives each as a complex
// transform between two maps. Here the symmetries of the maps halve that transform, and each output of a map
// becomes a weighted sum of two reals.
#include <array>
#include <complex>
#include <utility>

#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"
#include "solvers/fft/real_kinds.hpp"

namespace tilefly::cpu_fft {
namespace {

/// An index into the reals of a line, or of a spectrum, where value k has the indices 2 k and 2 k + 1.
struct WeightedReal {
  std::int64_t index = 0;
  long double weight = 0;
};

using Sum = std::array<WeightedReal, 2>;

/// The real (0) or imaginary (1) part of a term whose source is real.
WeightedReal part_of(const Term& term, std::int64_t part) {
  if (term.source == nowhere) return {};
  return {.index = term.source, .weight = part == 0 ? term.weight.real() : term.weight.imag()};
}

Sum only(WeightedReal real) { return {real, {.index = real.index}}; }

/// The real part of a term whose source is complex.
Sum real_part_of(const Term& term) {
  return {{{.index = 2 * term.source, .weight = term.weight.real()},
           {.index = 2 * term.source + 1, .weight = -term.weight.imag()}}};
}

/// The Fourier transform in the middle.
struct Middle {
  FftKind kind;
  std::int64_t length;

  [[nodiscard]] std::int64_t reals(bool complex) const {
    if (kind == FftKind::complex) return 2 * length;
    return complex ? 2 * (length / 2 + 1) : length;
  }
  [[nodiscard]] int in_parts() const { return kind == FftKind::real_to_complex ? 1 : 2; }
  [[nodiscard]] int out_parts() const { return kind == FftKind::complex_to_real ? 1 : 2; }
  [[nodiscard]] std::int64_t in_reals() const { return reals(in_parts() == 2); }
  [[nodiscard]] std::int64_t out_reals() const { return reals(out_parts() == 2); }
};

/// Real to complex where the load has real weights, and complex to real where the store has.
Middle middle_of(RealKind kind, std::int64_t length) {
  switch (kind) {
    case RealKind::dct3:
    case RealKind::dst3:
    case RealKind::from_halfcomplex: return {.kind = FftKind::complex_to_real, .length = length};
    case RealKind::dct4:
    case RealKind::dst4: return {.kind = FftKind::complex, .length = length % 2 == 0 ? length / 2 : length};
    default: return {.kind = FftKind::real_to_complex, .length = complex_length(kind, length)};
  }
}

/// A kind's maps, for its middle transform.
struct Maps {
  RealKindMaps whole;
  RealKind kind;
  std::int64_t n;
  Middle middle;

  /// A real of the middle transform's input.
  [[nodiscard]] Sum before(std::int64_t at) const {
    if (middle.kind == FftKind::real_to_complex) return only(part_of(whole.load(at), 0));
    const std::int64_t j = at / 2;
    const Term term = whole.load(j);
    if (middle.kind == FftKind::complex_to_real) {
      // The real part of a transform is the transform of its input's Hermitian part.
      const Term mirror = whole.load((n - j) % n);
      return {part_of({term.source, term.weight / 2.0L}, at % 2),
              part_of({mirror.source, std::conj(mirror.weight) / 2.0L}, at % 2)};
    }
    if (middle.length == n) return only(part_of(term, at % 2));
    // The even results are the transform of the sum of the input's halves.
    return {part_of(term, at % 2), part_of(whole.load(j + n / 2), at % 2)};
  }

  /// An output, from the reals of the middle transform's.
  [[nodiscard]] Sum after(std::int64_t k) const {
    if (middle.kind == FftKind::complex && middle.length < n) {
      // Of type IV, an odd output is the imaginary part of what gives the even output at its mirror index.
      const Term even = whole.store(k % 2 == 0 ? k : n - 1 - k);
      const Exact rotation = k % 2 == 0 ? 1 : Exact(0, kind == RealKind::dct4 ? 1 : -1);
      return real_part_of({even.source / 2, even.weight * rotation});
    }
    const Term term = whole.store(k);
    if (middle.kind == FftKind::complex_to_real) return only(part_of(term, 0));
    const bool is_mirrored = middle.kind == FftKind::real_to_complex && 2 * term.source > middle.length;
    return real_part_of(is_mirrored ? Term{middle.length - term.source, std::conj(term.weight)} : term);
  }
};

/// One map, as the kernel reads it.
class Mix {
 public:
  explicit Mix(Width width) : width_(width), weights_(width.kernels()) {}

  std::size_t fill(std::int64_t count, const Maps& maps, Sum (Maps::*sum_at)(std::int64_t) const) {
    sources_.reserve(count);
    weights_.reserve(count);
    for (std::int64_t index = 0; index < count; ++index) {
      const auto [first, second] = (maps.*sum_at)(index);
      sources_.push_back({.first = first.index, .second = second.index});
      weights_.append({first.weight, second.weight});
    }
    return sources_.size() * sizeof(Sources) + weights_.bytes();
  }

  void run(const std::byte* in, std::byte* out, int threads) const {
    Width::share(std::ssize(sources_), threads, [&](std::int64_t begin, std::int64_t end) {
      width_.steps().mix(in, out, sources_.data(), weights_.data(), begin, end);
    });
  }

 private:
  Width width_;
  std::vector<Sources> sources_;
  Table weights_;
};

class RealToReal final : public Transform {
 public:
  RealToReal(Width width, std::int64_t length, RealKind kind, bool orthogonalize)
      : width_(width),
        length_(length),
        kind_(kind),
        orthogonalize_(orthogonalize),
        middle_(middle_of(kind, length)),
        line_bytes_(width.buffer_bytes(length, 1)),
        work_bytes_(width.buffer_bytes(std::max(middle_.in_reals(), middle_.out_reals()), 1)),
        child_(make_fourier(width, middle_.length, middle_.kind)),
        before_(width),
        after_(width) {}

  [[nodiscard]] double cycles() const override {
    return child_->cycles() + width_.indexed_cycles(middle_.in_reals()) + width_.indexed_cycles(length_);
  }

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const override {
    return line_bytes_ + work_bytes_ + child_->scratch_bytes(threads);
  }

  [[nodiscard]] std::string describe() const override { return format("mapped({})", child_->describe()); }

  std::size_t make_tables() override {
    const Maps maps{real_kind_maps(kind_, length_, orthogonalize_), kind_, length_, middle_};
    return child_->make_tables() + before_.fill(middle_.in_reals(), maps, &Maps::before) +
           after_.fill(length_, maps, &Maps::after);
  }

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines line = width_.buffer(resources.take(line_bytes_), 1);
    std::byte* const work = resources.take(work_bytes_);
    before_.run(width_.gapless(in, line, length_, resources.threads).data, work, resources.threads);
    child_->run(width_.buffer(work, middle_.in_parts()), width_.buffer(work, middle_.out_parts()), resources);
    const bool direct_out = width_.is_plain(out);
    after_.run(work, direct_out ? out.data : line.data, resources.threads);
    if (!direct_out) width_.copy(line, out, length_, resources.threads);
  }

 private:
  Width width_;
  std::int64_t length_;
  RealKind kind_;
  bool orthogonalize_;
  Middle middle_;
  std::int64_t line_bytes_;
  std::int64_t work_bytes_;
  TransformPointer child_;
  Mix before_;
  Mix after_;
};

}  // namespace

TransformPointer make_real_to_real(Width width, std::int64_t length, RealKind kind, bool orthogonalize) {
  return std::make_unique<RealToReal>(width, length, kind, orthogonalize);
}

}  // namespace tilefly::cpu_fft
