// Which algorithms to compare for a complex transform of a given length.
#include <algorithm>
#include <bit>

#include "base/factors.hpp"
#include "solvers/fft/cpu/transform.hpp"

namespace tilefly::cpu_fft {
namespace {

using Algorithms = std::vector<TransformPointer>;

/// Every prime up to this has an unrolled butterfly, which no convolution beats.
constexpr std::int64_t largest_unrolled_prime = 13;
/// From here on a four-step is about as fast as make_split, has far smaller tables, and can use threads.
constexpr std::int64_t most_split_bytes = 256 << 10;
/// How many divisors on each side of the square root to try as a four-step's rows.
constexpr std::ptrdiff_t four_step_shapes = 4;

void add_convolutions(Algorithms& algorithms, Width width, std::int64_t length) {
  const std::int64_t largest_prime = largest_prime_factor(length);
  if (largest_prime <= largest_unrolled_prime) return;
  // One convolution within another would be slow, and would double the error again.
  if (largest_prime == length && largest_prime_factor(length - 1) <= largest_looped_radix) {
    algorithms.push_back(make_rader(width, length));
  }
  // A single line's convolution must split into whole bundles.
  const std::int64_t unit = width.kernels().bundle.lanes / width.lanes();
  const std::int64_t least = divide_up(2 * length - 1, unit);
  std::int64_t previous = 0;
  for (const std::int64_t prime : {2, 3, 5}) {
    const std::int64_t padded_length = unit * next_smooth(least, prime);
    if (padded_length != previous) algorithms.push_back(make_bluestein(width, length, padded_length));
    previous = padded_length;
  }
}

void add_passes(Algorithms& algorithms, const Kernels& kernels, std::int64_t length) {
  const std::vector<std::int64_t> primes = prime_factors(length);
  std::int64_t rest = 1;
  for (const std::int64_t prime : primes) rest *= prime > largest_looped_radix ? prime : 1;
  if (rest == 1) {
    algorithms.push_back(make_mixed_radix(kernels, choose_radices(kernels, length), 1));
    if (length > 1 && primes.back() > largest_unrolled_prime) rest = primes.back();
  }
  if (rest > 1 && rest < length) {
    algorithms.push_back(make_mixed_radix(kernels, choose_radices(kernels, length / rest), rest));
  }
}

void add_splits(Algorithms& algorithms, Width width, std::int64_t length) {
  if (length > most_split_bytes / width.step()) return;
  const Kernels& kernels = width.kernels();
  for (int radix = 2; radix <= largest_unrolled_radix; ++radix) {
    if (kernels.unrolled[radix].split == nullptr || length % radix != 0) continue;
    if (length / radix >= kernels.bundle.lanes)
      algorithms.push_back(make_split(kernels, radix, length / radix));
  }
}

void add_four_steps(Algorithms& algorithms, const Kernels& kernels, std::int64_t length) {
  std::vector<std::int64_t> all = divisors(length);
  if (all.size() <= 2) return;
  all = {all.begin() + 1, all.end() - 1};
  const std::ptrdiff_t middle = std::ssize(all) / 2;
  for (std::ptrdiff_t index = std::max<std::ptrdiff_t>(middle - four_step_shapes, 0);
       index < std::min(middle + four_step_shapes, std::ssize(all)); ++index) {
    algorithms.push_back(make_four_step(kernels, all[index], length / all[index]));
  }
}

}  // namespace

Algorithms complex_algorithms(Width width, std::int64_t length) {
  Algorithms algorithms;
  if (width.is_single()) {
    if (TransformPointer line = make_dense_line(width.kernels(), length, FftKind::complex))
      algorithms.push_back(std::move(line));
    add_splits(algorithms, width, length);
    add_four_steps(algorithms, width.kernels(), length);
  } else {
    add_passes(algorithms, width.kernels(), length);
  }
  add_convolutions(algorithms, width, length);
  return algorithms;
}

TransformPointer choose_complex(Width width, std::int64_t length) {
  Algorithms algorithms = complex_algorithms(width, length);
  return std::move(*std::ranges::min_element(algorithms, {}, &Transform::cycles));
}

}  // namespace tilefly::cpu_fft
