// Pictures in PNG files.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace tilefly::cli {

/// The red, green and blue of each value that a pixel can have.
using Palette = std::array<std::array<std::uint8_t, 3>, 256>;

/// `pixels` has rows of `width`, from the top.
void write_png(const std::string& path, std::span<const std::uint8_t> pixels, std::size_t width,
               const Palette& palette);

}  // namespace tilefly::cli
