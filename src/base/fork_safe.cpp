#include "base/fork_safe.hpp"

#include <pthread.h>

namespace tilefly {
namespace {

struct Mutexes {
  std::mutex list_mutex;
  ForkSafeMutex* newest = nullptr;
};

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  [[maybe_unused]] static const int registered = pthread_atfork(lock_all, unlock_all, unlock_all);
  auto& all = immortal<Mutexes>();
  const std::scoped_lock lock(all.list_mutex);
  older_ = all.newest;
  all.newest = this;
}

ForkSafeMutex::~ForkSafeMutex() {
  auto& all = immortal<Mutexes>();
  const std::scoped_lock lock(all.list_mutex);
  ForkSafeMutex** link = &all.newest;
  while (*link != this) link = &(*link)->older_;
  *link = older_;
}

void ForkSafeMutex::lock_all() {
  auto& all = immortal<Mutexes>();
  all.list_mutex.lock();
  for (ForkSafeMutex* mutex = all.newest; mutex != nullptr; mutex = mutex->older_) mutex->lock();
}

void ForkSafeMutex::unlock_all() {
  auto& all = immortal<Mutexes>();
  for (ForkSafeMutex* mutex = all.newest; mutex != nullptr; mutex = mutex->older_) mutex->unlock();
  all.list_mutex.unlock();
}

}  // namespace tilefly
