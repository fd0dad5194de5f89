// How a drop-in defines one of the vendor's functions.
#pragma once

#include "compat/cuda/vendor_symbol.hpp"

#define TILEFLY_UNPACK(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses)

// Only the attribute survives link-time optimization, and only GCC has it. It ignores [[gnu::symver]].
#if __has_attribute(symver)
#define TILEFLY_EXPORT_AS(function, symbol) __attribute__((symver(symbol)))
#else
#define TILEFLY_EXPORT_AS(function, symbol) \
  }                                         \
  asm(".symver " #function ", " symbol);    \
  extern "C" {
#endif

#define TILEFLY_ENTRY(function, library, name, entry, parameters, arguments)                  \
  __attribute__((visibility("default"))) decltype(library.if_missing) function parameters {   \
    return serve_##name(__builtin_return_address(0), Entry::entry, TILEFLY_UNPACK arguments); \
  }

/// No version is the default one, so dlsym never finds a function that the program's copy may lack.
#define TILEFLY_VERSIONED_ENTRY(version, library, name, entry, ...) \
  TILEFLY_EXPORT_AS(entry##_##name, #name "@" version)              \
  TILEFLY_ENTRY(entry##_##name, library, name, entry, __VA_ARGS__)

/// `parameters` and `arguments` are lists in parentheses, and `library` is an Intercepted. What follows is an
/// expression for the status. It may use `next`, the NextFunction, and `pass_on()`, which calls that.
#define TILEFLY_INTERCEPT(library, name, parameters, arguments, ...)                                  \
  namespace {                                                                                         \
  auto serve_##name(const void* caller, Entry entry, TILEFLY_UNPACK parameters) {                     \
    static constinit VendorSymbol symbol{#name, library.vendor, library.getters};                     \
    const NextFunction& next = *tilefly_private_next_function(&symbol, caller, entry);                \
    const auto pass_on = [&] {                                                                        \
      return reinterpret_cast<decltype(library.if_missing)(*) parameters>(next.address) arguments;    \
    };                                                                                                \
    return next.address == nullptr ? library.if_missing : (__VA_ARGS__);                              \
  }                                                                                                   \
  }                                                                                                   \
  extern "C" {                                                                                        \
  TILEFLY_VERSIONED_ENTRY(TILEFLY_SONAME_12_##library, library, name, cuda_12, parameters, arguments) \
  TILEFLY_VERSIONED_ENTRY(TILEFLY_SONAME_13_##library, library, name, cuda_13, parameters, arguments) \
  TILEFLY_VERSIONED_ENTRY("TILEFLY", library, name, unversioned, parameters, arguments)               \
  TILEFLY_ENTRY(TILEFLY_AUDITED(name), library, name, audited, parameters, arguments)                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tilefly::compat::cuda {

template <class Status>
struct Intercepted {
  Vendor vendor;
  std::span<const char* const> getters;
  Status if_missing;  ///< What a function returns that the program's copy does not have.
};

}  // namespace tilefly::compat::cuda
