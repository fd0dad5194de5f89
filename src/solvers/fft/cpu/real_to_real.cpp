// Cosine, sine and Hartley transforms and the half-complex kinds. Each is a Fourier transform between two
// maps whose every output is a weighted sum of two inputs, so a kind is no more than its two tables.
#include <numbers>
#include <utility>

#include "base/roots.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// An index into the reals of a line, or of a spectrum, where value k has the indices 2 k and 2 k + 1.
struct Term {
  std::int64_t index = 0;
  long double weight = 0;
};

using Sum = std::array<Term, 2>;

Sum only(std::int64_t index, long double weight = 1) {
  return {{{.index = index, .weight = weight}, {.index = index, .weight = 0}}};
}

/// Part 0 or 1 of (x[re] + i x[im]) * factor.
Sum part_of(std::int64_t part, std::int64_t re, std::int64_t im, Exact factor) {
  if (part == 1) factor = {factor.imag(), -factor.real()};
  return {{{.index = re, .weight = factor.real()}, {.index = im, .weight = -factor.imag()}}};
}

Sum times(Sum sum, long double factor) {
  for (Term& term : sum) term.weight *= factor;
  return sum;
}

int alternating(std::int64_t index) { return index % 2 == 0 ? 1 : -1; }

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

Middle middle_of(RealKind kind, std::int64_t length) {
  switch (kind) {
    case RealKind::dct1:
    case RealKind::dst1: return {.kind = FftKind::real_to_complex, .length = period_of(kind, length)};
    case RealKind::dct3:
    case RealKind::dst3:
    case RealKind::from_halfcomplex: return {.kind = FftKind::complex_to_real, .length = length};
    case RealKind::dct4:
    case RealKind::dst4: return {.kind = FftKind::complex, .length = length % 2 == 0 ? length / 2 : length};
    default: return {.kind = FftKind::real_to_complex, .length = length};
  }
}

/// The two maps of a kind. Types II to IV use Makhoul's order: the even indices, then the odd ones backwards.
/// The sine kinds of those types are the cosine kinds with one side reversed and the other's signs
/// alternating.
class Maps {
 public:
  Maps(RealKind kind, std::int64_t length, bool orthogonalize)
      : kind_(kind),
        n_(length),
        end_weight_(orthogonalize ? std::numbers::sqrt2_v<long double> : 1),
        roots_(8 * n_) {}

  /// A real of the middle transform's input.
  [[nodiscard]] Sum before(std::int64_t at) const {
    switch (kind_) {
      case RealKind::dct1: return only(std::min(at, 2 * (n_ - 1) - at), at % (n_ - 1) == 0 ? end_weight_ : 1);
      case RealKind::dst1:
        if (at % (n_ + 1) == 0) return only(0, 0);
        return at <= n_ ? only(at - 1) : only(2 * n_ + 1 - at, -1);
      case RealKind::dct2: return only(reordered(at));
      case RealKind::dst2: return only(reordered(at), alternating(reordered(at)));
      case RealKind::dct3: return before_dct3(at / 2, at % 2);
      case RealKind::dst3: return reversed(before_dct3(at / 2, at % 2));
      case RealKind::dct4: return before_dct4(at / 2, at % 2);
      case RealKind::dst4: return reversed(before_dct4(at / 2, at % 2));
      case RealKind::from_halfcomplex: return at % 2 == 0 ? only(at / 2) : only((n_ - at / 2) % n_, -1);
      default: return only(at);
    }
  }

  /// An output, from the reals of the middle transform's.
  [[nodiscard]] Sum after(std::int64_t k) const {
    switch (kind_) {
      case RealKind::dct1: return only(2 * k, k % (n_ - 1) == 0 ? 1 / end_weight_ : 1);
      case RealKind::dst1: return only(2 * k + 3, -1);
      case RealKind::dct2: return after_dct2(k);
      case RealKind::dst2: return after_dct2(n_ - 1 - k);
      case RealKind::dct3: return only(place_of(k));
      case RealKind::dst3: return only(place_of(k), alternating(k));
      case RealKind::dct4: return after_dct4(k);
      case RealKind::dst4: return times(after_dct4(k), alternating(k));
      case RealKind::hartley: return from_spectrum(k, {1, 1});
      case RealKind::to_halfcomplex: return 2 * k <= n_ ? only(2 * k) : only(2 * (n_ - k) + 1);
      default: return only(k);
    }
  }

 private:
  [[nodiscard]] std::int64_t reordered(std::int64_t place) const {
    return 2 * place < n_ ? 2 * place : 2 * (n_ - place) - 1;
  }

  [[nodiscard]] std::int64_t place_of(std::int64_t index) const {
    return index % 2 == 0 ? index / 2 : n_ - (index + 1) / 2;
  }

  [[nodiscard]] Sum reversed(Sum sum) const {
    for (Term& term : sum) term.index = n_ - 1 - term.index;
    return sum;
  }

  /// Re(X[k] * factor), for any k below n of a half spectrum.
  [[nodiscard]] Sum from_spectrum(std::int64_t k, Exact factor) const {
    if (2 * k > n_) return from_spectrum(n_ - k, std::conj(factor));
    return part_of(0, 2 * k, 2 * k + 1, factor);
  }

  [[nodiscard]] Sum after_dct2(std::int64_t k) const {
    return times(from_spectrum(k, roots_(2 * k)), k == 0 ? 2 / end_weight_ : 2);
  }

  [[nodiscard]] Sum before_dct3(std::int64_t k, std::int64_t part) const {
    return k == 0 ? only(0, end_weight_) : part_of(part, k, n_ - k, roots_(2 * k));
  }

  [[nodiscard]] Sum before_dct4(std::int64_t j, std::int64_t part) const {
    const Exact root = roots_(4 * j);
    if (n_ % 2 == 0) return part_of(part, 2 * j, n_ - 1 - 2 * j, root);
    return only(reordered(j), alternating(reordered(j)) * (part == 0 ? root.real() : root.imag()));
  }

  [[nodiscard]] Sum after_dct4(std::int64_t k) const {
    if (n_ % 2 == 1) return times(part_of(0, 2 * k, 2 * k + 1, roots_(2 * k + 1)), 2);
    const std::int64_t even = k % 2 == 0 ? k : n_ - 1 - k;
    return times(part_of(k % 2, even, even + 1, roots_(2 * even + 1)), 2 * alternating(k));
  }

  RealKind kind_;
  std::int64_t n_;
  long double end_weight_;
  UnitRoots roots_;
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
    const Maps maps(kind_, length_, orthogonalize_);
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
