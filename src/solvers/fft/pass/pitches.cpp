#include "solvers/fft/pass/pitches.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace tilefly::pass {
namespace {

/// Shared memory serves this many bytes at once, if they are in different banks.
constexpr std::int64_t wavefront_bytes = 128;
/// Enough threads to show an access's pattern.
constexpr std::int64_t sampled_threads = 96;

using Numbers = std::vector<std::int64_t>;

Numbers pitches_with(const SharedArray& array, const Numbers& padding) {
  Numbers pitches{1};
  for (std::size_t dimension = 0; dimension < array.extents.size(); ++dimension) {
    const std::int64_t spare = dimension + 2 == array.extents.size() ? array.spare : 0;
    pitches.push_back(pitches.back() * array.extents[dimension] + padding[dimension] + spare);
  }
  return pitches;
}

/// The coordinates of each sampled thread, one after the other.
Numbers coordinates_of(const Spread& spread, std::size_t rank) {
  Numbers coordinates;
  for (std::int64_t thread = 0; thread < sampled_threads; ++thread) {
    Numbers place(rank);
    std::int64_t rest = thread;
    for (const ThreadDigit& digit : spread) {
      place[digit.dimension] += rest % digit.extent * digit.step;
      rest /= digit.extent;
    }
    if (rest > 0) break;
    coordinates.insert(coordinates.end(), place.begin(), place.end());
  }
  return coordinates;
}

int count_wavefronts(const Numbers& coordinates, const Numbers& pitches, std::int64_t lanes) {
  const auto rank = static_cast<std::ptrdiff_t>(pitches.size()) - 1;
  int wavefronts = 0;
  for (auto thread = coordinates.begin(); thread != coordinates.end();) {
    std::array<int, wavefront_bytes / sizeof(float)> uses{};
    int most = 0;
    for (std::int64_t lane = 0; lane < lanes && thread != coordinates.end(); ++lane, thread += rank) {
      const std::int64_t place = std::inner_product(thread, thread + rank, pitches.begin(), std::int64_t{0});
      most = std::max(most, ++uses[static_cast<std::size_t>(place & (lanes - 1))]);
    }
    wavefronts += most;
  }
  return wavefronts;
}

}  // namespace

Numbers choose_pitches(const SharedArray& array, std::int64_t most_bytes) {
  const std::size_t rank = array.extents.size();
  Numbers padding(rank);
  Numbers best = pitches_with(array, padding);
  if (best.back() * array.element_bytes >= most_bytes) return best;

  const std::int64_t lanes = wavefront_bytes / array.element_bytes;
  std::vector<Numbers> samples;
  samples.reserve(array.accesses.size());
  for (const Spread& spread : array.accesses) samples.push_back(coordinates_of(spread, rank));
  const auto cost_of = [&](const Numbers& pitches) {
    int cost = 0;
    for (const Numbers& sample : samples) cost += count_wavefronts(sample, pitches, lanes);
    return cost;
  };

  // One pitch at a time, slowest first since its padding is the cheapest, until none improves.
  int least = cost_of(best);
  for (bool improved = true; improved;) {
    improved = false;
    for (std::size_t dimension = rank - 1; dimension-- > 0;) {
      Numbers trial = padding;
      for (trial[dimension] = 0; trial[dimension] < lanes; ++trial[dimension]) {
        Numbers pitches = pitches_with(array, trial);
        if (pitches.back() * array.element_bytes > most_bytes) break;
        if (const int cost = cost_of(pitches); cost < least) {
          least = cost;
          best = std::move(pitches);
          padding = trial;
          improved = true;
        }
      }
    }
  }
  return best;
}

}  // namespace tilefly::pass
