// Every kernel of one instruction set. The table is a constant, so none of this code runs at load time.
#include "solvers/fft/cpu/simd/copies.hpp"
#include "solvers/fft/cpu/simd/passes.hpp"
#include "solvers/fft/cpu/simd/steps.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {
namespace {

template <class Real, int Radix>
consteval RadixKernels radix_kernels() {
  RadixKernels radix{.from_packed = unrolled_pass<Real, PassKind::from_packed, Radix>,
                     .from_adjacent = unrolled_pass<Real, PassKind::from_adjacent, Radix>,
                     .to_packed = unrolled_pass<Real, PassKind::to_packed, Radix>,
                     .to_adjacent = unrolled_pass<Real, PassKind::to_adjacent, Radix>,
                     .split = nullptr,
                     .contiguous = nullptr};
  if constexpr (Radix % lanes_of<Real> == 0) radix.split = split<Real, Radix>;
  if constexpr (Radix % 2 == 0 && 2 * Radix % lanes_of<Real> == 0)
    radix.contiguous = contiguous_transform<Real, Radix>;
  return radix;
}

template <class Real, class Part, class By>
consteval LineKernels line_kernels(decltype(LineKernels::copy) copy) {
  return {.lanes = bytes_of<Part> / bytes_of<Real>,
          .real_bytes = sizeof(Real),
          .copy = copy,
          .add = add<Part>,
          .multiply = multiply<Real, By>,
          .permute = permute<Part>,
          .mix = mix<Real, Part>,
          .untangle = untangle<Real, By>};
}

template <class Real, int... Radices>
consteval Kernels kernels_with() {
  Kernels kernels{.bundle = line_kernels<Real, Vector<Real>, ByIndex<Real>>(copy_bundle<Real>),
                  .single = line_kernels<Real, Real, ByVector<Real>>(copy_alike<Real, Real>),
                  .unrolled = {},
                  .looped = {.from_packed = looped_pass<Real, PassKind::from_packed>,
                             .from_adjacent = looped_pass<Real, PassKind::from_adjacent>,
                             .to_packed = looped_pass<Real, PassKind::to_packed>,
                             .to_adjacent = looped_pass<Real, PassKind::to_adjacent>,
                             .split = nullptr,
                             .contiguous = nullptr},
                  .stages = sizeof(Real) == sizeof(float) ? &f32_stages : &f64_stages,
                  .twiddle_transpose = twiddle_transpose<Real>,
                  .line_in_lane = line_in_lane<Real>};
  ((kernels.unrolled[Radices] = radix_kernels<Real, Radices>()), ...);
  return kernels;
}

template <class Real>
consteval Kernels all_kernels() {
  return kernels_with<Real, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16>();
}

}  // namespace

constinit const KernelSet kernel_set{.f32 = all_kernels<float>(), .f64 = all_kernels<double>()};

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
