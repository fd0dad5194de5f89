// Times a program that meets ever new sizes: each length is transformed once, by tilefly_fft and by cuFFT.
// Usage: new_lengths [COUNT]
#include <cuda_runtime.h>
#include <cufft.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <tilefly/tilefly.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpu_calls.hpp"

namespace {

using tilefly::gpu_calls::require;
using Value = std::complex<float>;

constexpr int shortest = 100;
constexpr int longest = 100000;
constexpr int most_lengths = 10000;

/// Each call takes as many lines as fit in this many values.
constexpr int value_count = 1 << 20;

/// All differ, and their logarithms are uniform.
std::vector<int> draw_lengths(std::size_t count) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same lengths
  std::vector<int> lengths;
  while (lengths.size() < count) {
    const double share = std::ldexp(static_cast<double>(random()), -32);
    const auto length = static_cast<int>(shortest * std::pow(1.0 * longest / shortest, share));
    if (std::ranges::count(lengths, length) == 0) lengths.push_back(length);
  }
  return lengths;
}

/// The first bin of the first line, once the default stream has finished.
Value first_of(const void* spectra) {
  Value bin;
  const tilefly_array from = tilefly_vector(spectra, TILEFLY_C64, 1);
  const tilefly_array to = tilefly_vector(&bin, TILEFLY_C64, 1);
  require(tilefly_copy(&from, &to, nullptr));
  return bin;
}

using Transform = Value (*)(void* in, void* out, int length);

Value by_tilefly(void* in, void* out, int length) {
  const tilefly_array lines = tilefly_matrix(in, TILEFLY_C64, value_count / length, length);
  const tilefly_array spectra = tilefly_matrix(out, TILEFLY_C64, value_count / length, length);
  require(tilefly_fft(&lines, &spectra, TILEFLY_LAST_AXIS, TILEFLY_NORM_NONE, nullptr));
  return first_of(out);
}

Value by_cufft(void* in, void* out, int length) {
  cufftHandle plan = 0;
  require(cufftPlan1d(&plan, length, CUFFT_C2C, value_count / length));
  require(cufftExecC2C(plan, static_cast<cufftComplex*>(in), static_cast<cufftComplex*>(out), CUFFT_FORWARD));
  const Value bin = first_of(out);
  require(cufftDestroy(plan));
  return bin;
}

std::shared_ptr<void> ones_on_device() {
  void* data = nullptr;
  require(tilefly_malloc(&data, value_count * sizeof(Value), TILEFLY_MEMORY_DEVICE, nullptr));
  std::shared_ptr<void> owner(data, tilefly_free);
  const std::vector<Value> ones(value_count, 1);
  const tilefly_array from = tilefly_vector(ones.data(), TILEFLY_C64, value_count);
  const tilefly_array to = tilefly_vector(data, TILEFLY_C64, value_count);
  require(tilefly_copy(&from, &to, nullptr));
  return owner;
}

/// Prints a row, and returns the total. CUDA has started before the clock does.
double time_all(const char* name, Transform transform, const std::vector<int>& lengths) {
  require(cudaSetDevice(0));  // cuFFT runs in the current context.
  const std::shared_ptr<void> in = ones_on_device();
  const std::shared_ptr<void> out = ones_on_device();
  std::vector<double> seconds;
  double total = 0;
  for (const int length : lengths) {
    const auto start = std::chrono::steady_clock::now();
    const Value sum = transform(in.get(), out.get(), length);
    total +=
        seconds.emplace_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    if (!(std::abs(sum / static_cast<float>(length) - 1.0F) < 1e-4F))
      throw std::runtime_error("a wrong result at length " + std::to_string(length));
  }
  std::ranges::sort(seconds);
  std::printf("%-8s %8.2f %10.2f %11.2f\n", name, total, 1e3 * seconds[seconds.size() / 2],
              1e3 * seconds.back());
  return total;
}

/// In a process of its own, so that neither side finds cuFFT's kernels loaded by the other.
double time_apart(const char* name, Transform transform, const std::vector<int>& lengths) {
  void* const shared =
      mmap(nullptr, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::bad_alloc();
  static_cast<void>(std::fflush(stdout));
  const pid_t child = fork();
  if (child == 0) {
    *static_cast<double*>(shared) = time_all(name, transform, lengths);
    static_cast<void>(std::fflush(stdout));
    _exit(0);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
    throw std::runtime_error(std::string(name) + " did not finish");
  return *static_cast<double*>(shared);
}

}  // namespace

int main(int count, char** words) try {
  const int wanted = count > 1 ? std::stoi(words[1]) : 200;
  if (wanted < 1 || wanted > most_lengths)
    throw std::runtime_error("COUNT must be from 1 to " + std::to_string(most_lengths));
  // Our cache cannot be made here, so it stays empty, as does the driver's.
  setenv("TILEFLY_CACHE_DIR", "/dev/null/tilefly", 1);
  setenv("CUDA_CACHE_DISABLE", "1", 1);
  const std::vector<int> lengths = draw_lengths(static_cast<std::size_t>(wanted));
  std::printf("%-8s %8s %10s %11s\n", "library", "total_s", "median_ms", "slowest_ms");
  const double ours = time_apart("Tilefly", by_tilefly, lengths);
  const double theirs = time_apart("cuFFT", by_cufft, lengths);
  std::printf("%d lengths: %.2f times cuFFT's time, and %+.2f s\n", wanted, ours / theirs, ours - theirs);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "new_lengths: %s\n", error.what());
  return 1;
}
