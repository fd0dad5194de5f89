// What the parts of a CPU plan have in common: costs, scratch memory and the sharing of work among threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "base/threads.hpp"

namespace tilefly::cpu_fft {

/// What is left of a run's workspace and threads. It is passed by value, so a buffer is free again on return.
struct Resources {
  std::byte* scratch;
  int threads;

  std::byte* take(std::int64_t bytes) {
    scratch += bytes;
    return scratch - bytes;
  }
};

/// A node is cheap to construct, so that alternatives can be compared; only the chosen ones make tables. Its
/// arithmetic never depends on the number of threads.
class Node {
 public:
  Node() = default;
  virtual ~Node() = default;
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  /// Estimated, for one run on one thread.
  [[nodiscard]] virtual double cycles() const = 0;
  [[nodiscard]] virtual std::int64_t scratch_bytes(int threads) const = 0;
  [[nodiscard]] virtual std::string describe() const = 0;
  /// Called once, before the first run. Returns the tables' bytes, the children's included.
  virtual std::size_t make_tables() = 0;
};

/// The size of a buffer for `bytes`: an odd number of cache lines, so that buffers start in different sets.
std::int64_t padded(std::int64_t bytes);

/// What it adds to a pass over `bytes` that its data, `working_set` bytes in all, overflows the caches.
double cache_cycles(std::int64_t bytes, std::int64_t working_set);

/// How many of `threads` are worth waking.
int useful_threads(double cycles, int threads);

/// How threads share independent runs (pieces) of one node: each takes whole pieces or, if those are few
/// and long, all work on each piece together.
class ThreadSplit {
 public:
  /// Whether a piece can use several threads.
  enum Kind : std::uint8_t { whole, divisible };

  ThreadSplit(std::int64_t count, double cycles_each, int threads, Kind kind);

  [[nodiscard]] std::int64_t scratch_bytes(const Node& piece) const {
    return across_ * piece.scratch_bytes(within_);
  }

  /// Calls `body(begin, end, resources)` on ranges of pieces.
  template <class Body>
  void run(std::byte* scratch, const Node& piece, const Body& body) const {
    parallel_for(across_, count_, [&](std::int64_t begin, std::int64_t end, int worker) {
      const std::int64_t offset = worker == 0 ? 0 : worker * piece.scratch_bytes(within_);
      body(begin, end, Resources{.scratch = scratch + offset, .threads = within_});
    });
  }

 private:
  std::int64_t count_;
  int across_ = 1;
  int within_ = 1;
};

}  // namespace tilefly::cpu_fft
