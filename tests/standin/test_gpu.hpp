// The GPU that a test runs on, and what a CUDA program might do round the library. It needs no CUDA headers.
#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <string>

namespace tilefly::test {

enum class TestGpu { none, standin, real };

/// What tests/standin/with-gpu chose.
TestGpu test_gpu();

/// The stand-in takes about a microsecond for each value that a kernel handles, so keep its arrays small.
inline bool on_standin() { return test_gpu() == TestGpu::standin; }

/// A stream of the program's own, in a device's primary context, which is current while this lives. Like
/// one from cudaStreamCreate, it waits for the legacy default stream. Failures throw.
class ProgramStream {
 public:
  explicit ProgramStream(int ordinal = 0);

  [[nodiscard]] void* get() const { return stream_.get(); }
  void synchronize() const;

  /// Captures what `queue_work` queues on this stream, in the default, global mode, and returns a function
  /// that launches the graph here. Throws if the capture was ruined.
  [[nodiscard]] std::function<void()> capture(const std::function<void()>& queue_work) const;

 private:
  std::shared_ptr<void> stream_;
};

/// What cudaDeviceReset does.
void reset_device(int ordinal = 0);

/// `fork`, once the other threads are asleep. The stand-in brings AddressSanitizer, whose locks a child would
/// otherwise inherit from a thread that is just starting.
pid_t fork_at_rest();

}  // namespace tilefly::test
