#include "problem/text_windows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace tilefly {
namespace {

/// constant - first cos(x) + second cos(2 x), over one turn.
struct CosineWindow {
  std::string_view name;
  double constant = 0;
  double first = 0;
  double second = 0;

  [[nodiscard]] double at(std::size_t index, std::size_t length) const {
    if (length == 1) return 1;
    const double angle = 2 * std::numbers::pi * static_cast<double>(index) / static_cast<double>(length);
    return constant + second * std::cos(2 * angle) - first * std::cos(angle);
  }

  /// A window that was made in single precision counts too.
  [[nodiscard]] bool gives(const std::vector<double>& values) const {
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (std::abs(values[index] - at(index, values.size())) > std::numeric_limits<float>::epsilon()) {
        return false;
      }
    }
    return true;
  }
};

constexpr auto windows = std::to_array<CosineWindow>({
    {.name = default_window_name, .constant = 0.5, .first = 0.5},
    {.name = "hamming", .constant = 0.54, .first = 0.46},
    {.name = "blackman", .constant = 0.42, .first = 0.5, .second = 0.08},
    {.name = "boxcar", .constant = 1},
    {.name = custom_window_name, .constant = 0.75, .first = 0.25},
});

}  // namespace

std::vector<double> read_window(const Word& name, std::int64_t length) {
  const auto* const window = std::ranges::find(windows, name.text, &CosineWindow::name);
  if (window == windows.end()) name.refuse("one of hann, hamming, blackman, boxcar");
  std::vector<double> values(length);
  for (std::size_t index = 0; index < values.size(); ++index)
    values[index] = window->at(index, values.size());
  return values;
}

std::string_view name_of_window(const std::vector<double>& values) {
  return std::find_if(windows.begin(), windows.end() - 1,
                      [&](const CosineWindow& window) { return window.gives(values); })
      ->name;
}

}  // namespace tilefly
