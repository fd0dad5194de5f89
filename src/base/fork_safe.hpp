// State that the whole process shares.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <new>

namespace tilefly {

/// A mutex that a forked child finds unlocked, with its state whole: fork waits until it holds them all. So
/// no thread may take one while it holds another. Only for objects that are never destroyed.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  /// For when the rest of its object could not be made.
  ~ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;

 private:
  static void lock_all();
  static void unlock_all();

  ForkSafeMutex* older_ = nullptr;
};

/// The one `State`, made on first use. It is never destroyed, since programs call us from their own static
/// and thread-local destructors.
template <class State>
State& immortal() {
  // Not on the heap, so that releasing something never needs memory.
  alignas(State) static std::array<std::byte, sizeof(State)> room;
  static auto* const state = new (room.data()) State();
  return *state;
}

}  // namespace tilefly
