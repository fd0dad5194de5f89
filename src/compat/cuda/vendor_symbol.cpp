#include "compat/cuda/vendor_symbol.hpp"

#include <algorithm>
#include <exception>

#include "compat/dynamic_section.hpp"
#include "compat/placement.hpp"
#include "compat/tally.hpp"

extern "C" {
[[gnu::visibility("default")]] constinit tilefly::compat::cuda::AuditNotes tilefly_private_audited_notes{};
}

namespace tilefly::compat::cuda {
namespace {

using Found = CallerBindings<NextFunction>::Found;

bool has_soname(const LoadedObject* object, std::initializer_list<std::string_view> beginnings) {
  return object != nullptr && std::ranges::any_of(beginnings, [&](std::string_view beginning) {
           return object->soname.starts_with(beginning);
         });
}

bool is_vendors(const LoadedObject* object) { return has_soname(object, {"libcufft", "libcublas"}); }

const VendorLibrary& library_of(const VendorSymbol& symbol) {
  return vendor_libraries[static_cast<std::size_t>(symbol.vendor)];
}

/// A reference to NVIDIA's function has its library's soname as its version. So the loader passes over
/// another release's, wherever that is, but not a tracer's. After a tail call, `caller` has nothing to do
/// with either.
void* linked_function(const LoadedObjects& objects, const VendorSymbol& symbol, const void* caller,
                      Entry entry) {
  void* const bound = objects.bound_for(caller, symbol.name);
  if (entry == Entry::unversioned || (bound != nullptr && !is_vendors(objects.at(bound)))) return bound;
  const std::string_view version = library_of(symbol).sonames[static_cast<std::size_t>(entry)];
  void* const own = objects.reached_from(caller, symbol.name);
  std::vector<void*> candidates = objects.definitions(symbol.name);
  candidates.insert(candidates.begin(), {bound, own});
  const auto found = std::ranges::find_if(
      candidates, [&](const void* address) { return has_soname(objects.at(address), {version}); });
  if (found != candidates.end()) return *found;
  // A wheel may bundle the library under another soname.
  return own != nullptr ? own : bound;
}

void* function_for(const LoadedObjects& objects, const VendorSymbol& symbol, const void* caller,
                   Entry entry) {
  if (entry == Entry::audited) return in_audited_copy(symbol.vendor, symbol.name);
  if (void* const linked = linked_function(objects, symbol, caller, entry)) return linked;
  const std::vector<void*> all = objects.definitions(symbol.name);
  return all.empty() ? nullptr : all.front();
}

Refusal refusal_for(const LoadedObjects& objects, const VendorSymbol& symbol, const NextFunction& next) {
  const VendorLibrary& vendor = library_of(symbol);
  const auto getters = std::span(next.getters).first(symbol.getters.size());
  if (!vendor.is_known_release(objects.at(next.address)->soname) || std::ranges::count(getters, nullptr) > 0)
    return "it goes to a library other than those of CUDA 12 and 13";
  if (!vendor.has_getters && next.address != in_audited_copy(symbol.vendor, symbol.name))
    return "its plan could change unseen in this copy of cuFFT";
  return nullptr;
}

Found search(const LoadedObjects& objects, const VendorSymbol& symbol, const void* caller, Entry entry) {
  NextFunction next{.name = symbol.name, .address = function_for(objects, symbol, caller, entry)};
  if (next.address == nullptr) {
    next.refusal = "the program has no such function";
    return {.next = next, .is_provisional = true};
  }
  objects.keep_loaded(next.address);
  std::ranges::transform(symbol.getters, next.getters.begin(),
                         [&](const char* name) { return objects.beside(next.address, name); });
  // cuBLAS calls cuBLASLt for its own routines, which are no calls of the program's.
  const bool is_inner_call = has_soname(objects.at(caller), {"libcufft.so", "libcublas", "libtilefly"});
  const bool is_nvidias = is_inner_call || has_soname(objects.at(caller), {"libcusolver", "libcudnn"});
  next.refusal = is_nvidias ? "it is a step of one of NVIDIA's routines" : refusal_for(objects, symbol, next);
  next.is_tallied = tally_sheet() != nullptr && !is_inner_call;
  next.is_forced = backend() == Backend::gpu;
  return {.next = next};
}

}  // namespace

void* in_audited_copy(Vendor vendor, const char* name) {
  const link_map* const copy = tilefly_private_audited_notes.copies[static_cast<std::size_t>(vendor)];
  return copy != nullptr ? DynamicSection(*copy).find(name) : nullptr;
}

Refusal check_cufft_bindings() {
  return tilefly_private_audited_notes.is_cufft_bypassed
             ? "its plan could change unseen in a module that binds to cuFFT directly"
             : nullptr;
}

}  // namespace tilefly::compat::cuda

const tilefly::compat::cuda::NextFunction* tilefly_private_next_function(
    tilefly::compat::cuda::VendorSymbol* symbol, const void* caller,
    tilefly::compat::cuda::Entry entry) noexcept try {
  using namespace tilefly::compat;
  auto& bindings = symbol->bindings[static_cast<std::size_t>(entry)];
  if (const cuda::NextFunction* const known = bindings.find(caller)) return known;
  return &bindings.bind(
      caller, [&](const LoadedObjects& objects) { return cuda::search(objects, *symbol, caller, entry); });
} catch (const std::exception& error) {
  tilefly::compat::give_up(symbol->name, error.what());
}
