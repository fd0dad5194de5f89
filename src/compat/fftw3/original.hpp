// The program's own FFTW, if it has one. It is never linked, only found among what is already loaded.
#pragma once

#include <tilefly/fftw3/fftw3.h>

#include "compat/fftw3/transform.hpp"

namespace tilefly::fftw {

/// FFTW's planner is for one thread at a time, and many programs forget that. A thread may hold several of
/// these, since FFTW's functions call each other by name and so come back to us.
class PlannerLock {
 public:
  PlannerLock();
  ~PlannerLock();
  PlannerLock(const PlannerLock&) = delete;
  PlannerLock& operator=(const PlannerLock&) = delete;
};

/// One of FFTW's libraries. It is never closed, so it outlives the module that brought it in.
class Library {
 public:
  /// Converts to a pointer to any function.
  struct Function {
    void* address;
    template <class Type>
    operator Type*() const {
      return reinterpret_cast<Type*>(address);
    }
  };

  Library() = default;
  /// The library that would have answered a call to `witness` but for us. A module that was opened locally,
  /// as Python's and Octave's are, has its FFTW out of RTLD_NEXT's reach.
  Library(DType precision, const char* witness);

  /// By its name without the prefix. Null if the library lacks it.
  Function load(const char* name);
  [[nodiscard]] bool has_all() const { return has_all_; }

 private:
  void* find(void* handle, const char* name) const;

  DType precision_ = DType::f64;
  void* handle_ = nullptr;
  bool has_all_ = true;
};

/// The functions of one precision. None of them calls a planner or an execute function by name.
struct Original {
  template <class... Rest>
  using Planner = void* (*)(int, const fftw_iodim64*, int, const fftw_iodim64*, void*, void*, Rest...);
  template <class... Rest>
  using Executor = void (*)(void* plan, void*, void*, Rest...);

  Library library;

  Planner<int, unsigned> plan_dft = library.load("plan_guru64_dft");
  Planner<unsigned> plan_r2c = library.load("plan_guru64_dft_r2c");
  Planner<unsigned> plan_c2r = library.load("plan_guru64_dft_c2r");
  Planner<const int*, unsigned> plan_r2r = library.load("plan_guru64_r2r");
  Planner<void*, void*, unsigned> plan_split_dft = library.load("plan_guru64_split_dft");
  Planner<void*, unsigned> plan_split_r2c = library.load("plan_guru64_split_dft_r2c");
  Planner<void*, unsigned> plan_split_c2r = library.load("plan_guru64_split_dft_c2r");

  void (*execute)(void* plan) = library.load("execute");
  Executor<> execute_dft = library.load("execute_dft");
  Executor<> execute_r2c = library.load("execute_dft_r2c");
  Executor<> execute_c2r = library.load("execute_dft_c2r");
  Executor<> execute_r2r = library.load("execute_r2r");
  Executor<void*, void*> execute_split_dft = library.load("execute_split_dft");
  Executor<void*> execute_split_r2c = library.load("execute_split_dft_r2c");
  Executor<void*> execute_split_c2r = library.load("execute_split_dft_c2r");

  void (*destroy_plan)(void* plan) = library.load("destroy_plan");
  void (*flops)(void* plan, double*, double*, double*) = library.load("flops");
  double (*estimate_cost)(void* plan) = library.load("estimate_cost");
  double (*cost)(void* plan) = library.load("cost");
  char* (*sprint_plan)(void* plan) = library.load("sprint_plan");

  char* (*export_wisdom_to_string)() = library.load("export_wisdom_to_string");
  int (*import_wisdom_from_string)(const char*) = library.load("import_wisdom_from_string");
  void (*forget_wisdom)() = library.load("forget_wisdom");
  void (*set_timelimit)(double) = library.load("set_timelimit");
  void (*cleanup)() = library.load("cleanup");
  int (*alignment_of)(void*) = library.load("alignment_of");

  /// Null if FFTW declines.
  [[nodiscard]] void* plan(const Transform& transform, const Arrays& arrays, unsigned flags) const;
  void execute_on(void* plan, Family family, const Arrays& arrays) const;
};

using ParallelLoop = void (*)(void* (*work)(char*), char* jobs, std::size_t job_size, int job_count,
                              void* data);

/// The functions of FFTW's library for threads or for OpenMP. Each is null if the program lacks it.
struct OriginalThreads {
  Library library{};
  int (*init_threads)() = library.load("init_threads");
  void (*plan_with_nthreads)(int) = library.load("plan_with_nthreads");
  void (*make_planner_thread_safe)() = library.load("make_planner_thread_safe");
  void (*threads_set_callback)(ParallelLoop, void*) = library.load("threads_set_callback");
  void (*cleanup_threads)() = library.load("cleanup_threads");
};

/// Null if there was none when it was first asked for.
const Original* original(DType precision);

/// The FFTW that made a plan which is not ours. It may be too old to have every function, but has those that
/// the program calls. Does not return if there is none.
const Original& maker_of_foreign_plans(DType precision);

struct ForeignFunction {
  void* address = nullptr;
  bool is_of_version_2 = false;  ///< FFTW 2 has some of FFTW 3's names, with other arguments and results.
};

/// What the code at `caller` would have reached under `name` but for us, if anything. Each call searches.
ForeignFunction function_for(const void* caller, const char* name);

/// Searches again while there is none, since a later module may bring it.
OriginalThreads original_threads(DType precision);

/// "fftw" or "fftwf".
constexpr const char* prefix_of(DType precision) { return is_double(precision) ? "fftw" : "fftwf"; }

}  // namespace tilefly::fftw
