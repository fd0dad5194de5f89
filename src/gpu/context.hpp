// The contexts that we work in, and the ownership of what is made in them. For this folder alone.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "gpu/device.hpp"
#include "gpu/driver.hpp"
#include "gpu/pool.hpp"
#include "gpu/queued_work.hpp"

namespace tilefly::gpu {

/// One context, from its making to its end.
struct ContextState {
  CUcontext handle = nullptr;
  std::uint64_t id = 0;  ///< The driver never gives two contexts the same one; it does reuse their handles.

  /// The handle of a destroyed context must not be passed to the driver, unless it is a primary one. So in
  /// any other we keep a byte of pinned memory, which goes with it, and ask about that address.
  void* marker = nullptr;
  unsigned long long marker_id = 0;

  [[nodiscard]] bool is_alive() const;

  /// The context that holds the marker, or null. What a green context allocates or loads belongs to its GPU's
  /// primary context, and stays there when the green one is destroyed.
  [[nodiscard]] CUcontext marker_context() const;
};

enum class Release : std::uint8_t {
  /// Streams and events. The driver keeps them until their work is done, and refuses them after the end of a
  /// green context.
  at_once,
  /// Memory and modules, which outlive a green context.
  after_queued_work,
  /// The same for the handles of cuFFT and cuBLAS, but they hold events, and so cannot outlive one.
  within_context,
};

/// Something that was made in a context.
struct Owned {
  ContextState state;
  void* handle = nullptr;
  std::function<void(void*)> release;
  Release when = Release::after_queued_work;
};

/// What a Device works in. When its context is gone it takes up another, as a new generation.
class Context {
 public:
  Context() = default;
  virtual ~Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Nothing if the program has destroyed it, and no other has taken its place.
  virtual std::optional<ContextState> state() = 0;

  /// It may be gone. This never makes a context.
  virtual ContextState last_state() = 0;

  QueuedWork& queued_work() { return queued_work_; }

  /// These enter the context, if it is still there.
  void observe_queued_work() noexcept { within(&QueuedWork::observe); }
  void wait_for_queued_work() noexcept { within(&QueuedWork::wait); }

  /// Takes over the list's entries, so it allocates nothing.
  void postpone_release(std::list<Owned>& owned);
  std::list<Owned> take_postponed();

 private:
  void within(void (QueuedWork::*action)(std::uint64_t)) noexcept;

  QueuedWork queued_work_;
  std::mutex postponed_mutex_;
  std::list<Owned> postponed_;
};

/// Made on first use, and again after the program has reset the device.
class PrimaryContext final : public Context {
 public:
  explicit PrimaryContext(CUdevice device) : device_(device) {}

  std::optional<ContextState> state() override;
  ContextState last_state() override;

  /// Neither makes the context.
  [[nodiscard]] bool is_known_as(CUcontext handle) const { return handle == handle_; }
  [[nodiscard]] bool is_active() const;

 private:
  ContextState retain();

  CUdevice device_;
  std::mutex mutex_;
  std::atomic<CUcontext> handle_ = nullptr;
  std::atomic<std::uint64_t> id_ = 0;
};

/// One that the program has made itself, as PyCUDA does, and may destroy without a word to us.
class ProgramContext final : public Context {
 public:
  std::optional<ContextState> state() override;
  ContextState last_state() override;

  /// Whether it stands for the context of this id.
  [[nodiscard]] bool has_id(std::uint64_t id) const { return id == id_; }

  /// Takes up the current context, unless it still has one.
  bool adopt(CUcontext current, std::uint64_t id);

 private:
  std::mutex mutex_;
  ContextState state_;
  std::atomic<std::uint64_t> id_ = 0;
};

Context& context_of(const Device& device);
Pool& pool_of(const Device& device);

void for_each_context(CUdevice device, void (Context::*action)());

/// The first GPU that has a primary context by now, in that context. Null if there is none.
const Device* active_primary_device();

/// Makes a context current for its own lifetime.
class PushedContext {
 public:
  explicit PushedContext(CUcontext context);
  ~PushedContext();
  PushedContext(const PushedContext&) = delete;
  PushedContext& operator=(const PushedContext&) = delete;
};

/// Owns something that was just made on `device`. The last owner, on any thread, calls `release` in the
/// device's context and outside any capture; but not after a fork or during exit, nor if the thing has gone
/// with its context.
///
/// A call may evict from a cache what belongs to another context, which another thread is free to destroy
/// just then. That release is postponed until something is next made or released in its own context.
std::shared_ptr<void> own(const Device& device, void* handle, const std::function<void(void*)>& release,
                          Release when = Release::after_queued_work);

/// It cannot be captured.
inline bool is_legacy_stream(Stream stream) { return stream == nullptr || stream == CU_STREAM_LEGACY; }

/// Unlike its handle, it is never another stream's.
unsigned long long id_of(Stream stream);

inline CUstream handle_of(Stream stream) { return static_cast<CUstream>(stream); }

}  // namespace tilefly::gpu
