// State that the whole process shares, and that a forked child must find whole. A function-local static needs
// no care of its own: see static_guards.cpp.
#pragma once

#include <array>
#include <cstddef>
#include <mutex>
#include <new>
#include <span>

namespace tilefly {

/// A mutex that a forked child finds unlocked, with its state whole: fork waits until it holds them all. Only
/// for members of an `immortal`.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();
  /// For when the rest of its object could not be made.
  ~ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;

  /// Takes the mutexes that lie in `room` off the list that fork goes through.
  static void forget_within(std::span<const std::byte> room);

 private:
  friend class ForkHandlers;

  ForkSafeMutex* older_ = nullptr;
};

/// While one exists, a fork on another thread waits, for at most two seconds. It is for work that a child
/// could neither finish nor repeat, such as loading a library. They may nest, and never wait for each other.
class ForkDelay {
 public:
  ForkDelay() { begin(); }
  ~ForkDelay() { end(); }
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;

  /// For a delay that is not a scope.
  static void begin();
  static void end();

  /// Whether this process is the child of a fork that stopped waiting while a delay was still open.
  static bool was_cut_short();
};

/// The one `State`, made on first use. It is never destroyed, since programs call us from their own static
/// and thread-local destructors.
template <class State>
State& immortal() {
  // Not on the heap, so that releasing something never needs memory.
  alignas(State) static std::array<std::byte, sizeof(State)> room;
  static auto* const state = [] {
    ForkSafeMutex::forget_within(room);  // A child may be starting over what its parent left half made.
    return new (room.data()) State();
  }();
  return *state;
}

}  // namespace tilefly
