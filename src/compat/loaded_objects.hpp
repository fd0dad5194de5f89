// Which definition of a name a caller would have reached if no drop-in stood in front. That depends on the
// caller: a module that was opened locally, as Python's are, has libraries that the others do not see.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

namespace tilefly::compat {

/// The program, or a shared library.
struct LoadedObject {
  std::string path{};
  std::string soname{};
  std::vector<std::string> needed{};
  std::uintptr_t begin = UINTPTR_MAX;
  std::uintptr_t end = 0;
};

/// What was loaded when this was made. No search gives a definition of Tilefly's, or leaves an error for
/// dlerror, and each gives null if it finds nothing.
class LoadedObjects {
 public:
  LoadedObjects();

  /// Null for an address in none of them, such as that of code which was compiled at run time.
  [[nodiscard]] const LoadedObject* at(const void* address) const;

  /// As the loader binds `name` for the code at `caller`. That may find nothing although the name was called:
  /// a call through a pointer, or a tail call, returns to code that never linked it.
  [[nodiscard]] void* bound_for(const void* caller, const char* name) const;

  /// In the library that holds `code`, or in one that it needs.
  [[nodiscard]] void* reached_from(const void* code, const char* name) const;

  /// In the order of loading.
  [[nodiscard]] std::vector<void*> definitions(const char* name) const;

  /// In the library that holds `definition` itself.
  [[nodiscard]] void* beside(const void* definition, const char* name) const;

  [[nodiscard]] bool was_loaded_before_us(const void* definition) const;

  /// For good, so that the program cannot unload what we go on calling.
  void keep_loaded(const void* definition) const;

 private:
  [[nodiscard]] const LoadedObject* ours() const;
  [[nodiscard]] const LoadedObject* root_of(const LoadedObject* object) const;
  [[nodiscard]] void* find(void* handle, const char* name) const;
  [[nodiscard]] void* find(const LoadedObject* object, const char* name) const;

  std::vector<LoadedObject> objects_;
};

/// How many objects the process has loaded and unloaded. Asking takes one of the loader's locks.
struct LoaderCounts {
  std::uint64_t loads = 0;
  std::uint64_t unloads = 0;
};
LoaderCounts loader_counts();

/// LoaderCounts::unloads without the lock. libtilefly-preload renews it after each dlclose; a linked drop-in
/// leaves it at 0, since all its callers have the BLAS that was linked with it.
inline constinit std::atomic<std::uint64_t> noted_unloads = 0;

}  // namespace tilefly::compat
