// Transforms between real lines and half spectra. An even length is a complex transform of pairs of reals and
// a step that untangles its two halves. An odd length is a complex transform of the whole length: packing two
// lines into one would let one line's NaN, or its large values, spoil the other.
#include <cstring>

#include "base/roots.hpp"
#include "solvers/fft/cpu/table.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

/// Gapless real lines, as half as many complex values.
Lines as_pairs(Lines reals) {
  reals.parts = 2;
  reals.step *= 2;
  return reals;
}

Lines real_parts(Lines values) {
  values.parts = 1;
  values.conjugate = false;
  return values;
}

Lines scaled(Lines lines, double factor) {
  lines.scale *= factor;
  return lines;
}

/// A complex transform of `child_length` values in a buffer with room for one more.
class RealTransform : public Transform {
 public:
  RealTransform(Width line_width, std::int64_t real_length, std::int64_t child_length)
      : width(line_width),
        length(real_length),
        half(real_length / 2),
        buffer_bytes(width.buffer_bytes(child_length + 1)),
        child(choose_complex(width, child_length)) {}

  [[nodiscard]] std::int64_t scratch_bytes(int threads) const final {
    return buffer_bytes + child->scratch_bytes(threads);
  }

  [[nodiscard]] std::string describe() const final { return format("real({})", child->describe()); }

 protected:
  Width width;
  std::int64_t length;
  std::int64_t half;
  std::int64_t buffer_bytes;
  TransformPointer child;
};

class EvenTransform : public RealTransform {
 public:
  EvenTransform(Width line_width, std::int64_t real_length, bool to_complex)
      : RealTransform(line_width, real_length, real_length / 2),
        to_complex_(to_complex),
        factors_(width.kernels()) {}

  [[nodiscard]] double cycles() const final {
    // Along a single line, the shuffles cost as much as the arithmetic.
    return child->cycles() + (width.is_single() ? 2 : 1) * width.vector_cycles(half);
  }

  std::size_t make_tables() final {
    factors_ = untangling_factors(width.kernels(), length, to_complex_);
    return child->make_tables() + factors_.bytes();
  }

 protected:
  /// Indices 0 and `half`. They are taken from `work`, which the caller has prepared.
  void untangle_ends(const Lines& work, const Lines& out) const {
    width.steps().untangle(work, out, factors_.data(), half, 0, 1);
  }

  void untangle_rest(const Lines& in, const Lines& out, int threads) const {
    Width::share(half / 2, threads, [&](std::int64_t begin, std::int64_t end) {
      width.steps().untangle(in, out, factors_.data(), half, begin + 1, end + 1);
    });
  }

 private:
  bool to_complex_;
  Table factors_;
};

class EvenToComplex final : public EvenTransform {
 public:
  EvenToComplex(Width line_width, std::int64_t real_length)
      : EvenTransform(line_width, real_length, /*to_complex=*/true) {}

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines work = width.buffer(resources.take(buffer_bytes));
    const Lines reals = width.buffer(work.data, 1);
    child->run(as_pairs(width.gapless(in, reals, length, resources.threads)), work, resources);
    std::memcpy(from_index(work, half).data, work.data, work.step);
    const bool direct_out = width.is_gapless(out);
    const Lines sink = scaled(direct_out ? out : work, 0.5);
    untangle_ends(work, sink);
    untangle_rest(work, sink, resources.threads);
    if (!direct_out) width.copy(work, out, half + 1, resources.threads);
  }
};

class EvenFromComplex final : public EvenTransform {
 public:
  EvenFromComplex(Width line_width, std::int64_t real_length)
      : EvenTransform(line_width, real_length, /*to_complex=*/false) {}

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines work = width.buffer(resources.take(buffer_bytes));
    const Lines source = width.gapless(in, work, half + 1, resources.threads);
    for (const std::int64_t end : {std::int64_t{0}, half}) {
      std::byte* const value = from_index(work, end).data;
      std::memmove(value, from_index(source, end).data, width.step(1));
      std::memset(value + width.step(1), 0, width.step(1));
    }
    untangle_ends(work, work);
    untangle_rest(source, work, resources.threads);
    const bool direct_out = width.is_gapless(out);
    child->run(work, direct_out ? as_pairs(out) : work, resources);
    if (!direct_out) width.copy(width.buffer(work.data, 1), out, length, resources.threads);
  }
};

class OddTransform : public RealTransform {
 public:
  OddTransform(Width line_width, std::int64_t real_length)
      : RealTransform(line_width, real_length, real_length) {}

  [[nodiscard]] double cycles() const final { return child->cycles() + width.indexed_cycles(length); }
  std::size_t make_tables() final { return child->make_tables(); }

 protected:
  Lines take_zeros(Resources& resources) const {
    const Lines work = width.buffer(resources.take(buffer_bytes));
    std::memset(work.data, 0, length * work.step);
    return work;
  }
};

class OddToComplex final : public OddTransform {
 public:
  using OddTransform::OddTransform;

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines work = take_zeros(resources);
    width.copy(in, real_parts(work), length, resources.threads);
    child->run(work, work, resources);
    // The sum of the line is real, but a convolution leaves rounding errors beside it.
    std::memset(work.data + width.step(1), 0, width.step(1));
    width.copy(work, out, half + 1, resources.threads);
  }
};

/// A value and its conjugate at the mirrored index add up to twice the real part of the first one's term.
class OddFromComplex final : public OddTransform {
 public:
  using OddTransform::OddTransform;

  void run(const Lines& in, const Lines& out, Resources resources) const override {
    const Lines work = take_zeros(resources);
    width.copy(real_parts(in), real_parts(work), 1, 1);
    width.copy(from_index(in, 1), scaled(from_index(work, 1), 2), half, resources.threads);
    child->run(work, work, resources);
    width.copy(real_parts(work), out, length, resources.threads);
  }
};

TransformPointer make_real(Width width, std::int64_t length, FftKind kind) {
  if (kind == FftKind::real_to_complex) {
    if (length % 2 == 0) return std::make_unique<EvenToComplex>(width, length);
    return std::make_unique<OddToComplex>(width, length);
  }
  if (length % 2 == 0) return std::make_unique<EvenFromComplex>(width, length);
  return std::make_unique<OddFromComplex>(width, length);
}

}  // namespace

Table untangling_factors(const Kernels& kernels, std::int64_t length, bool to_complex) {
  const UnitRoots roots(length);
  const Exact rotation(0, to_complex ? -1 : 1);
  Table factors(kernels);
  factors.reserve(length / 4 + 1);
  for (std::int64_t index = 0; index <= length / 4; ++index) factors.append(rotation * roots(index));
  return factors;
}

TransformPointer make_fourier(Width width, std::int64_t length, FftKind kind) {
  if (kind == FftKind::complex) return choose_complex(width, length);
  TransformPointer general = make_real(width, length, kind);
  TransformPointer dense = width.is_single() ? make_dense_line(width.kernels(), length, kind) : nullptr;
  return dense && dense->cycles() <= general->cycles() ? std::move(dense) : std::move(general);
}

}  // namespace tilefly::cpu_fft
