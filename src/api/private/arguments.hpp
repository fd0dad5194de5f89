// From parsed problem text to what the API layer works on.
#pragma once

#include "api/boundary/arguments.hpp"
#include "problem/text_call.hpp"

namespace tilefly::api {

inline Routine routine_of(const Call& call) {
  switch (call.operation) {
    case Operation::fourier: return call.inverse ? Routine::ifft : Routine::fft;
    case Operation::real_to_real: return call.inverse ? Routine::ir2r : Routine::r2r;
    case Operation::product: return Routine::gemm;
    case Operation::convolution: return call.inverse ? Routine::correlate : Routine::convolve;
    case Operation::short_time: return call.inverse ? Routine::istft : Routine::stft;
    default: return Routine::copy;
  }
}

/// Points into `call`.
inline Arguments arguments_of(const Call& call) {
  Arguments arguments{.routine = routine_of(call),
                      .axes = call.axes,
                      .kinds = call.kinds.data(),
                      .norm = call.norm,
                      .mode = call.mode,
                      .window = tilefly_vector(call.window.data(), TILEFLY_F64, std::ssize(call.window)),
                      .hop = call.hop,
                      .length = call.length,
                      .padding = call.padding,
                      .spectrum = call.spectrum,
                      .scale = call.scale,
                      .hermitian_scratch_input = call.scratch_input};
  for (std::size_t slot = 0; slot < call.inputs.size(); ++slot)
    arguments.arrays.at(slot) = &call.inputs[slot];
  arguments.arrays[out_slot] = &call.output;
  return arguments;
}

}  // namespace tilefly::api
