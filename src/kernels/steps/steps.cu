// Steps that turn one transform into another. Each thread makes one value at a time.
#include "kernels/common/primitives.cuh"
#include "kernels/steps/arguments.cuh"

namespace tilefly::kernels::steps {

template <class Work>
TILEFLY_DEVICE_INLINE void for_each_index(Int64 count, Work work) {
  const Int64 step = Int64{block_count()} * threads;
  for (Int64 index = Int64{block_index()} * threads + thread_index(); index < count; index += step)
    work(index);
}

template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> read(const Real* address, Int64 /*source*/, const GatherArguments&) {
  return {*address, 0};
}

template <class Real>
TILEFLY_DEVICE_INLINE Complex<Real> read(const Complex<Real>* address, Int64 source,
                                         const GatherArguments& arguments) {
  if (source == arguments.real_sources[0] || source == arguments.real_sources[1]) return {address->re, 0};
  return arguments.conjugate ? conjugate(*address) : *address;
}

template <class Real>
TILEFLY_DEVICE_INLINE void write(Real* address, Complex<Real> value) {
  *address = value.re;
}

template <class Real>
TILEFLY_DEVICE_INLINE void write(Complex<Real>* address, Complex<Real> value) {
  *address = value;
}

template <class Real, class Input, class Output>
TILEFLY_DEVICE_INLINE void gather(const GatherArguments& arguments) {
  const LineLoop along = arguments.along;
  for_each_index(arguments.lines * along.length, [&](Int64 element) {
    const Int64 fast_length = arguments.across_lines ? arguments.lines : along.length;
    const Int64 slow = element / fast_length;
    const Int64 fast = element - slow * fast_length;
    const Int64 index = arguments.across_lines ? slow : fast;
    Int64 line = arguments.across_lines ? fast : slow;

    const auto* in = static_cast<const Input*>(arguments.in);
    auto* out = static_cast<Output*>(arguments.out);
    TILEFLY_KEEP_LOOP
    for (int position = 0; position < arguments.loop_count; ++position) {
      const LineLoop loop = arguments.loops[position];
      const Int64 rest = position + 1 == arguments.loop_count ? 0 : line / loop.length;
      in += (line - rest * loop.length) * loop.in_stride;
      out += (line - rest * loop.length) * loop.out_stride;
      line = rest;
    }

    const Term<Real> term = static_cast<const Term<Real>*>(arguments.terms)[index];
    Complex<Real> value{0, 0};
    if (term.source != nowhere) {
      value = read(in + term.source * along.in_stride, term.source, arguments) * term.weight;
    }
    write(out + index * along.out_stride, value);
  });
}

/// Keeps the Hermitian part of the planes at index 0 and length / 2, which is all that NumPy's result depends
/// on. Of two mirrored values, the thread of the earlier writes both.
template <class Real>
TILEFLY_DEVICE_INLINE void symmetrize(const SymmetrizeArguments& arguments) {
  const Int64 plane = arguments.rows * arguments.columns;
  const Int64 edges = arguments.length % 2 == 0 ? 2 : 1;
  const Int64 pitch = arguments.length / 2 + 1;
  for_each_index(arguments.count * plane * edges, [&](Int64 element) {
    const Int64 line = element / edges;
    const Int64 place = line % plane;
    const Int64 mirror = (arguments.rows - place / arguments.columns) % arguments.rows * arguments.columns +
                         (arguments.columns - place % arguments.columns) % arguments.columns;
    auto* const own =
        static_cast<Complex<Real>*>(arguments.spectra) + line * pitch + element % edges * (pitch - 1);
    auto* const other = own + (mirror - place) * pitch;
    if (place == mirror) own->im = 0;
    if (place >= mirror) return;
    *own = scaled(*own, Real{0.5}) + scaled(conjugate(*other), Real{0.5});
    *other = conjugate(*own);
  });
}

#define TILEFLY_GATHER(in, out, Real, Input, Output) \
  TILEFLY_KERNEL(gather_##in##_##out, GatherArguments, threads, 1) { gather<Real, Input, Output>(arguments); }

#define TILEFLY_STEPS(real, complex, Real)                             \
  TILEFLY_GATHER(real, complex, Real, Real, Complex<Real>)             \
  TILEFLY_GATHER(complex, real, Real, Complex<Real>, Real)             \
  TILEFLY_GATHER(complex, complex, Real, Complex<Real>, Complex<Real>) \
  TILEFLY_KERNEL(symmetrize_##complex, SymmetrizeArguments, threads, 1) { symmetrize<Real>(arguments); }

TILEFLY_STEPS(f32, c64, float)
TILEFLY_STEPS(f64, c128, double)

}  // namespace tilefly::kernels::steps
