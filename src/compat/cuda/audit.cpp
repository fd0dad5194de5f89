// libtilefly-audit, for LD_AUDIT. Preloading misses whoever asks one of NVIDIA's libraries by its handle, as
// JAX does, and CuPy for callbacks. The loader lets this module answer with a drop-in's function instead.
//
// It lives in a namespace of its own, and runs inside the loader, perhaps before a drop-in is relocated. So
// it reads only their tables of symbols, and writes only a variable that starts as zeros.
#include <link.h>

#include "compat/cuda/vendor_libraries.hpp"
#include "compat/dynamic_section.hpp"

namespace tilefly::compat::cuda {
namespace {

/// The loader starts each cookie as the object's address.
const link_map* object_of(const std::uintptr_t* cookie) { return std::bit_cast<const link_map*>(*cookie); }

bool is_tileflys(const link_map& object) { return DynamicSection(object).soname().starts_with("libtilefly"); }

// The loader's lock is held whenever these change.
AuditNotes* notes = nullptr;
std::array<const link_map*, vendor_libraries.size()> drop_ins{};

void* audited_function(const link_map& drop_in, std::string_view name) {
  return DynamicSection(drop_in).find_if([&](std::string_view own) {
    return own.size() == audited_prefix.size() + name.size() && own.starts_with(audited_prefix) &&
           own.ends_with(name);
  });
}

/// A later release of cuFFT may have another way to change what a plan computes.
bool has_unknown_setter(const link_map& cufft, const link_map& drop_in) {
  return DynamicSection(cufft).find_if([&](std::string_view name) {
    return (name.starts_with("cufft") || name.starts_with("__cufft")) &&
           name.find("Set") != std::string_view::npos && audited_function(drop_in, name) == nullptr;
  }) != nullptr;
}

/// Whether bindings to the object concern us.
bool note(const link_map& object) {
  const DynamicSection section(object);
  const std::string_view soname = section.soname();
  if (soname == preload_soname && notes == nullptr)
    notes = static_cast<AuditNotes*>(section.find(audit_notes_name));
  bool is_watched = false;
  for (std::size_t index = 0; index < vendor_libraries.size(); ++index) {
    const VendorLibrary& vendor = vendor_libraries[index];
    const link_map*& drop_in = drop_ins[index];
    if (soname == vendor.drop_in && drop_in == nullptr) drop_in = &object;
    const bool is_audited = vendor.is_known_release(soname) && drop_in != nullptr && notes != nullptr &&
                            notes->copies[index] == nullptr &&
                            (vendor.has_getters || !has_unknown_setter(object, *drop_in));
    if (is_audited) notes->copies[index] = &object;
    is_watched = is_watched || is_audited;
  }
  return is_watched;
}

void* binding_for(const link_map& user, const link_map& owner, std::string_view name, void* found,
                  bool is_dlsym) {
  if (&user == &owner || is_tileflys(user)) return found;
  for (std::size_t index = 0; index < vendor_libraries.size() && notes != nullptr; ++index) {
    void* const ours = &owner == notes->copies[index] ? audited_function(*drop_ins[index], name) : nullptr;
    if (ours == nullptr) continue;
    if (!is_dlsym && static_cast<Vendor>(index) == Vendor::cufft) notes->is_cufft_bypassed = true;
    return ours;
  }
  return found;
}

}  // namespace
}  // namespace tilefly::compat::cuda

using namespace tilefly::compat::cuda;

// NOLINTBEGIN(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)

/// The functions below are the same in every version.
unsigned la_version(unsigned version) { return std::min<unsigned>(version, LAV_CURRENT); }

unsigned la_objopen(link_map* object, Lmid_t space, std::uintptr_t* /*cookie*/) {
  if (space != LM_ID_BASE) return 0;
  return note(*object) ? LA_FLG_BINDFROM | LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

unsigned la_objclose(std::uintptr_t* cookie) {
  const link_map* const object = object_of(cookie);
  if (notes != nullptr) std::ranges::replace(notes->copies, object, nullptr);
  return 0;
}

std::uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned /*index*/, std::uintptr_t* user,
                            std::uintptr_t* owner, unsigned* flags, const char* name) {
  return std::bit_cast<std::uintptr_t>(binding_for(*object_of(user), *object_of(owner), name,
                                                   std::bit_cast<void*>(symbol->st_value),
                                                   (*flags & LA_SYMB_DLSYM) != 0));
}

#pragma GCC visibility pop
// NOLINTEND(readability-non-const-parameter, readability-inconsistent-declaration-parameter-name)
