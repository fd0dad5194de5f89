#include "compat/blas/next_blas.hpp"

#include <dlfcn.h>

#include <atomic>
#include <string>

#include "base/config.h"
#include "base/shared_library.hpp"

namespace tilefly::blas {
namespace {

/// A whole BLAS has this routine of level 1. A library without it only stands in front of one, as this one
/// does, and could hand a call back to us.
constexpr const char* mark_of_whole_blas = "daxpy_";

struct Found {
  std::atomic<bool> is_known;
  std::atomic<void*> address;
};

/// Threads may search at once, and find the same. A lock could deadlock with the loader's, or be lost in a
/// fork.
constinit std::array<Found, fortran_names.size()> found_routines{};

Dl_info owner_of(const void* address) {
  Dl_info owner{};
  return address != nullptr && dladdr(address, &owner) != 0 ? owner : Dl_info{};
}

/// The handle is never closed, so that the program cannot unload what we go on calling.
void* kept_loaded(void* address) {
  if (address != nullptr) dlopen(owner_of(address).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return address;
}

/// The search takes in the libraries that this one needs.
void* find_in(const char* library, int mode, const char* name) {
  void* const handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | mode);
  if (handle == nullptr) return nullptr;
  void* const address = dlsym(handle, name);
  const void* const owner = owner_of(address).dli_fbase;
  const bool is_usable = owner != nullptr && owner != owner_of(&found_routines).dli_fbase &&
                         owner == owner_of(dlsym(handle, mark_of_whole_blas)).dli_fbase;
  void* const result = is_usable ? kept_loaded(address) : nullptr;
  dlclose(handle);
  return result;
}

void* search(const char* name) {
  if (void* const next = dlsym(RTLD_NEXT, name)) return kept_loaded(next);
  // RTLD_NEXT does not see a BLAS that was opened locally, as Python opens NumPy's.
  for (const std::string& path : loaded_libraries()) {
    if (void* const loaded = find_in(path.c_str(), RTLD_NOLOAD, name)) return loaded;
  }
#ifdef TILEFLY_BLAS_LIBRARY
  return find_in(TILEFLY_BLAS_LIBRARY, 0, name);
#else
  return nullptr;
#endif
}

}  // namespace

void* next_blas(Routine routine) {
  Found& found = found_routines[routine.index()];
  if (!found.is_known) {
    if (void* const address = search(routine.fortran_name())) found.address = address;
    found.is_known = true;
    dlerror();  // Failed look-ups are not for the program to find.
  }
  return found.address;
}

}  // namespace tilefly::blas
