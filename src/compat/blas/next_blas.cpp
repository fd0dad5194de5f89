#include "compat/blas/next_blas.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <string_view>

#include "base/log.hpp"
#include "compat/blas/spelling.hpp"
#include "compat/placement.hpp"

namespace tilefly::blas {
namespace {

using compat::LoadedObjects;

/// Has the library that defines `name` sum one value, with a count that is 1 in 32 bits and negative in 64.
/// Every BLAS answers a negative count with 0, and reports no error.
Width width_of(const LoadedObjects& objects, const void* definition, std::string_view name) {
  constexpr auto count = static_cast<Word>(1 - (std::int64_t{1} << 32));
  constexpr Word stride = 1;
  constexpr double value = 1;
  const bool is_cblas = name.find("cblas_") != std::string_view::npos;
  void* const asum =
      objects.beside(definition, Spelling::of(name)(is_cblas ? "cblas_dasum" : "dasum_").c_str());
  // Only on a little-endian machine does a Word begin with its lower half.
  if (asum == nullptr || std::endian::native != std::endian::little) return Width::unknown;
  using CblasAsum = double(Word, const double*, Word);
  using FortranAsum = double(const Word*, const double*, const Word*);
  const double sum = is_cblas ? reinterpret_cast<CblasAsum*>(asum)(count, &value, stride)
                              : reinterpret_cast<FortranAsum*>(asum)(&count, &value, &stride);
  if (sum == value) return Width::bits_32;
  return sum == 0 ? Width::bits_64 : Width::unknown;
}

/// A library that was loaded first and has no level 1, such as a profiler, hands its calls to us.
bool stands_in_front(const LoadedObjects& objects, const void* definition, const char* name) {
  return objects.was_loaded_before_us(definition) && width_of(objects, definition, name) == Width::unknown;
}

/// For a caller that linked no BLAS. One of 32 bits is best, since it reads the sizes of either kind of
/// caller.
void* best_of_all(const LoadedObjects& objects, const char* name) {
  std::vector<void*> all = objects.definitions(name);
  std::erase_if(all, [&](const void* definition) { return stands_in_front(objects, definition, name); });
  const auto best = std::ranges::min_element(
      all, {}, [&](const void* definition) { return width_of(objects, definition, name); });
  return best != all.end() ? *best : nullptr;
}

NextBlas blas_with(const LoadedObjects& objects, void* definition, const char* name, Routine routine) {
  if (definition == nullptr) return {};
  objects.keep_loaded(definition);
  const Routine gemm{.family = Family::gemm, .type = routine.type};
  const auto reached = [&](std::string_view usual_name) {
    return objects.reached_from(definition, Spelling::of(name)(usual_name).c_str());
  };
  void* threads = nullptr;
  for (const char* const getter : {"flexiblas_get_num_threads", "openblas_get_num_threads",
                                   "MKL_Get_Max_Threads", "bli_thread_get_num_threads"}) {
    if (threads == nullptr) threads = reached(getter);
  }
  const NextBlas next{.called = definition,
                      .fortran_routine = reached(routine.fortran_name()),
                      .fortran_gemm = reached(gemm.fortran_name()),
                      .threads = reinterpret_cast<int (*)()>(threads),
                      .width = width_of(objects, definition, name)};
  if (next.width == Width::unknown) {
    log_line("{}: the width of the integers of {} is unknown, so its calls are passed on", name,
             objects.at(definition)->path);
  }
  return next;
}

}  // namespace

const NextBlas& Symbol::bind(const void* caller) noexcept try {
  return bindings_.bind(caller, [&](const LoadedObjects& objects) -> decltype(bindings_)::Found {
    void* const bound = caller != nullptr ? objects.bound_for(caller, name_) : nullptr;
    const bool is_guess = bound == nullptr || stands_in_front(objects, bound, name_);
    const NextBlas next = blas_with(objects, is_guess ? best_of_all(objects, name_) : bound, name_, routine_);
    return {.next = next, .is_provisional = is_guess && next.width != Width::bits_32};
  });
} catch (const std::exception& error) {
  compat::give_up(name_, error.what());
}

}  // namespace tilefly::blas
