#include "compat/pace.hpp"

#include <array>
#include <atomic>
#include <cmath>

namespace tilefly::compat {
namespace {

/// The first call starts threads or compiles, and one more may be unlucky.
constexpr int least_calls = 3;

/// It takes no lock, so a fork finds none held.
struct Record {
  void add(double seconds) {
    double known = least_seconds;
    while ((known == 0 || seconds < known) && !least_seconds.compare_exchange_weak(known, seconds)) {
    }
    if (calls < least_calls) ++calls;
  }

  std::atomic<std::uint64_t> key;     ///< 0 while it is free.
  std::atomic<double> least_seconds;  ///< For each operation.
  std::atomic<int> calls;
};

/// Null if there is none, or no room for one: the model then decides alone.
Record* find(std::uint64_t hash, bool adds) {
  constexpr std::size_t most_probes = 16;
  constinit static std::array<Record, 4096> records{};
  const std::uint64_t key = hash | 1U;
  for (std::size_t probe = 0; probe < most_probes; ++probe) {
    Record& record = records[(mixed(key, 0) / (UINT64_MAX / records.size()) + probe) % records.size()];
    std::uint64_t found = record.key;
    if (found == 0 && !adds) return nullptr;
    if ((found == 0 && record.key.compare_exchange_strong(found, key)) || found == key) return &record;
  }
  return nullptr;
}

/// The same transform, or any product, in one precision and on as many threads, with the operations and the
/// bytes each within a factor of two. Other sizes say little: a thin product runs at the speed of memory.
std::uint64_t likeness_of(const HostWork& work, bool on_gpu) {
  std::uint64_t hash = work.identity + 1;
  for (const int trait : {is_double(work.type) ? 1 : 2, work.cpu_threads, std::ilogb(work.operations),
                          std::ilogb(1 + work.bytes_read + work.bytes_written), on_gpu ? 2 : 4})
    hash = mixed(hash, trait);
  return hash;
}

double seconds_of(const HostWork& work, bool on_gpu) {
  const Record* const record = find(likeness_of(work, on_gpu), false);
  return record != nullptr && record->calls >= least_calls ? record->least_seconds * work.operations : 0;
}

}  // namespace

Pace pace_of(const HostWork& work) {
  return {.on_cpu = seconds_of(work, false), .on_gpu = seconds_of(work, true)};
}

void note_pace(const HostWork& work, Executor executor, double seconds) {
  if (Record* const record = find(likeness_of(work, executor == Executor::gpu), true))
    record->add(seconds / work.operations);
}

}  // namespace tilefly::compat
