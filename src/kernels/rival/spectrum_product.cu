// Multiplies a batch of spectra by one spectrum, in place. No plan uses it: it is the middle step of the
// benchmark's rival for a circular convolution.
#include "kernels/common/complex.cuh"
#include "kernels/common/primitives.cuh"
#include "kernels/rival/arguments.cuh"

namespace tilefly::kernels::rival {

template <class Real, int Count>
struct alignas(Count * sizeof(Complex<Real>)) Packet {
  Complex<Real> values[Count];
};

template <class Real, int Count>
TILEFLY_DEVICE_INLINE void multiply(const ProductArguments& arguments) {
  using Values = Packet<Real, Count>;
  const Int64 thread = Int64{block_index()} * threads + thread_index();
  const Int64 round = thread / arguments.span;
  const Int64 place = round / arguments.groups * arguments.span + thread % arguments.span;
  if (place >= arguments.length) return;
  const Int64 first = round % arguments.groups * members_per_thread;
  Values* const spectra = static_cast<Values*>(arguments.spectra) + first * arguments.length + place;
  const Values factors = static_cast<const Values*>(arguments.factors)[place];

  Values packets[members_per_thread] = {};
  TILEFLY_UNROLL
  for (int member = 0; member < members_per_thread; ++member) {
    if (first + member < arguments.members) packets[member] = spectra[member * arguments.length];
  }
  TILEFLY_UNROLL
  for (int member = 0; member < members_per_thread; ++member) {
    TILEFLY_UNROLL
    for (int index = 0; index < Count; ++index)
      packets[member].values[index] = packets[member].values[index] * factors.values[index];
    if (first + member < arguments.members) spectra[member * arguments.length] = packets[member];
  }
}

TILEFLY_KERNEL(multiply_c64_by_1, ProductArguments, threads, 1) { multiply<float, 1>(arguments); }
TILEFLY_KERNEL(multiply_c64_by_2, ProductArguments, threads, 1) { multiply<float, 2>(arguments); }
TILEFLY_KERNEL(multiply_c128_by_1, ProductArguments, threads, 1) { multiply<double, 1>(arguments); }

}  // namespace tilefly::kernels::rival
