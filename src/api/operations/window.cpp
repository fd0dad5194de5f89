#include "api/operations/window.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/checked.hpp"
#include "gpu/memory.hpp"
#include "problem/call.hpp"

namespace tilefly::api {
namespace {

void check_window(const tilefly_array& window) {
  check_array("window", window, TILEFLY_CONJUGATE);
  refuse_exact("window", window);
  const DType type = type_of(window);
  if (type != DType::f32 && type != DType::f64) {
    fail(Status::invalid, "window is {}; it must be f32 or f64", name_of(type));
  }
  if (window.rank != 1 || window.shape[0] < 1 || window.shape[0] > max_window_length) {
    fail(Status::invalid, "window is {}; it must be a vector of 1 to {} values", shape_text(window),
         max_window_length);
  }
  if (window.data == nullptr) fail(Status::invalid, "window.data is NULL; even planning reads the window");
  if (window.memory == TILEFLY_MEMORY_DEVICE || gpu::device_of(window.data)) {
    fail(Status::invalid, "window is on a GPU; keep it on the host, wherever the other arrays are");
  }
  check_alignment("window", window.data, type);
}

/// The largest of the window's values that count as 0. Dividing by one would leave only rounding errors, or
/// its square would underflow.
template <class Real>
double negligible_in(const std::vector<double>& window) {
  const auto [least, most] = std::ranges::minmax(window);
  return std::max<double>(std::max(-least, most) * std::numeric_limits<Real>::epsilon(),
                          std::sqrt(std::numeric_limits<Real>::min()));
}

}  // namespace

std::vector<double> window_values(const tilefly_array* window) {
  if (window == nullptr) fail(Status::invalid, "window is NULL; pass the address of a tilefly_array");
  check_window(*window);
  const std::int64_t stride = stride_of(*window, 0);
  std::vector<double> values(window->shape[0]);
  for (std::int64_t index = 0; index < window->shape[0]; ++index) {
    values[index] = is_double(type_of(*window)) ? static_cast<const double*>(window->data)[index * stride]
                                                : static_cast<const float*>(window->data)[index * stride];
  }
  return values;
}

void check_finite(const std::vector<double>& window, DType precision) {
  const double largest =
      is_double(precision) ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
  for (std::size_t index = 0; index < window.size(); ++index) {
    if (std::abs(window[index]) <= largest) continue;
    fail(Status::invalid, "window[{}] is {}; its values must be finite in {}", index, window[index],
         name_of(precision));
  }
}

std::optional<std::int64_t> first_sample_without_weight(const StftProblem& problem) {
  const std::vector<double>& window = problem.window.values();
  const double negligible =
      is_double(problem.signal_type) ? negligible_in<double>(window) : negligible_in<float>(window);
  const std::int64_t hop = problem.hop;
  const std::int64_t frame = problem.window.length();

  // Positions count from the start of frame 0. Window value i weighs i, i + hop, and so on, once a frame. So
  // positions that are a whole number of hops apart share their values, and no others do.
  std::int64_t first = problem.padding + problem.samples;
  for (std::int64_t phase = 0; phase < std::min(hop, frame); ++phase) {
    std::int64_t position = phase + round_up(std::max<std::int64_t>(problem.padding - phase, 0), hop);
    for (std::int64_t index = phase; index < frame && index <= position; index += hop) {
      if (std::abs(window[index]) > negligible) position = std::max(position, index + problem.frames * hop);
    }
    first = std::min(first, position);
  }
  if (hop > frame) {
    first = std::min(first, problem.padding + std::max<std::int64_t>(frame - problem.padding % hop, 0));
  }
  first -= problem.padding;
  return first < problem.samples ? std::optional(first) : std::nullopt;
}

}  // namespace tilefly::api
