// Loops shared among CPU threads. The pool starts on first need, starts afresh in a forked child, and stops
// when the library is unloaded.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tilefly {

/// A borrowed loop body, which unlike std::function never allocates.
struct LoopBody {
  const void* closure;
  void (*call)(const void* closure, std::int64_t begin, std::int64_t end, int worker);
};

void run_on_pool(int threads, std::int64_t count, LoopBody body);

/// Calls `body(begin, end, worker)` on ranges that together cover 0 to `count` once, and returns when all are
/// done. There are min(threads, count) ranges of nearly equal size, numbered by `worker`, so the split never
/// depends on timing and each range can own a part of the workspace. The caller takes ranges too. It may be
/// called from many threads at once and from inside a body. The first exception from a body is rethrown.
template <class Body>
void parallel_for(int threads, std::int64_t count, const Body& body) {
  if (count <= 0) return;
  if (threads <= 1 || count == 1) {
    body(std::int64_t{0}, count, 0);
    return;
  }
  run_on_pool(
      threads, count,
      {.closure = &body, .call = [](const void* closure, std::int64_t begin, std::int64_t end, int worker) {
         (*static_cast<const Body*>(closure))(begin, end, worker);
       }});
}

/// For uneven work. Calls `body(index)` for every index below `count`. Each thread takes the lowest that is
/// left.
template <class Body>
void run_jobs(int threads, std::size_t count, const Body& body) {
  std::atomic<std::size_t> next = 0;
  parallel_for(threads, threads, [&](std::int64_t, std::int64_t, int) {
    for (std::size_t index = next++; index < count; index = next++) body(index);
  });
}

}  // namespace tilefly
