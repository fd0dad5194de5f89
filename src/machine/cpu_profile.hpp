// The CPU, and what it pays to drive a GPU. One profile serves every CPU: a recent server with AVX2 or
// better.
#pragma once

#include "machine/figure.hpp"

namespace tilefly::machine::cpu {

inline constexpr Figure clock_hertz = nominal(3e9);

// Bytes read and written together.
inline constexpr Figure cache_bytes_per_second = measured(25e9);  ///< Between one core's caches.
inline constexpr Figure core_bytes_per_second = nominal(20e9);
inline constexpr Figure memory_bytes_per_second = nominal(100e9);  ///< Of all cores.

// Real operations on one core in single precision. Double precision has half the rate.
inline constexpr Figure product_operations_per_second = nominal(100e9);  ///< In a BLAS.
inline constexpr Figure transform_operations_per_second = measured(25e9);

/// Waking a thread takes some microseconds, so it must get several times that much work.
inline constexpr Figure least_thread_seconds = nominal(40e-6);

/// To queue one launch. Measured beside an H100, like the rest.
inline constexpr Figure queueing_seconds = measured(2.9e-6);

/// For cuBLAS to choose and queue a product's kernels.
inline constexpr Figure cublas_call_seconds = measured(8e-6);

/// To queue a copy and wait for it, however few the bytes.
inline constexpr Figure transfer_seconds = measured(10e-6);

/// An upload, a launch and a download that each wait for the one before.
inline constexpr Figure round_trip_seconds = measured(40e-6);

// Bytes copied between the program's memory and pinned buffers.
inline constexpr Figure core_staging_bytes_per_second = measured(6e9);
inline constexpr Figure staging_bytes_per_second = measured(56e9);

inline constexpr Figure cuda_start_seconds = measured(0.3);  ///< The driver, a context and pinned buffers.
inline constexpr Figure compiling_seconds = measured(0.4);   ///< For a simple kernel.
inline constexpr Figure cublas_start_seconds = measured(0.15);
inline constexpr Figure planning_seconds = measured(300e-6);  ///< For one search of the planner.

constexpr double seconds_of_cycles(double cycles) { return cycles / clock_hertz; }

}  // namespace tilefly::machine::cpu
