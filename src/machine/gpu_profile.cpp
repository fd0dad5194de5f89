#include "machine/gpu_profile.hpp"

#include <algorithm>
#include <array>

namespace tilefly::machine {
namespace {

constexpr Figure pcie_3 = nominal(12e9);
constexpr Figure pcie_4 = nominal(24e9);

/// Three quarters of the least rate that is published for a GPU with mma.sync. Since Hopper, none is.
constexpr Figure least_mma_rate = nominal(384);

constexpr GpuProfile volta_and_turing{.single_lanes = 64, .link_bytes_per_second = pcie_3};

constexpr GpuProfile data_centre_ampere{.single_lanes = 64,
                                        .link_bytes_per_second = pcie_4,
                                        .mma_rate = nominal(0.65 * 2048),
                                        .dmma_rate = nominal(116),
                                        .tf32_gain = nominal(5),
                                        .double_gain = nominal(2.3)};

constexpr GpuProfile ampere_and_ada{
    .link_bytes_per_second = pcie_4, .mma_rate = least_mma_rate, .tf32_gain = nominal(5)};

/// The power limit keeps an H100's tensor cores under the peak clock.
constexpr GpuProfile hopper{.cluster_blocks = largest_cluster_blocks,
                            .copy_efficiency = measured(0.89),
                            .l2_gain = measured(1.8),
                            .link_bytes_per_second = measured(46e9),
                            .mma_rate = measured(1748),
                            .wgmma_rate = measured(3069),
                            .dmma_rate = measured(233),
                            .half_gain = measured(10),
                            .tf32_gain = measured(5),
                            .double_gain = measured(2.3)};

/// Published timings of bf16x9 on a B200 give from 2 to 3.
constexpr GpuProfile data_centre_blackwell{.cluster_blocks = largest_cluster_blocks,
                                           .mma_rate = least_mma_rate,
                                           .tf32_gain = nominal(5),
                                           .bf16x9_gain = nominal(2.5)};

constexpr GpuProfile blackwell{
    .cluster_blocks = portable_cluster_blocks, .mma_rate = least_mma_rate, .tf32_gain = nominal(5)};

/// Only the threads and the shared memory limit what can run, and the architecture fixes those. A change here
/// makes libraries that were generated for that architecture plan afresh.
// clang-format off
constexpr auto gpus = std::to_array<ReferenceGpu>({
    // NOLINTBEGIN(modernize-use-designated-initializers): a table
    { 70, "V100",     volta_and_turing,       80, 2048,  96,   6,  16,  900e9,    1.53e9,  2},
    { 75, "T4",       volta_and_turing,       40, 1024,  64,   4,  16,  320e9,    1.59e9, 32},
    { 80, "A100",     data_centre_ampere,    108, 2048, 164,  40,  80, 2039e9,    1.41e9,  2},
    { 86, "A10",      ampere_and_ada,         72, 1536, 100,   6,  24,  600e9,    1.70e9, 64},
    { 87, "Orin",     ampere_and_ada,         16, 1536, 164,   4,  32,  205e9,    1.30e9, 64},
    { 89, "L40S",     ampere_and_ada,        142, 1536, 100,  96,  48,  864e9,    2.52e9, 64},
    { 90, "H100",     hopper,                132, 2048, 228,  50,  80, 3352.32e9, 1.98e9,  2},
    {100, "B200",     data_centre_blackwell, 148, 2048, 228, 126, 180, 7700e9,    1.96e9,  2},
    {103, "B300",     data_centre_blackwell, 148, 2048, 228, 126, 270, 7700e9,    2.03e9, 64},
    {110, "Thor",     blackwell,              20, 1536, 228,  32, 128,  273e9,    1.57e9, 64},
    {120, "RTX 5090", blackwell,             170, 1536, 100,  96,  32, 1792e9,    2.41e9, 64},
    {121, "GB10",     blackwell,              48, 1536, 100,  24, 128,  273e9,    2.40e9, 64},
    // NOLINTEND(modernize-use-designated-initializers)
});
// clang-format on

}  // namespace

std::span<const ReferenceGpu> reference_gpus() { return gpus; }

const ReferenceGpu& nearest_gpu(int architecture) {
  const auto* const later = std::ranges::upper_bound(gpus, architecture, {}, &ReferenceGpu::architecture);
  return later == gpus.begin() ? *later : *std::prev(later);
}

}  // namespace tilefly::machine
