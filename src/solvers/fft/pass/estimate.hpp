// The cost model of the FFT kernel.
#pragma once

#include "solvers/fft/pass/design.hpp"

// One row a coefficient. bench/fit_estimate fits them to timings on an H100. Times are in cycles.
// clang-format off
#define TILEFLY_COEFFICIENTS(ROW) \
  ROW(issue_cycles, 0.247)            /* For a warp's instruction. */ \
  ROW(double_cycles, 0.292)           /* For one in double precision, times the single-to-double ratio. */ \
  ROW(wavefront_cycles, 0.997)        /* For a pass through L1 or shared memory. */ \
  ROW(idle_cycles, 0.242)             /* For one that an idle warp could have made. */ \
  ROW(load_sector_cycles, 0.192)      /* For a sector from L2. */ \
  ROW(store_sector_cycles, 0.555)     /* For a sector to L2. */ \
  ROW(partial_sector_cycles, 7.82)    /* More for a part of one. */ \
  ROW(remote_sector_cycles, 2.65)     /* For a sector to another block of the cluster. */ \
  ROW(remote_partial_cycles, 0.258)   /* More for a part of one. */ \
  ROW(load_run_bytes, 10.9)           /* What a contiguous run costs device memory besides its own bytes. */ \
  ROW(store_run_bytes, 19.8) \
  ROW(split_load_bytes, 3.25)         /* More if it is not whole sectors. */ \
  ROW(split_store_bytes, 2.1) \
  ROW(partial_sector_bytes, 9.29)     /* And for each sector that is written in parts. */ \
  ROW(block_latency, 59.8)            /* To start a block. */ \
  ROW(load_latency, 76.4)             /* For a batch of loads. */ \
  ROW(batch_latency, 865)             /* For each further one. */ \
  ROW(stage_latency, 22.8)            /* For a barrier and the first load after it. */ \
  ROW(round_latency, 59.8)            /* For each further butterfly of a thread. */ \
  ROW(serial_cycles, 2.44)            /* For an instruction on one warp's own path. */ \
  ROW(memory_overlap, 0.0171)         /* The share of its time in device memory that a block alone must wait. */ \
  ROW(compute_overlap, 1.25)          /* Of its time in the multiprocessor. */ \
  ROW(l2_overlap, 0.0445)             /* Of its time in L2. */ \
  ROW(crowding_cost, 0.629)           /* Shared memory comes out of L1, which holds the loads in flight. */ \
  ROW(table_share, 0.326)             /* Of L1, for tables of which half is then lost. */ \
  ROW(table_byte_cycles, 0.00284)     /* For what is lost of them. */ \
  ROW(flag_latency, 1540)             /* To draw a ticket, wait for a counter and signal one. */ \
  ROW(ring_latency, 2710)             /* To wait for a slot of the ring, and free one. */ \
  ROW(imbalance_cost, 0.0533)         /* For each doubling by which a pass's tiles outweigh the next's. */ \
  ROW(joined_cost, 1.32)              /* Data that passes through L2 twice slows the stream to device memory. */ \
  ROW(cluster_latency, 5540)          /* For a cluster's two barriers. */ \
  ROW(cluster_block_cost, 0.0666)     /* Larger clusters leave more multiprocessors idle. */ \
  ROW(cached_share, 0.381)            /* Of L2, for data between passes of which half is then lost. */ \
  ROW(ring_weight, 1.28)              /* How much more of L2 that data takes if it is in a ring. */ \
  ROW(warm_share, 0.0547)             /* Of L2, for a whole problem of which half stays from run to run. */ \
  ROW(ramp_share, 1.87)               /* Of a block's time alone, to fill and empty the GPU. */ \
  ROW(drain_share, 1.12)              /* More for each further pass through L2. */ \
  ROW(queueing_seconds, 4.48e-6)      /* The least time from one launch to the next. */ \
  ROW(base_seconds, 3.76e-7)          /* For a launch, beyond its first block's latency. */ \
  ROW(clearing_seconds, 1.12e-6)      /* For clearing the counters. */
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
