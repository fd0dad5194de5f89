// A tone has all its power in one bin. Exits with 77 without a GPU, which Automake counts as a skip.
#include <cmath>
#include <cstdio>
#include <exception>
#include <numeric>

#include "power.h"

int main() try {
  if (!has_gpu()) {
    std::puts("There is no GPU.");
    return 77;
  }
  constexpr int length = 1000;
  constexpr int bin = 440;
  std::vector<float> signal(length);
  for (int i = 0; i < length; ++i) signal[i] = static_cast<float>(std::sin(2 * M_PI * bin * i / length));

  const std::vector<float> power = power_spectrum(signal);
  const double expected = length * length / 4.0;
  const double total = std::accumulate(power.begin(), power.end(), 0.0);
  std::printf("Bin %d has a power of %g, out of %g.\n", bin, power[bin], total);
  return std::abs(power[bin] - expected) + std::abs(total - expected) < 1e-5 * expected ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
