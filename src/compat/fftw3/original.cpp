#include "compat/fftw3/original.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <memory>

#include "base/fork_safe.hpp"
#include "base/format.hpp"
#include "base/shared_library.hpp"
#include "compat/loaded_objects.hpp"
#include "compat/placement.hpp"

namespace tilefly::fftw {
namespace {

thread_local int locks_held = 0;

std::vector<std::string> loaded_libraries_named_fftw() {
  std::vector<std::string> paths = loaded_libraries();
  std::erase_if(paths, [](const std::string& path) {
    return path.find("fftw3", path.rfind('/') + 1) == std::string::npos;
  });
  return paths;
}

template <bool NeedsAll>
std::unique_ptr<const Original> find_original(DType precision) {
  const Original found{.library = {precision, "plan_guru64_dft"}};
  const bool suffices = NeedsAll ? found.library.has_all() : found.execute != nullptr;
  return suffices ? std::make_unique<Original>(found) : nullptr;
}

std::unique_ptr<const OriginalThreads> find_threads(DType precision) {
  if (original(precision) == nullptr) return nullptr;
  const OriginalThreads found{.library = {precision, "plan_with_nthreads"}};
  return found.init_threads != nullptr ? std::make_unique<OriginalThreads>(found) : nullptr;
}

/// What a search has found for each precision, which is never released. Threads may search at once: a lock
/// could deadlock with the loader's, which is held while a module's constructors plan.
template <class Functions>
class Findings {
 public:
  using Search = std::unique_ptr<const Functions>(DType precision);

  /// Searches at every call, until that succeeds.
  const Functions* until_found(DType precision, Search* search) {
    std::atomic<const Functions*>& kept = slot(precision).functions;
    if (kept != nullptr) return kept;
    std::unique_ptr<const Functions> found = search(precision);
    const Functions* none = nullptr;
    return kept.compare_exchange_strong(none, found.get()) ? found.release() : none;
  }

  /// Searches at the first call.
  const Functions* once(DType precision, Search* search) {
    if (!slot(precision).was_searched) {
      until_found(precision, search);
      slot(precision).was_searched = true;
    }
    return slot(precision).functions;
  }

 private:
  struct Slot {
    std::atomic<const Functions*> functions;
    std::atomic<bool> was_searched;
  };

  Slot& slot(DType precision) { return slots_[is_double(precision) ? 1 : 0]; }

  std::array<Slot, 2> slots_{};
};

constinit Findings<Original> originals;
constinit Findings<Original> late_originals;
constinit Findings<OriginalThreads> threads_libraries;

std::vector<fftw_iodim64> iodims_of(const Axes& axes) {
  std::vector<fftw_iodim64> list;
  for (const Axis& axis : axes)
    list.push_back({.n = axis.length, .is = axis.in_stride, .os = axis.out_stride});
  return list;
}

}  // namespace

Library::Library(DType precision, const char* witness) : precision_(precision) {
  std::vector<std::string> paths = loaded_libraries_named_fftw();
  Dl_info next{};
  if (const void* address = find(RTLD_NEXT, witness); address != nullptr && dladdr(address, &next) != 0) {
    paths.insert(paths.begin(), next.dli_fname);
  }
  // This library, another copy of it, or one that was linked with it.
  const auto is_tilefly = [this](void* handle) {
    const auto* const version = static_cast<const char*>(find(handle, "version"));
    return version != nullptr && std::strstr(version, "tilefly") != nullptr;
  };
  for (const std::string& path : paths) {
    void* const handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    if (find(handle, witness) != nullptr && !is_tilefly(handle)) {
      handle_ = handle;
      break;
    }
    dlclose(handle);
  }
}

Library::Function Library::load(const char* name) {
  void* const address = handle_ == nullptr ? nullptr : find(handle_, name);
  has_all_ = has_all_ && address != nullptr;
  return {address};
}

void* Library::find(void* handle, const char* name) const {
  void* const address = dlsym(handle, format("{}_{}", prefix_of(precision_), name).c_str());
  if (address == nullptr) dlerror();  // The program must not take our failure for its own.
  return address;
}

PlannerLock::PlannerLock() {
  if (locks_held == 0) immortal<ForkSafeMutex>().lock();
  ++locks_held;
}

PlannerLock::~PlannerLock() {
  if (--locks_held == 0) immortal<ForkSafeMutex>().unlock();
}

void* Original::plan(const Transform& transform, const Arrays& arrays, unsigned flags) const {
  const std::vector<fftw_iodim64> axes = iodims_of(transform.problem.axes);
  const std::vector<fftw_iodim64> loops = iodims_of(transform.problem.loops);
  std::vector<int> kinds(transform.problem.real_kinds.size());
  std::ranges::transform(transform.problem.real_kinds, kinds.begin(), fftw_kind_of);

  const auto call = [&](auto planner, auto... rest) {
    const PlannerLock lock;
    return planner(static_cast<int>(axes.size()), axes.data(), static_cast<int>(loops.size()), loops.data(),
                   rest..., flags);
  };
  const auto [in, out, in_imaginary, out_imaginary] = arrays;
  switch (transform.problem.kind) {
    case FftKind::real_to_real: return call(plan_r2r, in, out, kinds.data());
    case FftKind::real_to_complex:
      return transform.is_split ? call(plan_split_r2c, in, out, out_imaginary) : call(plan_r2c, in, out);
    case FftKind::complex_to_real:
      return transform.is_split ? call(plan_split_c2r, in, in_imaginary, out) : call(plan_c2r, in, out);
    default:
      return transform.is_split
                 ? call(plan_split_dft, in, in_imaginary, out, out_imaginary)
                 : call(plan_dft, in, out, transform.is_backward ? FFTW_BACKWARD : FFTW_FORWARD);
  }
}

void Original::execute_on(void* plan, Family family, const Arrays& arrays) const {
  const auto [in, out, in_imaginary, out_imaginary] = arrays;
  switch (family.kind) {
    case FftKind::real_to_real: execute_r2r(plan, in, out); break;
    case FftKind::real_to_complex:
      family.is_split ? execute_split_r2c(plan, in, out, out_imaginary) : execute_r2c(plan, in, out);
      break;
    case FftKind::complex_to_real:
      family.is_split ? execute_split_c2r(plan, in, in_imaginary, out) : execute_c2r(plan, in, out);
      break;
    default:
      family.is_split ? execute_split_dft(plan, in, in_imaginary, out, out_imaginary)
                      : execute_dft(plan, in, out);
  }
}

const Original* original(DType precision) { return originals.once(precision, find_original<true>); }

const Original& maker_of_foreign_plans(DType precision) {
  const Original* maker = original(precision);
  // It may lack a function, or have been loaded after our first search.
  if (maker == nullptr) maker = late_originals.until_found(precision, find_original<false>);
  if (maker == nullptr) compat::give_up(prefix_of(precision), "a plan was never made, or has been destroyed");
  return *maker;
}

ForeignFunction function_for(const void* caller, const char* name) {
  const compat::LoadedObjects objects;
  void* address = objects.bound_for(caller, name);
  if (address == nullptr) {
    const std::vector<void*> all = objects.definitions(name);
    if (all.empty()) return {};
    address = all.front();
  }
  return {.address = address, .is_of_version_2 = objects.beside(address, "fftw_create_plan") != nullptr};
}

OriginalThreads original_threads(DType precision) {
  const OriginalThreads* const found = threads_libraries.until_found(precision, find_threads);
  return found != nullptr ? *found : OriginalThreads{};
}

}  // namespace tilefly::fftw
