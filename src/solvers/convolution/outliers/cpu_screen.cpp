#include "solvers/convolution/outliers/cpu_screen.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>

#include "base/checked.hpp"
#include "base/threads.hpp"
#include "kernels/outliers/passages.cuh"

namespace tilefly::outliers {
namespace {

template <class Value>
Key peak_of(std::span<Value> values) {
  Key peak = 0;
  for (const Value value : values) peak = std::max(peak, key_of(value));
  return peak;
}

template <class Value>
void remove_from(Key threshold, std::span<Value> values) {
  for (Value& value : values) value = key_of(value) < threshold ? value : Value{};
}

/// Of some groups of samples, without those over the ceiling.
template <class Real>
struct Summary {
  using Bits = KeyLayout<Real>;

  BandSummary<Real> magnitudes{};
  LargestPeaks peaks{};
  std::array<std::int64_t, Bits::band_count> groups{};  ///< By the band of their peak.
  bool has_removed = false;

  /// Sets the samples over the ceiling to 0.
  template <class Value>
  void add_group(std::span<Value> group, Key ceiling) {
    Key peak = peak_of(group);
    if (peak >= ceiling) {
      remove_from(ceiling, group);
      has_removed = true;
      peak = peak_of(group);
    }
    for (const Value value : group.first(peak < Bits::least_fill() ? 1 : group.size()))
      magnitudes.add(key_of(value), peak);
    peaks.add(peak);
    ++groups[Bits::band_of(peak)];
  }

  void add(const Summary& other) {
    magnitudes.add(other.magnitudes);
    peaks.add(other.peaks);
    std::ranges::transform(groups, other.groups, groups.begin(), std::plus{});
    has_removed = has_removed || other.has_removed;
  }

  /// The key from which samples swamp the rest, or no_outliers. Each output's sum has so many `terms`.
  [[nodiscard]] Key threshold(double terms) const {
    const Key swamping = swamping_key(magnitudes, [&](int lowest, int band) {
      const std::int64_t parts = std::reduce(groups.begin(), groups.end());
      const std::int64_t below = std::reduce(groups.begin() + lowest, groups.begin() + band);
      const std::int64_t above = std::reduce(groups.begin() + band, groups.end());
      const double products = terms * static_cast<double>(above) / static_cast<double>(parts);
      if (above > few_parts && is_passage<Real>(peaks, band, products)) return counts_of_passage();
      return GapCounts{.parts = parts, .below = below, .above = above, .products = products};
    });
    if (swamping == no_outliers) return no_outliers;
    // The gap is between the groups' peaks. A lesser outlier beside a peak may lie in it, and must go too.
    int first_empty = Bits::band_of(swamping);
    while (first_empty > 1 && magnitudes.bands.next_from(first_empty - 1) >= first_empty) --first_empty;
    return static_cast<Key>(first_empty) << Bits::band_shift;
  }
};

}  // namespace

CpuScreen::CpuScreen(const Geometry& geometry, signal::ItemShape segment, const Target& target)
    : geometry_(geometry),
      segment_(std::move(segment)),
      measure_(format("measure_{}", name_of(real_of(segment_.type()))), target),
      threads_(target.threads) {}

bool CpuScreen::operator()(std::byte* segments, std::int64_t count, Key* thresholds) const {
  return visit_value_type(segment_.type(), [&]<class Real, class Value> {
    return screen<Real, Value>(segments, count, thresholds);
  });
}

template <class Real, class Value>
bool CpuScreen::screen(std::byte* segments, std::int64_t count, Key* thresholds) const {
  using Bits = KeyLayout<Real>;
  signal::Peaks peaks;
  measure_(signal::MeasureArguments{.rows = {.count = 1,
                                             .length = count * segment_.bytes() / std::int64_t{sizeof(Real)}},
                                    .values = segments,
                                    .peaks = &peaks},
           nullptr);
  const bool has_gap = Bits::band_of(peaks.highest) - Bits::band_of(peaks.lowest) > swamping_gap ||
                       peaks.highest >= Bits::least_fill();
  if (peaks.highest < geometry_.ceiling && !(geometry_.can_swamp && has_gap)) return false;
  for (std::int64_t index = 0; index < count; ++index)
    thresholds[index] = remove_outliers<Real>(reinterpret_cast<Value*>(segments + index * segment_.bytes()));
  return true;
}

template <class Real, class Value>
Key CpuScreen::remove_outliers(Value* segment) const {
  const std::int64_t width = segment_.sizes()[0];
  const std::int64_t row_groups = divide_up(width, geometry_.group);
  const std::int64_t parts = segment_.rows() * row_groups;
  const Key ceiling = geometry_.ceiling;

  // Rows are cut into whole groups, so that threads can share a single one.
  const auto each_stretch = [&](std::int64_t begin, std::int64_t end, auto visit) {
    for (std::int64_t row = begin / row_groups; row * row_groups < end; ++row) {
      const std::int64_t first = std::max<std::int64_t>(begin - row * row_groups, 0) * geometry_.group;
      const std::int64_t last = std::min((end - row * row_groups) * geometry_.group, width);
      visit(std::span(segment + row * segment_.pitch() + first, static_cast<std::size_t>(last - first)));
    }
  };

  Summary<Real> summary;
  std::mutex mutex;
  parallel_for(threads_, parts, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    Summary<Real> own;
    each_stretch(begin, end, [&](std::span<Value> values) {
      while (!values.empty()) {
        const std::span<Value> group = values.first(std::min<std::size_t>(geometry_.group, values.size()));
        values = values.subspan(group.size());
        own.add_group(group, ceiling);
      }
    });
    const std::scoped_lock lock(mutex);
    summary.add(own);
  });

  // Amid silence, as at a stream's start, every ordinary sample may share its group with an outlier.
  const std::int64_t silent = summary.groups[0];
  if (parts - silent <= std::min<std::int64_t>(few_parts, silent)) {
    each_stretch(0, parts, [&](std::span<Value> values) {
      for (const Value value : values) summary.magnitudes.bands.add(KeyLayout<Real>::band_of(key_of(value)));
    });
  }

  const Key threshold = geometry_.can_swamp ? summary.threshold(geometry_.products) : no_outliers;
  if (threshold == no_outliers) return summary.has_removed ? geometry_.ceiling : no_outliers;
  parallel_for(threads_, parts, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
    each_stretch(begin, end, [&](std::span<Value> values) { remove_from(threshold, values); });
  });
  return threshold;
}

}  // namespace tilefly::outliers
