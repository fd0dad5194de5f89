// One kernel with every choice made, before anything is compiled.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpu/device.hpp"
#include "solvers/fft/pass/workload.hpp"

namespace tilefly::pass {

struct PassDesign {
  Tiling tiling;
  Workload work;
};

/// How passes that join through L2 take turns. kernels::FftShape and FftArguments say what each is.
struct Schedule {
  int chunks = 1;
  std::int64_t lag = 0;
  std::int64_t ring_slots = 0;
};

struct Design {
  kernels::Join join = kernels::Join::none;
  std::vector<std::shared_ptr<const PassDesign>> passes{};
  int threads = 0;
  std::shared_ptr<const PassSplit> split{};  ///< If it works through items, as joined passes do.

  // From `evaluate`.
  int resident_blocks = 0;  ///< On one multiprocessor.
  bool spills = false;      ///< Even one block is a few registers short.
  Schedule schedule{};
  double seconds = 0;
};

/// Fills in the design's occupancy, schedule and time. False if the device cannot run it.
bool evaluate(Design& design, const gpu::DeviceProperties& device);

/// The shared memory that each of `blocks` on one multiprocessor can have.
std::int64_t shared_bytes_each(int blocks, const gpu::DeviceProperties& device);

/// What a block of a cluster needs of that besides its tile.
std::int64_t barrier_room(const Design& design);

/// What the resident blocks make a multiprocessor set aside as shared memory. The rest is its L1 cache.
std::int64_t carved_out_bytes(const Design& design, const gpu::DeviceProperties& device);

std::int64_t item_count(const Design& design);
std::int64_t items_per_launch(const Design& design);

/// In a launch of this many items.
std::int64_t block_count(const Design& design, std::int64_t items);

/// Between items in the ring, and so a whole number of cache lines; 0 if there is no ring.
std::int64_t ring_pitch(const Design& design);

/// The counters, then the ring.
std::int64_t counter_bytes(const Design& design);
std::size_t workspace_bytes(const Design& design);

/// Whether the kernel may be launched before the one before it has ended.
bool may_start_early(const Design& design);

/// Such as "256*256: 16x16 by 16 | 16x16 by 16, 256 threads".
std::string describe(const Design& design);

}  // namespace tilefly::pass
