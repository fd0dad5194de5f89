// A spectrogram's picture, with time to the right, frequency upward, and power as colour.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/npy.hpp"

namespace tilefly::cli {

class Picture {
 public:
  /// `lowest_bin` goes in the bottom row, and the bins before it at the top.
  Picture(std::int64_t frames, std::int64_t bins, std::int64_t lowest_bin);

  /// `powers` holds `count` frames from `first` on. Frames that are never drawn are silent.
  void draw(std::int64_t first, std::int64_t count, const NpyArray& powers);

  void write(const std::string& path) const;

 private:
  std::int64_t frames_;
  std::int64_t bins_;
  std::int64_t lowest_bin_;
  std::int64_t width_;
  std::int64_t height_;
  std::vector<double> peaks_;  ///< Column by column, from the bottom. Infinite where a power was NaN.
};

}  // namespace tilefly::cli
