// What one exported name stands in front of, for each library that calls it.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "compat/loaded_objects.hpp"

namespace tilefly::compat {

/// Threads may search at once, and find the same: a lock could deadlock with the loader's, or be lost in a
/// fork.
template <class Next>
class CallerBindings {
 public:
  struct Found {
    Next next;
    bool is_provisional = false;  ///< A library that is loaded later may suit these callers better.
  };

  /// `caller` is the call's return address. Null until `bind` has been called for its library.
  [[nodiscard]] const Next* find(const void* caller) const {
    for (const Binding* known = newest_; known != nullptr; known = known->older) {
      if (known->covers(caller) && known->stamp == known->present_stamp()) return &known->found.next;
    }
    return nullptr;
  }

  /// `search(objects)` gives the Found.
  template <class Search>
  const Next& bind(const void* caller, const Search& search) {
    // Before the search, so that a change during it is noticed at the next call.
    const std::uint64_t loads = loader_counts().loads;
    const std::uint64_t unloads = noted_unloads;

    const LoadedObjects objects;
    const Found found = search(objects);
    const std::uint64_t stamp = found.is_provisional ? loads : unloads;

    const LoadedObject* const library = objects.at(caller);
    const std::uintptr_t page = std::bit_cast<std::uintptr_t>(caller) / page_bytes * page_bytes;
    const std::uintptr_t begin = library != nullptr ? library->begin : page;
    const std::uintptr_t end = library != nullptr ? library->end : page + page_bytes;
    for (Binding* known = newest_; known != nullptr; known = known->older) {
      if (known->begin == begin && known->end == end && known->found.next == found.next &&
          known->found.is_provisional == found.is_provisional) {
        known->stamp = stamp;
        return known->found.next;
      }
    }
    auto* const added =
        new Binding{.begin = begin, .end = end, .found = found, .stamp = stamp, .older = newest_};
    while (!newest_.compare_exchange_weak(added->older, added)) {
    }
    return added->found.next;
  }

 private:
  /// Code that is in no library is known by its page, which is at least this large.
  static constexpr std::uintptr_t page_bytes = 4096;

  /// Never released, since another thread may be reading it.
  struct Binding {
    [[nodiscard]] bool covers(const void* caller) const {
      return std::bit_cast<std::uintptr_t>(caller) - begin < end - begin;
    }

    [[nodiscard]] std::uint64_t present_stamp() const {
      return found.is_provisional ? loader_counts().loads : noted_unloads.load();
    }

    std::uintptr_t begin;
    std::uintptr_t end;
    Found found;
    std::atomic<std::uint64_t> stamp;  ///< present_stamp() when it was last known to hold.
    Binding* older;
  };

  std::atomic<Binding*> newest_ = nullptr;
};

}  // namespace tilefly::compat
