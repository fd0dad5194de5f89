#include "cli/picture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cli/harness/values.hpp"
#include "cli/png.hpp"

namespace tilefly::cli {
namespace {

/// About a large screen. Past it, a pixel shows the strongest of several values, so no click or tone is lost.
constexpr std::int64_t longest_side = 4096;

/// Most of the range of 16-bit sound, and well above the roundoff of single precision.
constexpr double decibels_shown = 80;

constexpr std::uint8_t brightest = 254;
constexpr std::uint8_t not_finite = 255;

/// From black through purple, red and yellow to white, ever lighter. Green stands out from all of them.
Palette heat_palette() {
  constexpr auto stops = std::to_array<std::array<double, 3>>(
      {{0, 0, 0}, {70, 10, 110}, {200, 50, 70}, {250, 170, 30}, {255, 255, 255}});
  Palette palette{};
  for (std::size_t level = 0; level <= brightest; ++level) {
    const double place = static_cast<double>(level * (stops.size() - 1)) / brightest;
    const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    for (std::size_t part = 0; part < 3; ++part) {
      palette.at(level).at(part) = static_cast<std::uint8_t>(std::lround(std::lerp(
          stops.at(stop).at(part), stops.at(stop + 1).at(part), place - static_cast<double>(stop))));
    }
  }
  palette[not_finite] = {0, 255, 0};
  return palette;
}

std::uint8_t level_of(double power, double strongest) {
  if (std::isinf(power)) return not_finite;
  if (power <= 0) return 0;
  const double share = 1 + 10 * std::log10(power / strongest) / decibels_shown;
  return static_cast<std::uint8_t>(std::lround(brightest * std::max(share, 0.0)));
}

}  // namespace

Picture::Picture(std::int64_t frames, std::int64_t bins, std::int64_t lowest_bin)
    : frames_(frames),
      bins_(bins),
      lowest_bin_(lowest_bin),
      width_(std::min(frames, longest_side)),
      height_(std::min(bins, longest_side)),
      peaks_(width_ * height_) {}

void Picture::draw(std::int64_t first, std::int64_t count, const NpyArray& powers) {
  const std::byte* stored = powers.memory.data();
  for (std::int64_t frame = first; frame < first + count; ++frame) {
    const auto column = static_cast<std::int64_t>(static_cast<__int128_t>(frame) * width_ / frames_);
    for (std::int64_t bin = 0; bin < bins_; ++bin, stored += size_of(powers.type)) {
      const std::int64_t row =
          (bin < lowest_bin_ ? bin + bins_ - lowest_bin_ : bin - lowest_bin_) * height_ / bins_;
      const double power = harness::load_real(powers.type, stored);
      double& peak = peaks_[column * height_ + row];
      peak = std::isnan(power) ? std::numeric_limits<double>::infinity() : std::max(peak, power);
    }
  }
}

void Picture::write(const std::string& path) const {
  double strongest = 0;
  for (const double peak : peaks_) strongest = std::isinf(peak) ? strongest : std::max(strongest, peak);
  std::vector<std::uint8_t> pixels(peaks_.size());
  for (std::int64_t column = 0; column < width_; ++column) {
    for (std::int64_t row = 0; row < height_; ++row)
      pixels[(height_ - 1 - row) * width_ + column] = level_of(peaks_[column * height_ + row], strongest);
  }
  write_png(path, pixels, width_, heat_palette());
}

}  // namespace tilefly::cli
