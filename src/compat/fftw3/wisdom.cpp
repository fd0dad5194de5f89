#include "compat/fftw3/wisdom.hpp"

#include <array>
#include <cstring>
#include <string_view>

#include "base/fork_safe.hpp"
#include "compat/fftw3/boundary.hpp"
#include "compat/fftw3/original.hpp"
#include "compat/fftw3/wisdom_text.hpp"

namespace tilefly::fftw {
namespace {

/// Needs the PlannerLock.
Wisdom& kept_wisdom(DType precision) {
  return immortal<std::array<Wisdom, 2>>()[is_double(precision) ? 1 : 0];
}

/// One text has room for one build of FFTW. The latest import is likeliest to be the file that gets replaced.
void keep(DType precision, Wisdom wisdom) {
  Wisdom& kept = kept_wisdom(precision);
  if (kept.heading == wisdom.heading) wisdom.records.merge(kept.records);
  kept = std::move(wisdom);
}

int import_from(DType precision, const CharacterSource& next) {
  std::optional<Wisdom> wisdom = read_wisdom(precision, next);
  if (!wisdom) return 0;
  if (wisdom->records.empty()) return 1;
  const Original* const library = original(precision);
  const PlannerLock lock;
  if (library != nullptr) return library->import_wisdom_from_string(text_of(precision, *wisdom).c_str());
  keep(precision, std::move(*wisdom));
  return 1;
}

}  // namespace

int import_wisdom(DType precision, int (*read_character)(void*), void* data) noexcept {
  return or_nothing([&] { return import_from(precision, [&] { return read_character(data); }); });
}

int import_wisdom_from_string(DType precision, const char* text) noexcept {
  if (text == nullptr) return 0;
  return or_nothing([&] {
    return import_from(precision, [&] { return *text == 0 ? EOF : static_cast<unsigned char>(*text++); });
  });
}

int import_wisdom_from_file(DType precision, std::FILE* file) noexcept {
  if (file == nullptr) return 0;
  return import_wisdom(
      precision, [](void* source) { return std::getc(static_cast<std::FILE*>(source)); }, file);
}

int import_wisdom_from_path(DType precision, const char* path) noexcept {
  std::FILE* const file = std::fopen(path, "re");
  if (file == nullptr) return 0;
  const int imported = import_wisdom_from_file(precision, file);
  static_cast<void>(std::fclose(file));
  return imported;
}

int import_system_wisdom(DType precision) noexcept {
  return import_wisdom_from_path(precision, is_double(precision) ? "/etc/fftw/wisdom" : "/etc/fftw/wisdomf");
}

char* export_wisdom_to_string(DType precision) noexcept {
  return or_nothing([&] {
    const Original* const library = original(precision);
    const PlannerLock lock;
    return library != nullptr ? library->export_wisdom_to_string()
                              : strdup(text_of(precision, kept_wisdom(precision)).c_str());
  });
}

int export_wisdom_to_path(DType precision, const char* path) noexcept {
  const CString text(export_wisdom_to_string(precision));
  std::FILE* const file = text ? std::fopen(path, "we") : nullptr;
  if (file == nullptr) return 0;
  const bool is_written = std::fputs(text.get(), file) >= 0;
  return std::fclose(file) == 0 && is_written ? 1 : 0;
}

void export_wisdom_to_file(DType precision, std::FILE* file) noexcept {
  if (const CString text{export_wisdom_to_string(precision)}) static_cast<void>(std::fputs(text.get(), file));
}

void export_wisdom(DType precision, void (*write_character)(char, void*), void* data) noexcept {
  const CString text(export_wisdom_to_string(precision));
  for (const char character : std::string_view(text ? text.get() : "")) write_character(character, data);
}

void forget_wisdom(DType precision) noexcept {
  or_give_up("fftw_forget_wisdom", [&] {
    const Original* const library = original(precision);
    const PlannerLock lock;
    if (library != nullptr) library->forget_wisdom();
    kept_wisdom(precision) = {};
  });
}

}  // namespace tilefly::fftw
