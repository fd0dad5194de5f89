// The terms in which every GPU solver estimates its time, so that their estimates can be compared.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "gpu/reference_gpus.hpp"
#include "machine/cpu_profile.hpp"
#include "problem/fft_problem.hpp"

namespace tilefly {

using machine::launch_seconds;
using machine::cpu::queueing_seconds;

inline const machine::GpuProfile& profile_of(const gpu::Device& device) {
  return profile_of(device.properties());
}

/// The peak of plain arithmetic, in real operations a second. Half-precision values are computed as single.
inline double plain_peak(const gpu::DeviceProperties& gpu, DType type) {
  const double single = 2 * gpu.clock_hertz * profile_of(gpu).single_lanes * gpu.multiprocessors;
  return is_double(type) ? single / gpu.single_to_double_ratio : single;
}

inline double plain_peak(const gpu::Device& device, DType type) {
  return plain_peak(device.properties(), type);
}

/// The time to move `bytes`, reads and writes together, at the rate of a plain copy.
inline double memory_seconds(const gpu::Device& device, double bytes) {
  return bytes / (profile_of(device).copy_efficiency * device.properties().memory_bytes_per_second);
}

/// The host queues a launch while the one before runs. Where it takes longer, half of that counts: a CUDA
/// graph or a busy stream hides it, and a loop of calls does not.
inline double with_queueing(double seconds, int launches) {
  return seconds + std::max(launches * queueing_seconds - seconds, 0.0) / 2;
}

/// The time for demands that mostly overlap, but less well the nearer they are: the fourth root of the sum of
/// their fourth powers.
inline double smooth_maximum(std::initializer_list<double> values) {
  double sum = 0;
  for (const double value : values) sum += (value * value) * (value * value);
  return std::sqrt(std::sqrt(sum));
}

inline double bytes_of(std::int64_t count, DType type) {
  return static_cast<double>(count) * static_cast<double>(size_of(type));
}

/// One trip to memory, the floor of a transform's time: its input is read once and its output written once.
inline double trip_bytes(const FftProblem& problem) {
  return bytes_of(input_count(problem), input_type(problem)) +
         bytes_of(output_count(problem), output_type(problem));
}

inline double trip_seconds(const gpu::Device& device, const FftProblem& problem) {
  return memory_seconds(device, trip_bytes(problem));
}

}  // namespace tilefly
