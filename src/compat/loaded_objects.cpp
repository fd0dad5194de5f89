#include "compat/loaded_objects.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <bit>
#include <new>
#include <span>
#include <string_view>

#include "base/shared_library.hpp"
#include "compat/dynamic_section.hpp"

namespace tilefly::compat {
namespace {

LoadedObject describe(const dl_phdr_info& loaded) {
  LoadedObject object{.path = loaded.dlpi_name};
  const DynamicSection::Entry* entries = nullptr;
  for (const auto& segment : std::span(loaded.dlpi_phdr, loaded.dlpi_phnum)) {
    const std::uintptr_t start = loaded.dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) entries = std::bit_cast<const DynamicSection::Entry*>(start);
    if (segment.p_type != PT_LOAD) continue;
    object.begin = std::min(object.begin, start);
    object.end = std::max(object.end, start + segment.p_memsz);
  }
  const DynamicSection section(entries, loaded.dlpi_addr);
  object.soname = section.soname();
  section.for_each_name(DT_NEEDED, [&](std::string_view name) { object.needed.emplace_back(name); });
  return object;
}

bool needs(const LoadedObject& object, std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(object.needed,
                             [&](const std::string& name) { return name == file || name == path; });
}

void* open_again(const LoadedObject& object) {
  void* const handle = dlopen(object.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) dlerror();
  return handle;
}

}  // namespace

LoadedObjects::LoadedObjects() {
  // An exception must not pass through the C library, which holds a lock and has an unwinder of its own.
  const auto add = [](dl_phdr_info* loaded, std::size_t /*size*/, void* objects) {
    try {
      static_cast<std::vector<LoadedObject>*>(objects)->push_back(describe(*loaded));
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;
    }
  };
  if (visit_loaded_libraries(add, &objects_) != 0) throw std::bad_alloc();
}

const LoadedObject* LoadedObjects::at(const void* address) const {
  const auto number = std::bit_cast<std::uintptr_t>(address);
  const auto found = std::ranges::find_if(
      objects_, [&](const LoadedObject& object) { return number >= object.begin && number < object.end; });
  return found != objects_.end() ? &*found : nullptr;
}

const LoadedObject* LoadedObjects::ours() const { return at(&noted_unloads); }

// The program, or the module whose dlopen brought `object` in. Its libraries are the scope of them all.
const LoadedObject* LoadedObjects::root_of(const LoadedObject* object) const {
  const LoadedObject* const first_user = std::find_if(
      objects_.data(), object, [&](const LoadedObject& earlier) { return needs(earlier, object->path); });
  return first_user == object ? object : root_of(first_user);
}

// What seems to be the program's definition may be its stub that jumps to ours.
void* LoadedObjects::find(void* handle, const char* name) const {
  void* const address = dlsym(handle, name);
  if (address == nullptr) dlerror();
  const LoadedObject* const owner = at(address);
  const bool is_another = owner != nullptr && owner != objects_.data() && owner != ours() &&
                          !owner->soname.starts_with("libtilefly-");
  return is_another ? address : nullptr;
}

void* LoadedObjects::find(const LoadedObject* object, const char* name) const {
  void* const handle = open_again(*object);
  if (handle == nullptr) return nullptr;
  void* const address = find(handle, name);
  dlclose(handle);
  return address;
}

void* LoadedObjects::bound_for(const void* caller, const char* name) const {
  void* const global = find(RTLD_NEXT, name);
  if (at(caller) == nullptr) return global;
  // The global scope comes first, but only as it was when the caller was loaded.
  const LoadedObject* const root = root_of(at(caller));
  if (global != nullptr && root_of(at(global)) <= root) return global;
  void* const local = find(root, name);
  return local != nullptr ? local : global;
}

void* LoadedObjects::reached_from(const void* code, const char* name) const {
  return at(code) != nullptr ? find(at(code), name) : nullptr;
}

std::vector<void*> LoadedObjects::definitions(const char* name) const {
  std::vector<void*> all;
  for (const LoadedObject& object : objects_) {
    if (void* const address = find(&object, name); at(address) == &object) all.push_back(address);
  }
  return all;
}

void* LoadedObjects::beside(const void* definition, const char* name) const {
  void* const address = reached_from(definition, name);
  return at(address) == at(definition) ? address : nullptr;
}

bool LoadedObjects::was_loaded_before_us(const void* definition) const { return at(definition) < ours(); }

void LoadedObjects::keep_loaded(const void* definition) const { open_again(*at(definition)); }

LoaderCounts loader_counts() {
  LoaderCounts counts;
  visit_loaded_libraries(
      [](dl_phdr_info* first, std::size_t /*size*/, void* result) {
        *static_cast<LoaderCounts*>(result) = {.loads = first->dlpi_adds, .unloads = first->dlpi_subs};
        return 1;
      },
      &counts);
  return counts;
}

}  // namespace tilefly::compat
