// The cost model of the FFT kernel.
#pragma once

#include "solvers/fft/pass/design.hpp"

// One row a coefficient. bench/fit_estimate fits them to timings on an H100. Times are in cycles.
// clang-format off
#define TILEFLY_COEFFICIENTS(ROW) \
  ROW(issue_cycles, 0.325)            /* For a warp's instruction. */ \
  ROW(double_cycles, 0.369)           /* For one in double precision, times the single-to-double ratio. */ \
  ROW(wavefront_cycles, 1.07)         /* For a pass through L1 or shared memory. */ \
  ROW(idle_cycles, 0.182)             /* For one that an idle warp could have made. */ \
  ROW(load_sector_cycles, 0.542)      /* For a sector from L2. */ \
  ROW(store_sector_cycles, 0.337)     /* For a sector to L2. */ \
  ROW(partial_sector_cycles, 2.06)    /* More for a part of one. */ \
  ROW(remote_sector_cycles, 4.12)     /* For a sector to another block of the cluster. */ \
  ROW(remote_partial_cycles, 0.105)   /* More for a part of one. */ \
  ROW(load_run_bytes, 14.5)           /* What a contiguous run costs device memory besides its own bytes. */ \
  ROW(store_run_bytes, 21.8)          \
  ROW(split_load_bytes, 1.62)         /* More if it is not whole sectors. */ \
  ROW(split_store_bytes, 0.844)       \
  ROW(partial_sector_bytes, 31.3)     /* And for each sector that is written in parts. */ \
  ROW(crossing_sector_bytes, 12.7)    /* A sector's time on the link between L2's halves, as bytes of device memory. */ \
  ROW(crossing_line_bytes, 33.7)      /* For each request besides. */ \
  ROW(crossing_partial_bytes, 5.45)   /* More for a part of a sector that is written. */ \
  ROW(resident_share, 0.32)           /* Of L2, for arrays of which half is lost between two runs. */ \
  ROW(block_latency, 43.3)            /* To start a block. */ \
  ROW(load_latency, 51.7)             /* For a batch of loads. */ \
  ROW(batch_latency, 1370)            /* For each further one. */ \
  ROW(stage_latency, 83.9)            /* For a barrier and the first load after it. */ \
  ROW(round_latency, 53)              /* For each further butterfly of a thread. */ \
  ROW(serial_cycles, 1.72)            /* For an instruction on one warp's own path. */ \
  ROW(memory_overlap, 0.106)          /* How long a block alone waits, per cycle of device memory. */ \
  ROW(compute_overlap, 1)             /* Per cycle of the multiprocessor. */ \
  ROW(l2_overlap, 0.115)              /* Per cycle of L2. */ \
  ROW(crowding_cost, 1.2)             /* Shared memory comes out of L1, which holds the loads in flight. */ \
  ROW(least_l1_cost, 0.0278)          /* Of its time in device memory, if shared memory takes all that it can. */ \
  ROW(batch_cost, 0.0148)             /* If threads load in several batches. */ \
  ROW(lone_block_cost, 0.04)          /* With one block on a multiprocessor, and less with more. */ \
  ROW(table_share, 0.13)              /* Of L1, for tables of which half is then lost. */ \
  ROW(table_byte_cycles, 0.00171)     /* For what is lost of them. */ \
  ROW(flag_latency, 1200)             /* To draw a ticket, wait for a counter and signal one. */ \
  ROW(ring_latency, 2270)             /* To wait for a slot of the ring, and free one. */ \
  ROW(turning_latency, 1360)          /* More in a convolution, whose three passes differ in length. */ \
  ROW(turning_cycles, 220)            /* And what its blocks cannot hide of that. */ \
  ROW(wide_turn_cost, 0.146)          /* If its middle step has no registers left to load the filter ahead. */ \
  ROW(imbalance_cost, 0.0536)         /* For each doubling by which a pass's tiles outweigh the next's. */ \
  ROW(joined_cost, 1.31)              /* Data that passes through L2 twice slows the stream to device memory. */ \
  ROW(cluster_latency, 1330)          /* To meet a cluster's other blocks, and to wait for their values. */ \
  ROW(cluster_block_cost, 0.103)      /* Larger clusters leave more multiprocessors idle. */ \
  ROW(cluster_turn_share, 0.741)      /* Of a block's time alone, if a few clusters find no room at first. */ \
  ROW(spill_cost, 0.137)              /* If threads have too few registers. */ \
  ROW(cached_share, 0.379)            /* Of L2, for data between passes of which half is then lost. */ \
  ROW(ring_weight, 0.163)             /* The share of a ring that takes room in L2 besides. */ \
  ROW(joined_split_cost, 0.532)       /* How often a sector that tiles share is then moved twice. */ \
  ROW(ramp_share, 0.608)              /* Of a block's time alone, to fill and empty the GPU. */ \
  ROW(drain_share, 0.598)             /* More for each further pass through L2. */ \
  ROW(base_seconds, 1.32e-6)          /* For a launch, beyond its first block's latency. */ \
  ROW(early_seconds, 3.74e-7)         /* Less if it starts while the one before it ends. */ \
  ROW(clearing_seconds, 5.44e-6)      /* For clearing the counters. */
// clang-format on

namespace tilefly::pass {

struct Coefficients {
#define TILEFLY_MEMBER(name, value) double name = value;
  TILEFLY_COEFFICIENTS(TILEFLY_MEMBER)
#undef TILEFLY_MEMBER
};

/// The GPU's time for a design whose occupancy and schedule are known.
double estimate_seconds(const Design& design, const gpu::DeviceProperties& device,
                        const Coefficients& fit = {});

}  // namespace tilefly::pass
