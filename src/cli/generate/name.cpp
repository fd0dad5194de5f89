#include "cli/generate/name.hpp"

#include <dlfcn.h>
#include <strings.h>

#include <algorithm>

#include "base/error.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

/// The names of files add a prefix and an ending, and may have 255 bytes.
constexpr std::size_t max_name_bytes = 200;

constexpr std::string_view identifier_letters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// Of C23 and C++26, but for those that have a reserved form anyway.
constexpr std::string_view keywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class co_await co_return "
    "co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert decltype "
    "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if "
    "inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
    "public register reinterpret_cast requires restrict return short signed sizeof static static_assert "
    "static_cast struct switch template this thread_local throw true try typedef typeid typename typeof "
    "typeof_unqual union unsigned using virtual void volatile while xor xor_eq";

/// Macros and the like that a caller is sure to have.
constexpr std::string_view taken_names = "EOF I NULL linux main offsetof std unix";

/// The macros of C11's <stdint.h>, which every generated header includes.
constexpr std::string_view integer_macros =
    "INT16_C INT16_MAX INT16_MIN INT32_C INT32_MAX INT32_MIN INT64_C INT64_MAX INT64_MIN INT8_C INT8_MAX "
    "INT8_MIN INTMAX_C INTMAX_MAX INTMAX_MIN INTPTR_MAX INTPTR_MIN INT_FAST16_MAX INT_FAST16_MIN "
    "INT_FAST32_MAX INT_FAST32_MIN INT_FAST64_MAX INT_FAST64_MIN INT_FAST8_MAX INT_FAST8_MIN "
    "INT_LEAST16_MAX INT_LEAST16_MIN INT_LEAST32_MAX INT_LEAST32_MIN INT_LEAST64_MAX INT_LEAST64_MIN "
    "INT_LEAST8_MAX INT_LEAST8_MIN PTRDIFF_MAX PTRDIFF_MIN SIG_ATOMIC_MAX SIG_ATOMIC_MIN SIZE_MAX UINT16_C "
    "UINT16_MAX UINT32_C UINT32_MAX UINT64_C UINT64_MAX UINT8_C UINT8_MAX UINTMAX_C UINTMAX_MAX UINTPTR_MAX "
    "UINT_FAST16_MAX UINT_FAST32_MAX UINT_FAST64_MAX UINT_FAST8_MAX UINT_LEAST16_MAX UINT_LEAST32_MAX "
    "UINT_LEAST64_MAX UINT_LEAST8_MAX WCHAR_MAX WCHAR_MIN WINT_MAX WINT_MIN";

/// With -I and -L for their folder, our files would hide these: the headers of C, those that the standard
/// headers include, and the libraries that compilers link.
constexpr std::string_view system_files =
    "alloca assert c complex ctype dl endian errno features fenv float gcc gcc_eh gcc_s inttypes iso646 "
    "libintl limits locale m math pthread rt sched setjmp signal stdalign stdarg stdatomic stdbit stdbool "
    "stdckdint stddef stdint stdio stdlib stdnoreturn string strings tgmath threads time uchar unistd wchar "
    "wctype";

bool is_among(std::string_view name, std::string_view words) {
  return std::ranges::count(split_words(words), name) > 0;
}

}  // namespace

void check_function_name(const std::string& name) {
  const auto refuse = [&](std::string_view fault) {
    fail(Status::invalid, "--name {} {}; choose one such as my_transform", in_quotes(name), fault);
  };
  if (name.empty() || name.find_first_not_of(identifier_letters) != std::string::npos ||
      (name.front() >= '0' && name.front() <= '9')) {
    refuse("is not a C identifier");
  }
  if (name.size() > max_name_bytes) refuse(format("has over {} letters", max_name_bytes));
  if (is_among(name, keywords)) refuse("is a keyword of C or C++");
  if (name.starts_with('_') || name.find("__") != std::string::npos || name.ends_with("_t")) {
    refuse("is reserved, like all that start with _, hold __ or end in _t");
  }
  constexpr std::string_view prefix = "tilefly";
  if (strncasecmp(name.c_str(), prefix.data(), prefix.size()) == 0)
    refuse("starts with Tilefly's own prefix");
  // A function named read or gamma would replace the C library's without a word from the linker.
  if (is_among(name, taken_names) || is_among(name, integer_macros) || is_among(name, system_files) ||
      dlsym(RTLD_DEFAULT, name.c_str()) != nullptr) {
    refuse("is taken by the language or its library");
  }
}

}  // namespace tilefly::cli
