#include "solvers/convolution/fused/cuts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "base/checked.hpp"
#include "base/factors.hpp"
#include "solvers/fft/pass/method.hpp"

namespace tilefly::fused {
namespace {

/// The kernels count within a segment in 32 bits.
constexpr std::int64_t longest_segment = std::int64_t{1} << 29;
constexpr std::int64_t shortest_segment = 8;
/// Segments longer than this many filters gain nothing more, unless that is under `ample_segment`.
constexpr std::int64_t most_filters_in_segment = 32;
constexpr std::int64_t ample_segment = 1024;
/// Shorter lengths are padded to the next smooth one, and longer ones to one that factors well.
constexpr std::int64_t least_chosen_length = 64;

/// Only this many boxes are searched of those that fit a block, and of those that do not.
constexpr std::size_t most_in_block = 4;
constexpr std::size_t most_in_passes = 2;
/// Nor any whose rough cost is this many times the least.
constexpr double hopeless_ratio = 1.3;

bool is_contiguous(const FilterAxis& axis) { return std::abs(axis.out_stride) == 1; }

/// Stores are quicker in whole cache lines, or at least sectors, and that is worth a little of the hop.
std::int64_t aligned_skip(const FilterAxis& axis, std::int64_t length, DType type) {
  constexpr std::int64_t least_hop_per_waste = 16;
  const std::int64_t skip = axis.taps - 1;
  if (!is_contiguous(axis)) return skip;
  for (const std::int64_t bytes : {128, 32}) {
    const std::int64_t aligned = round_up(skip, bytes / in_bytes(1, type));
    if ((aligned - skip) * least_hop_per_waste <= length - skip) return aligned;
  }
  return skip;
}

std::vector<Cut> whole_cuts(const FilterAxis& axis, const ConvolutionProblem& problem) {
  if (problem.circular && axis.length <= longest_segment &&
      largest_prime_factor(axis.length) <= pass::largest_direct_prime) {
    return {{.length = axis.length, .is_period = true}};
  }
  // What wraps round may land on results that are not wanted.
  const std::int64_t skip = problem.circular ? axis.taps - 1 : axis.offset;
  const std::int64_t least =
      std::max(skip + axis.length, problem.circular ? 0 : axis.signal_length + axis.taps - 1 - skip);
  if (least > longest_segment / 2) return {};
  std::vector<std::int64_t> lengths{next_smooth(least, 7)};
  if (least >= least_chosen_length) lengths = pass::padded_lengths(least, real_of(problem.signal_type));
  std::vector<Cut> cuts;
  cuts.reserve(lengths.size());
  for (const std::int64_t length : lengths) cuts.push_back({.length = length, .skip = skip});
  return cuts;
}

void add_segment_cuts(std::vector<Cut>& cuts, const FilterAxis& axis, DType type) {
  const std::int64_t longest =
      std::min(std::max(most_filters_in_segment * axis.taps, ample_segment), longest_segment);
  for (std::int64_t length = shortest_segment; length <= longest; length *= 2) {
    if (length <= axis.taps) continue;
    Cut cut{.length = length, .skip = aligned_skip(axis, length, type)};
    cut.segments = divide_up(axis.length, cut.hop());
    if (cut.segments == 1) return;
    cuts.push_back(cut);
  }
}

struct Rated {
  Cuts cuts;
  double cost;
  bool fits_block;
};

/// Only to rank boxes before the kernels' own model sees them. Its unit is a radix-2 stage over one value.
Rated rated(Cuts cuts, const ConvolutionProblem& problem, const gpu::DeviceProperties& device) {
  constexpr double memory_stages = 14;     // What the trip to memory costs.
  constexpr double run_bytes = 32;         // What each row of a box costs besides.
  constexpr double lone_block_cost = 0.3;  // For a box that fills a multiprocessor's shared memory.
  constexpr double passes_cost = 0.7;
  double volume = 1;
  double segments = 1;
  for (const Cut& cut : cuts) {
    volume *= static_cast<double>(cut.length);
    segments *= static_cast<double>(cut.segments);
  }
  const auto size = static_cast<double>(size_of(output_type(problem)));
  const double share = volume * size / static_cast<double>(device.shared_bytes_per_block);
  const double row_bytes = static_cast<double>(cuts.back().length) * size;
  const double cost = segments * volume * (memory_stages * (1 + run_bytes / row_bytes) + std::log2(volume)) *
                      (1 + (share < 1 ? lone_block_cost * share : passes_cost));
  return {.cuts = std::move(cuts), .cost = cost, .fits_block = share < 1};
}

std::vector<Cuts> all_cuts(const ConvolutionProblem& problem, Extent extent) {
  std::vector<Cuts> boxes{{}};
  for (const FilterAxis& axis : problem.axes) {
    std::vector<Cut> cuts = whole_cuts(axis, problem);
    if (extent == Extent::segments) add_segment_cuts(cuts, axis, output_type(problem));
    std::vector<Cuts> longer;
    for (const Cuts& box : boxes) {
      for (const Cut& cut : cuts) longer.emplace_back(box).push_back(cut);
    }
    boxes = std::move(longer);
  }
  std::erase_if(boxes, [&](const Cuts& cuts) {
    return extent == Extent::segments && std::ranges::max(cuts, {}, &Cut::segments).segments == 1;
  });
  return boxes;
}

}  // namespace

std::vector<Cuts> likely_cuts(const ConvolutionProblem& problem, Extent extent,
                              const gpu::DeviceProperties& device) {
  std::vector<Rated> boxes;
  for (Cuts& cuts : all_cuts(problem, extent)) boxes.push_back(rated(std::move(cuts), problem, device));
  std::ranges::stable_sort(boxes, {}, &Rated::cost);
  std::vector<Cuts> likely;
  std::size_t in_block = 0;
  std::size_t in_passes = 0;
  for (Rated& box : boxes) {
    if (box.cost > hopeless_ratio * boxes.front().cost) break;
    if (box.fits_block ? ++in_block <= most_in_block : ++in_passes <= most_in_passes)
      likely.push_back(std::move(box.cuts));
  }
  return likely;
}

}  // namespace tilefly::fused
