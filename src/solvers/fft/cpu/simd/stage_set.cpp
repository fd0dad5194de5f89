// The stages of one instruction set.
#include "solvers/fft/cpu/simd/stages.hpp"

namespace tilefly::cpu_fft::TILEFLY_SIMD {
namespace {

template <class Real, int... Radices>
consteval StageKernels stages_with(std::integer_sequence<int, Radices...> /*radices*/) {
  return {.opening = {nullptr, opening_stage<Real, 1>, opening_stage<Real, Radices + 2>...},
          .twiddled = {nullptr, nullptr, twiddled_stage<Real, Radices + 2>...},
          .summed = summed_stage<Real>,
          .summed_to_complex = summed_to_complex<Real>,
          .summed_to_reals = summed_to_reals<Real>,
          .untangling = untangling_stage<Real, true>,
          .tangling = untangling_stage<Real, false>,
          .widening = widening_stage<Real>,
          .cropping = cropping_stage<Real>,
          .extending = extending_stage<Real>,
          .narrowing = narrowing_stage<Real>};
}

using FromTwo = std::make_integer_sequence<int, largest_unrolled_radix - 1>;

}  // namespace

constinit const StageKernels f32_stages = stages_with<float>(FromTwo{});
constinit const StageKernels f64_stages = stages_with<double>(FromTwo{});

}  // namespace tilefly::cpu_fft::TILEFLY_SIMD
