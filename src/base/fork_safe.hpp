// State that the whole process shares.
#pragma once

#include <mutex>

namespace tilefly {

/// A mutex that a forked child finds unlocked, with its state whole: fork waits until it holds them all. So
/// no thread may take one while it holds another. Only for objects that are never destroyed.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();

 private:
  static void lock_all();
  static void unlock_all();

  ForkSafeMutex* older_ = nullptr;
};

/// The one `State`, made on first use. It is never destroyed, since programs call us from their own static
/// and thread-local destructors.
template <class State>
State& immortal() {
  static auto* const state = new State();
  return *state;
}

}  // namespace tilefly
