// The cost model of the FFT kernel.
#pragma once

#include "solvers/fft/pass/design.hpp"

// One row a coefficient. bench/fit_estimate fits them to timings on an H100. Times are in cycles.
// clang-format off
#define TILEFLY_COEFFICIENTS(ROW) \
  ROW(sharpness, 3)              /* The power in the smooth maximum. */ \
  ROW(issue_cycles, 0.22)        /* For a warp's instruction. */ \
  ROW(double_cycles, 0.275)      /* For one in double precision, times the single-to-double ratio. */ \
  ROW(wavefront_cycles, 0.9)     /* For a pass through L1 or shared memory. */ \
  ROW(load_sector_cycles, 0.2)   /* For a sector from L2. */ \
  ROW(store_sector_cycles, 0.19) /* For a sector to L2. */ \
  ROW(partial_sector_cycles, 4.5) /* More for a part of one. */ \
  ROW(remote_sector_cycles, 2.5) /* For a sector to another block of the cluster. */ \
  ROW(remote_partial_cycles, 1.7) /* More for a part of one. */ \
  ROW(load_run_bytes, 26)        /* What a contiguous run costs device memory besides its own bytes. */ \
  ROW(store_run_bytes, 12) \
  ROW(split_load_bytes, 17.5)    /* More if it is not whole sectors. */ \
  ROW(split_store_bytes, 26) \
  ROW(partial_sector_bytes, 1.7) /* And for each sector that is written in parts. */ \
  ROW(block_latency, 300)        /* To start a block. */ \
  ROW(load_latency, 460)         /* For a batch of loads. */ \
  ROW(stage_latency, 63)         /* For a barrier and the first load after it. */ \
  ROW(round_latency, 40)         /* For each further butterfly of a thread. */ \
  ROW(serial_cycles, 2.84)       /* For an instruction on one warp's own path. */ \
  ROW(memory_overlap, 0.056)     /* The share of its time in device memory that a block alone must wait. */ \
  ROW(compute_overlap, 0.81)     /* Of its time in the multiprocessor. */ \
  ROW(l2_overlap, 0.54)          /* Of its time in L2. */ \
  ROW(crowding_cost, 0.05)       /* Shared memory comes out of L1, which holds the loads in flight. */ \
  ROW(flag_latency, 840)         /* To draw a ticket, wait for a counter and signal one. */ \
  ROW(ring_latency, 1750)        /* To wait for a slot of the ring, and free one. */ \
  ROW(imbalance_cost, 0.18)      /* For each doubling by which a pass's tiles outweigh the next's. */ \
  ROW(joined_cost, 1.29)         /* Data that passes through L2 twice slows the stream to device memory. */ \
  ROW(cluster_latency, 3280)     /* For a cluster's two barriers. */ \
  ROW(cluster_block_cost, 0.054) /* Larger clusters leave more multiprocessors idle. */ \
  ROW(cached_share, 0.46)        /* Of L2, for data between passes of which half is then lost. */ \
  ROW(eviction_sharpness, 2.2) \
  ROW(ring_weight, 1.8)          /* How much more of L2 that data takes if it is in a ring. */ \
  ROW(warm_share, 0.38)          /* Of L2, for a whole problem of which half stays from run to run. */ \
  ROW(base_seconds, 2.74e-6)     /* For a launch, beyond its first block's latency. */ \
  ROW(clearing_seconds, 8.3e-6)  /* For clearing the counters. */
// clang-format on

namespace tilefly::pass {

struct Coefficients {
#define TILEFLY_MEMBER(name, value) double name = value;
  TILEFLY_COEFFICIENTS(TILEFLY_MEMBER)
#undef TILEFLY_MEMBER
};

/// For a design whose occupancy and schedule are known.
double estimate_seconds(const Design& design, const gpu::DeviceProperties& device,
                        const Coefficients& fit = {});

}  // namespace tilefly::pass
