// The cost model of the FFT kernel.
#pragma once

#include "solvers/fft/pass/design.hpp"

// One row a coefficient. bench/fit_estimate fits them to timings on an H100. Times are in cycles.
// clang-format off
#define TILEFLY_COEFFICIENTS(ROW) \
  ROW(issue_cycles, 0.246)            /* For a warp's instruction. */ \
  ROW(double_cycles, 0.275)           /* For one in double precision, times the single-to-double ratio. */ \
  ROW(wavefront_cycles, 0.997)        /* For a pass through L1 or shared memory. */ \
  ROW(idle_cycles, 0.171)             /* For one that an idle warp could have made. */ \
  ROW(load_sector_cycles, 0.52)       /* For a sector from L2. */ \
  ROW(store_sector_cycles, 0.32)      /* For a sector to L2. */ \
  ROW(partial_sector_cycles, 6.41)    /* More for a part of one. */ \
  ROW(remote_sector_cycles, 3.67)     /* For a sector to another block of the cluster. */ \
  ROW(remote_partial_cycles, 0.116)   /* More for a part of one. */ \
  ROW(load_run_bytes, 11.9)           /* What a contiguous run costs device memory besides its own bytes. */ \
  ROW(store_run_bytes, 19.4) \
  ROW(split_load_bytes, 1.62)         /* More if it is not whole sectors. */ \
  ROW(split_store_bytes, 0.804) \
  ROW(partial_sector_bytes, 15.2)     /* And for each sector that is written in parts. */ \
  ROW(crossing_sector_bytes, 14)      /* What a sector costs the link between L2's halves, as device memory. */ \
  ROW(crossing_line_bytes, 32)        /* For each request besides. */ \
  ROW(crossing_partial_bytes, 8)      /* More for a part of a sector that is written. */ \
  ROW(resident_share, 0.5)            /* Of L2, for arrays of which half is lost between two runs. */ \
  ROW(block_latency, 58.9)            /* To start a block. */ \
  ROW(load_latency, 75)               /* For a batch of loads. */ \
  ROW(batch_latency, 918)             /* For each further one. */ \
  ROW(stage_latency, 211)             /* For a barrier and the first load after it. */ \
  ROW(round_latency, 105)             /* For each further butterfly of a thread. */ \
  ROW(serial_cycles, 2.48)            /* For an instruction on one warp's own path. */ \
  ROW(memory_overlap, 0.0945)         /* How long a block alone waits, per cycle of device memory. */ \
  ROW(compute_overlap, 1.16)          /* Per cycle of the multiprocessor. */ \
  ROW(l2_overlap, 0.21)               /* Per cycle of L2. */ \
  ROW(crowding_cost, 0.665)           /* Shared memory comes out of L1, which holds the loads in flight. */ \
  ROW(least_l1_cost, 0.0305)          /* Of its time in device memory, if shared memory takes all that it can. */ \
  ROW(batch_cost, 0.0219)             /* If threads load in several batches. */ \
  ROW(table_share, 0.13)              /* Of L1, for tables of which half is then lost. */ \
  ROW(table_byte_cycles, 0.00171)     /* For what is lost of them. */ \
  ROW(flag_latency, 534)              /* To draw a ticket, wait for a counter and signal one. */ \
  ROW(ring_latency, 1500)             /* To wait for a slot of the ring, and free one. */ \
  ROW(turning_latency, 1360)          /* More in a convolution, whose three passes differ in length. */ \
  ROW(turning_cycles, 220)            /* And what its blocks cannot hide of that. */ \
  ROW(wide_turn_cost, 0.146)          /* If its middle step has no registers left to load the filter ahead. */ \
  ROW(imbalance_cost, 0.0643)         /* For each doubling by which a pass's tiles outweigh the next's. */ \
  ROW(joined_cost, 1.33)              /* Data that passes through L2 twice slows the stream to device memory. */ \
  ROW(cluster_latency, 2600)          /* For a cluster's two barriers. */ \
  ROW(cluster_block_cost, 0.0446)     /* Larger clusters leave more multiprocessors idle. */ \
  ROW(cluster_turn_share, 0.741)      /* Of a block's time alone, if a few clusters find no room at first. */ \
  ROW(spill_cost, 0.25)               /* If threads have too few registers. */ \
  ROW(cached_share, 0.371)            /* Of L2, for data between passes of which half is then lost. */ \
  ROW(ring_weight, 0.05)              /* The share of a ring that takes room in L2 besides. */ \
  ROW(joined_split_cost, 0.614)       /* How often a sector that tiles share is then moved twice. */ \
  ROW(ramp_share, 0.5)                /* Of a block's time alone, to fill and empty the GPU. */ \
  ROW(drain_share, 0.749)             /* More for each further pass through L2. */ \
  ROW(base_seconds, 1.16e-6)          /* For a launch, beyond its first block's latency. */ \
  ROW(early_seconds, 0.4e-6)          /* Less if it starts while the one before it ends. */ \
  ROW(clearing_seconds, 4.5e-6)       /* For clearing the counters. */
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
