#include "compat/blas/next_blas.hpp"

#include <algorithm>
#include <exception>
#include <string_view>

#include "base/log.hpp"
#include "compat/placement.hpp"

namespace tilefly::blas {
namespace {

using compat::LoadedObjects;

/// Code that is in no library is known by its page, which is at least this large.
constexpr std::uintptr_t page_bytes = 4096;

/// Has the library that defines `name` sum one value, with a count that is 1 in 32 bits and negative in 64.
/// Every BLAS answers a negative count with 0, and reports no error.
Width width_of(const LoadedObjects& objects, const void* definition, std::string_view name) {
  constexpr auto count = static_cast<Word>(1 - (std::int64_t{1} << 32));
  constexpr Word stride = 1;
  constexpr double value = 1;
  const bool is_cblas = name.starts_with("cblas_");
  void* const asum = objects.beside(definition, is_cblas ? "cblas_dasum" : "dasum_");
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
  const NextBlas next{.called = definition,
                      .fortran_routine = objects.reached_from(definition, routine.fortran_name()),
                      .fortran_gemm = objects.reached_from(definition, gemm.fortran_name()),
                      .width = width_of(objects, definition, name)};
  if (next.width == Width::unknown) {
    log_line("{}: the width of the integers of {} is unknown, so its calls are passed on", name,
             objects.at(definition)->path);
  }
  return next;
}

}  // namespace

const NextBlas& Symbol::bind(const void* caller) noexcept try {
  // Before the search, so that a change during it is noticed at the next call.
  const std::uint64_t loads = compat::loader_counts().loads;
  const std::uint64_t unloads = compat::noted_unloads;

  const LoadedObjects objects;
  void* const bound = caller != nullptr ? objects.bound_for(caller, name_) : nullptr;
  const bool is_guess = bound == nullptr || stands_in_front(objects, bound, name_);
  const NextBlas next = blas_with(objects, is_guess ? best_of_all(objects, name_) : bound, name_, routine_);
  const bool is_provisional = is_guess && next.width != Width::bits_32;
  const std::uint64_t stamp = is_provisional ? loads : unloads;

  const compat::LoadedObject* const library = objects.at(caller);
  const std::uintptr_t page = std::bit_cast<std::uintptr_t>(caller) / page_bytes * page_bytes;
  const std::uintptr_t begin = library != nullptr ? library->begin : page;
  const std::uintptr_t end = library != nullptr ? library->end : page + page_bytes;
  for (Binding* known = newest_; known != nullptr; known = known->older) {
    if (known->begin == begin && known->end == end && known->next == next &&
        known->is_provisional == is_provisional) {
      known->stamp = stamp;
      return known->next;
    }
  }
  auto* const added = new Binding{.begin = begin,
                                  .end = end,
                                  .next = next,
                                  .is_provisional = is_provisional,
                                  .stamp = stamp,
                                  .older = newest_};
  while (!newest_.compare_exchange_weak(added->older, added)) {
  }
  return added->next;
} catch (const std::exception& error) {
  compat::give_up(name_, error.what());
}

}  // namespace tilefly::blas
