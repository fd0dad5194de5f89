// What is known of each generation of GPUs beyond what the driver reports. Solvers ask a profile for features
// and rates, and never test an architecture's number.
#pragma once

#include <cstddef>
#include <span>

#include "machine/figure.hpp"

namespace tilefly::machine {

/// Every GPU that has clusters can launch one of this many blocks.
inline constexpr int portable_cluster_blocks = 8;
inline constexpr int largest_cluster_blocks = 16;

/// The least that a kernel adds to a stream's time. Measured on an H100, and taken for every GPU.
inline constexpr Figure launch_seconds = measured(2.5e-6);

/// Rates of arithmetic are real operations a cycle on one multiprocessor, counted at the peak clock. They are
/// 0 for what the generation lacks.
struct GpuProfile {
  int cluster_blocks = 1;  ///< The most that its tuning guide promises.
  /// A cluster's blocks share one group of multiprocessors. An H100 has seven groups with at least so many.
  int group_multiprocessors = 16;
  int single_lanes = 128;  ///< Fused multiply-adds a cycle.

  Figure copy_efficiency = nominal(0.89);        ///< The share of the bus's peak that a plain copy reaches.
  Figure l2_gain = nominal(1.8);                 ///< How many times faster than that the L2 cache is.
  Figure link_bytes_per_second = nominal(46e9);  ///< Over PCI Express, each way.

  // What our kernels get from the tensor cores, in half precision.
  Figure mma_rate{};
  Figure wgmma_rate{};
  Figure dmma_rate{};  ///< In double precision, where that is faster than plain arithmetic.

  // How many times its plain rate cuBLAS gets from them.
  Figure half_gain = nominal(10);
  Figure tf32_gain{};  ///< A GPU that has TF32 has bf16 too.
  Figure double_gain = nominal(1);
  Figure bf16x9_gain{};  ///< Single precision, emulated by nine products in bf16.
};

/// One GPU of an architecture, for planning without any. The H100's attributes are as its driver reports
/// them; the others' are nominal.
struct ReferenceGpu {
  int architecture;  ///< 90 for compute capability 9.0.
  const char* name;
  const GpuProfile& profile;
  int multiprocessors;
  int threads;                   ///< Of a multiprocessor,
  std::size_t shared_kibibytes;  ///< and so is this.
  std::size_t l2_mebibytes;
  std::size_t memory_gibibytes;
  double bytes_per_second;
  double clock_hertz;
  int single_to_double_ratio;
};

/// What is assumed of a GPU that has not been looked at yet.
inline constexpr int usual_architecture = 90;

/// By rising architecture.
std::span<const ReferenceGpu> reference_gpus();

/// That of the latest architecture that is no later, else the first.
const ReferenceGpu& nearest_gpu(int architecture);

}  // namespace tilefly::machine
