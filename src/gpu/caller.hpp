// The context and the stream that a program calls us with. A Device stands for one context of a GPU: the
// primary one, or one that the program has made. open_device and current_device go by the thread's current
// one.
#pragma once

#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "gpu/device.hpp"

namespace tilefly::gpu {

/// Starts CUDA, but asks nothing about contexts. Throws no_gpu with the reason.
void require_gpu();

/// Whether it is one of those that mean a stream of the current context, whichever that is.
bool is_default_stream(Stream stream);

/// False only if the stream itself is not being captured. It needs no DeviceScope.
bool may_be_captured(Stream stream);

/// The device in whose context the stream lies. Null for a default stream on a thread without a context.
/// Starts CUDA.
const Device* device_of_stream(Stream stream);

/// The GPU of this ordinal, else the stream's, else the one at `turn`, counting round all from the first. It
/// is in the stream's context if that is on it, else in the thread's current one if that is, else in its
/// primary one.
const Device& open_device(std::optional<int> ordinal, Stream stream, int turn = 0);

/// Throws invalid if the context that the device had in `generation` is gone. `owner` names what was made in
/// it.
void check_generation(const Device& device, std::uint64_t generation, const char* owner);

/// A DeviceScope for queuing the work of something that was made in the device's `generation`, and that may
/// be destroyed before that work is done. Throws invalid if its context is gone, or if `stream` is a default
/// stream and stands for another context's on the same GPU. `owner` names that thing in the message.
class RunScope {
 public:
  RunScope(const Device& device, std::uint64_t generation, Stream stream, const char* owner = "plan");
  ~RunScope();  // NOLINT(performance-trivially-destructible): only without CUDA
  RunScope(const RunScope&) = delete;
  RunScope& operator=(const RunScope&) = delete;

 private:
  const Device* device_;
  std::uint64_t generation_;
  Stream stream_;
  bool pushed_ = false;
};

/// Throws invalid if the stream is not of the context that the device had in `generation`.
void check_context_of(Stream stream, const Device& device, std::uint64_t generation, const char* owner);

/// Calls `queue` in a RunScope.
template <class Queue>
void queue_on(const Device& device, std::uint64_t generation, Stream stream, const char* owner,
              const Queue& queue) {
  const RunScope scope(device, generation, stream, owner);
  try {
    queue();
  } catch (const Error& error) {
    // Only the driver knows whether a stream of another context will do, as one of a green context does.
    if (error.status() == Status::device_error) check_context_of(stream, device, generation, owner);
    throw;
  }
}

/// Whether the address is reserved but has no memory yet, like one that was allocated inside a capture. The
/// driver knows nothing of those until the graph runs. Asking the system takes a microsecond or two.
bool awaits_memory(const void* address);

/// device_of takes an address that awaits memory to be on the caller's GPU. While this lives, the thread's
/// arrays are for use on `stream`, so device_of need ask that only if the stream is being captured.
class ArraysOnStream {
 public:
  explicit ArraysOnStream(Stream stream);
  ~ArraysOnStream();  // NOLINT(performance-trivially-destructible): only without CUDA
  ArraysOnStream(const ArraysOnStream&) = delete;
  ArraysOnStream& operator=(const ArraysOnStream&) = delete;

 private:
  std::optional<Stream> outer_;
};

/// Whether kernels on every GPU can read and write ordinary host memory, as on a GH200. Starts CUDA, and
/// throws no_gpu with the reason.
bool can_use_host_memory();

/// True only in a forked child, or if the driver is not loaded, or so newly that it cannot have allocated.
/// Seldom takes a lock.
bool has_only_ordinary_memory();

/// Whether the address is in pinned host memory. Never starts CUDA, and does not load the driver.
bool is_in_pinned_memory(const void* address);

/// Waits for what the program has queued on the stream, so that the host may use the arrays. Makes no
/// context. Throws unsupported if the stream is being captured.
void wait_for_caller(Stream stream);

}  // namespace tilefly::gpu
