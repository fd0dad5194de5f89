// A map that forgets what was used longest ago, to stay under a cap in bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <list>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>

namespace tilefly {

/// Safe to use from many threads. Values are copied out, so they should be cheap to copy, like shared
/// pointers. They are destroyed outside the lock, because releasing what they hold may wait for a GPU.
template <class Key, class Value, class Hash = std::hash<Key>, class Mutex = std::mutex>
class LruCache {
 public:
  explicit LruCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  std::optional<Value> find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = index_.find(key);
    if (found == index_.end()) return std::nullopt;
    entries_.splice(entries_.begin(), entries_, found->second);
    return found->second->value;
  }

  /// Replaces any value under the same key. A value that is larger than the cap is not kept.
  void insert(const Key& key, Value value, std::size_t bytes) {
    Entries added;
    added.push_back({.key = key, .value = std::move(value), .bytes = bytes});
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    if (const auto found = index_.find(key); found != index_.end()) drop(found->second, dropped);
    if (bytes > max_bytes_) return;
    while (bytes > max_bytes_ - bytes_) drop(std::prev(entries_.end()), dropped);
    index_.emplace(key, added.begin());
    entries_.splice(entries_.begin(), added);
    bytes_ += bytes;
  }

  /// Whether any value met the condition.
  template <class Condition>
  bool erase_if(const Condition& condition) {
    Entries dropped;
    const std::scoped_lock lock(mutex_);
    for (auto next = entries_.begin(); next != entries_.end();) {
      if (const auto entry = next++; condition(entry->value)) drop(entry, dropped);
    }
    return !dropped.empty();
  }

  void clear() {
    erase_if([](const Value&) { return true; });
  }

  [[nodiscard]] std::size_t bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
  }

 private:
  struct Entry {
    Key key;
    Value value;
    std::size_t bytes;
  };
  using Entries = std::list<Entry>;

  void drop(typename Entries::iterator entry, Entries& dropped) {
    bytes_ -= entry->bytes;
    index_.erase(entry->key);
    dropped.splice(dropped.end(), entries_, entry);
  }

  std::size_t max_bytes_;
  std::size_t bytes_ = 0;
  mutable Mutex mutex_;
  Entries entries_;  ///< The most recently used is first.
  std::unordered_map<Key, typename Entries::iterator, Hash> index_;
};

}  // namespace tilefly
