#include "compat/fftw3/contest.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>
#include <exception>
#include <limits>

#include "base/host_memory.hpp"
#include "problem/layout.hpp"

namespace tilefly::fftw {
namespace {

/// A closer result could go the other way in the next run.
constexpr double least_gain = 1.1;

/// The scratch must not be what makes a program run out of memory.
constexpr std::size_t most_bytes = std::size_t{256} << 20;

/// FFTW's plan suits only arrays that are aligned as its own, to at most this.
constexpr std::size_t alignment = 64;

constexpr int rounds = 3;
constexpr std::chrono::duration<double> round_time{100e-6};

/// Zeros, which stay zeros however often they are transformed.
class Scratch {
 public:
  Scratch(const void* like, Extent extent) : memory_(allocate_host(extent.bytes() + alignment)) {
    std::memset(memory_.get(), 0, extent.bytes() + alignment);
    const std::uintptr_t lowest = std::bit_cast<std::uintptr_t>(like) + extent.begin;
    first_ = memory_.get() + lowest % alignment - extent.begin;
  }

  [[nodiscard]] void* data() const { return first_; }

 private:
  HostMemory memory_;
  std::byte* first_;
};

/// Of one run. The runs double, so that reading the clock does not count.
double seconds_of(const Contestant& contestant, const Arrays& arrays) {
  for (int runs = 1;; runs *= 2) {
    const auto start = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run) {
      if (!contestant(arrays)) return std::numeric_limits<double>::infinity();
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (time >= round_time) return time.count() / runs;
  }
}

}  // namespace

bool ours_is_faster(const Transform& transform, const Arrays& arrays, const Contestant& ours,
                    const Contestant& theirs) try {
  const std::vector<Layout> layouts = layouts_of(simplified(transform).problem);
  const Extent in = extent_of(layouts.front());
  const Extent out = extent_of(layouts.back());
  if (std::max(in.bytes(), out.bytes()) > most_bytes) return false;
  const bool in_place = arrays.in == arrays.out;
  const Scratch input(arrays.in, in_place ? covering(in, out) : in);
  const Scratch output(arrays.out, in_place ? Extent{} : out);
  const Arrays scratch{.in = input.data(), .out = in_place ? input.data() : output.data()};
  double our_seconds = std::numeric_limits<double>::infinity();
  double their_seconds = our_seconds;
  for (int round = 0; round < rounds; ++round) {
    our_seconds = std::min(our_seconds, seconds_of(ours, scratch));
    their_seconds = std::min(their_seconds, seconds_of(theirs, scratch));
  }
  return our_seconds * least_gain < their_seconds;
} catch (const std::exception&) {
  return false;  // There is no room for the scratch.
}

}  // namespace tilefly::fftw
