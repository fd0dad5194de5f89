// cuFFT's plans, in cuFFT's own terms.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/device.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly::gpu {

/// Element (b, i, j, k) is at b * distance + ((i * embedding[1] + j) * embedding[2] + k) * stride.
struct CufftArray {
  std::vector<long long> embedding;
  long long stride = 1;
  long long distance = 1;

  bool operator==(const CufftArray&) const = default;
};

struct CufftShape {
  FftKind kind = FftKind::complex;  ///< Any but real to real.
  DType precision = DType::f32;
  std::vector<long long> lengths;  ///< One to three.
  long long batch = 1;
  CufftArray in;
  CufftArray out;
  bool is_basic = false;  ///< Both arrays are laid out as cuFFT assumes when it is told nothing.
};

/// Making and running one need a DeviceScope. It may be dropped whenever a Buffer may.
class CufftPlan {
 public:
  /// Throws unsupported if cuFFT is missing or refuses the shape.
  CufftPlan(const Device& device, CufftShape shape);

  [[nodiscard]] std::size_t workspace_bytes() const { return workspace_bytes_; }

  /// Safe from many threads and streams, given a workspace for each. Both addresses are multiples of a
  /// complex value's size. Only a complex transform heeds `inverse`. A complex-to-real one ruins its input.
  void run(const void* in, void* out, bool inverse, std::byte* workspace, Stream stream) const;

 private:
  struct Handle;

  std::shared_ptr<Handle> handle_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace tilefly::gpu
