// A loaded object's dynamic section, read without the loader. The audit module uses it in the middle of the
// loader's own work, so it allocates nothing and needs no C++ runtime.
#pragma once

#include <link.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

namespace tilefly::compat {

class DynamicSection {
 public:
  using Entry = ElfW(Dyn);

  /// `base` is what the loader has added to the object's addresses.
  DynamicSection(const Entry* entries, std::uintptr_t base) : entries_(entries), base_(base) {}
  explicit DynamicSection(const link_map& object) : DynamicSection(object.l_ld, object.l_addr) {}

  /// Calls `visit` with the text of each entry that has this tag, such as DT_NEEDED.
  template <class Visit>
  void for_each_name(int tag, const Visit& visit) const {
    const auto* const strings = table<char>(DT_STRTAB);
    for (const Entry* entry = entries_; strings != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag == tag) visit(std::string_view(strings + entry->d_un.d_val));
    }
  }

  /// Empty if it has none.
  [[nodiscard]] std::string_view soname() const {
    std::string_view found;
    for_each_name(DT_SONAME, [&](std::string_view name) { found = name; });
    return found;
  }

  /// The address of the first symbol that it defines whose name `is_wanted`, or null.
  template <class Condition>
  [[nodiscard]] void* find_if(const Condition& is_wanted) const {
    const auto* const strings = table<char>(DT_STRTAB);
    for (const ElfW(Sym) & symbol : std::span(table<ElfW(Sym)>(DT_SYMTAB), symbol_count())) {
      if (symbol.st_shndx != SHN_UNDEF && is_wanted(std::string_view(strings + symbol.st_name)))
        return std::bit_cast<void*>(base_ + symbol.st_value);
    }
    return nullptr;
  }

  [[nodiscard]] void* find(std::string_view wanted) const {
    return find_if([&](std::string_view name) { return name == wanted; });
  }

 private:
  template <class Element>
  [[nodiscard]] const Element* table(int tag) const {
    for (const Entry* entry = entries_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
      if (entry->d_tag != tag) continue;
      // The loader has added the base already, unless the section is read-only. The table lies near it.
      const auto distance = [&](std::uintptr_t address) {
        const auto here = std::bit_cast<std::uintptr_t>(entry);
        return std::max(address, here) - std::min(address, here);
      };
      return std::bit_cast<const Element*>(
          std::ranges::min(entry->d_un.d_ptr, base_ + entry->d_un.d_ptr, {}, distance));
    }
    return nullptr;
  }

  /// Only a hash table tells. GNU's has a header, a Bloom filter, buckets, and a word for each hashed symbol,
  /// whose lowest bit ends its bucket's chain.
  [[nodiscard]] std::size_t symbol_count() const {
    if (const auto* const classic = table<Elf_Symndx>(DT_HASH)) return classic[1];
    const auto* const header = table<std::uint32_t>(DT_GNU_HASH);
    if (header == nullptr) return 0;
    const std::uint32_t first_hashed = header[1];
    const std::span buckets(header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header), header[0]);
    std::uint32_t last = std::ranges::max(buckets);
    if (last < first_hashed) return 0;
    while ((buckets.data()[buckets.size() + last - first_hashed] & 1U) == 0) ++last;
    return last + 1;
  }

  const Entry* entries_;
  std::uintptr_t base_;
};

}  // namespace tilefly::compat
