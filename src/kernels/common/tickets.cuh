// For kernels whose blocks wait for each other. A block that waits only for lower tickets cannot deadlock,
// since those are running or done.
#pragma once

#include "kernels/common/primitives.cuh"

namespace tilefly::kernels {

/// Numbers blocks in the order in which they start, which CUDA does not promise of their indices. It
/// broadcasts the number through the first word of shared memory.
TILEFLY_DEVICE_INLINE unsigned draw_ticket(unsigned* counter) {
  auto* drawn = reinterpret_cast<unsigned*>(shared_memory());
  if (thread_index() == 0) *drawn = atomic_add(counter, 1);
  sync_block();
  const unsigned ticket = *drawn;
  sync_block();
  return ticket;
}

}  // namespace tilefly::kernels
