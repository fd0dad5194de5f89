// A library in ordinary CUDA, whose kernel follows one of Tilefly's transforms.
#include <cuda_runtime.h>

#include <tilefly/tilefly.hpp>

#include "power.h"

namespace {

constexpr unsigned threads = 256;

__global__ void square_magnitudes(const float2* spectrum, float* power, std::size_t count) {
  const std::size_t bin = std::size_t{blockIdx.x} * threads + threadIdx.x;
  if (bin < count) power[bin] = spectrum[bin].x * spectrum[bin].x + spectrum[bin].y * spectrum[bin].y;
}

}  // namespace

bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

std::vector<float> power_spectrum(const std::vector<float>& signal) {
  using tilefly::view;
  const std::size_t bins = signal.size() / 2 + 1;
  tilefly::Buffer<float> samples(signal.size(), tilefly::Memory::device);
  tilefly::Buffer<std::complex<float>> spectrum(bins, tilefly::Memory::device);
  tilefly::Buffer<float> power(bins, tilefly::Memory::device);

  // All of this is on the default stream, and so in order.
  tilefly::copy(view(signal), view(samples));
  tilefly::fft(view(samples), view(spectrum));
  const auto blocks = static_cast<unsigned>((bins + threads - 1) / threads);
  square_magnitudes<<<blocks, threads>>>(reinterpret_cast<float2*>(spectrum.data()), power.data(), bins);
  if (const cudaError_t error = cudaGetLastError()) throw std::runtime_error(cudaGetErrorString(error));

  std::vector<float> result(bins);
  tilefly::copy(view(power), view(result));
  return result;
}
