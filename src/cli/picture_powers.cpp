#include "cli/picture_powers.hpp"

#include <algorithm>
#include <cmath>

#include "base/checked.hpp"
#include "cli/compute.hpp"
#include "cli/harness/values.hpp"

namespace tilefly::cli {
namespace {

/// A part has about this many powers or samples: enough for a GPU, and no burden for the host.
constexpr std::int64_t values_at_once = std::int64_t{1} << 23;

/// The largest sample is brought just under 2 to this power, and the window's under 1. A frame of 2^24
/// samples then has powers under 2^1010, which doubles hold. It is this high to leave room below, since the
/// largest sample may be one that the picture does not show, such as a fill value that the window sets to
/// zero.
constexpr int largest_exponent = 480;

/// Of the largest finite one of `count` real values, as std::frexp gives it.
int exponent_of_largest(DType real, const std::byte* values, std::size_t count) {
  double largest = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const double value = harness::load_real(real, values + index * size_of(real));
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  int exponent = 0;
  std::frexp(largest, &exponent);
  return exponent;
}

/// Fills `part` with the `count` samples from `first` on, each times 2 to the power of `shift`, which is
/// exact.
void copy_scaled(const NpyArray& signal, std::int64_t first, std::int64_t count, int shift,
                 const NpyArray& part) {
  const DType real = real_of(signal.type);
  const std::byte* from = signal.memory.data() + first * size_of(signal.type);
  std::byte* to = part.memory.data();
  for (std::int64_t left = count * parts_of(signal.type); left > 0;
       --left, from += size_of(real), to += sizeof(double))
    harness::store_real(DType::f64, std::ldexp(harness::load_real(real, from), shift), to);
}

}  // namespace

Picture picture_of(const NpyArray& signal, std::int64_t frames, std::int64_t bins, Call call,
                   const std::string& backend) {
  auto& transform = std::get<ShortTimeParameters>(call.parameters);
  const std::int64_t samples = signal.shape.back();
  const std::int64_t frame = std::ssize(transform.window);
  const std::int64_t hop = transform.hop;
  const std::int64_t padding = transform.padding;
  const DType real = real_of(signal.type);
  const int shift = largest_exponent -
                    exponent_of_largest(real, signal.memory.data(), signal.memory.size() / size_of(real));
  const int window_exponent = exponent_of_largest(
      DType::f64, reinterpret_cast<const std::byte*>(transform.window.data()), transform.window.size());
  for (double& weight : transform.window) weight = std::ldexp(weight, -window_exponent);

  const std::int64_t at_once = std::min(frames, divide_up(values_at_once, std::max(bins, hop)));
  const NpyArray part(is_complex(signal.type) ? DType::c128 : DType::f64,
                      {std::min(samples, (at_once - 1) * hop + frame)});
  const NpyArray powers(DType::f64, {at_once, bins});
  Picture picture(frames, bins, is_complex(signal.type) ? divide_up(bins, 2) : 0);
  // Frames that hold only padding stay silent.
  const std::int64_t begin = divide_up(std::max<std::int64_t>(0, padding - frame + 1), hop);
  const std::int64_t end = std::min(frames, divide_up(samples + padding, hop));
  for (std::int64_t first = begin; first < end; first += at_once) {
    const std::int64_t count = std::min(at_once, end - first);
    const std::int64_t start = first * hop - padding;
    const std::int64_t skipped = std::max<std::int64_t>(start, 0);
    const std::int64_t length = std::min(samples - skipped, part.shape.back());
    copy_scaled(signal, skipped, length, shift, part);
    transform.padding = skipped - start;
    call.inputs = {part.view({length}, {1})};
    call.output = powers.view({count, bins}, {bins, 1});
    compute(call, backend);
    picture.draw(first, count, powers);
  }
  return picture;
}

}  // namespace tilefly::cli
