// How a drop-in defines one of the vendor's functions.
#pragma once

#include "compat/cuda/vendor_symbol.hpp"

#define TILEFLY_UNPACK(...) __VA_ARGS__

/// `parameters` and `arguments` are lists in parentheses, and `library` is an Intercepted. What follows is an
/// expression for the status. It may use `next`, the NextFunction, and `pass_on()`, which calls that.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILEFLY_INTERCEPT(library, name, parameters, arguments, ...)                                        \
  namespace {                                                                                               \
  auto serve_##name(const void* caller, bool is_audited, TILEFLY_UNPACK parameters) {                       \
    static constinit VendorSymbol symbol{#name, library.vendor, library.getters};                           \
    const NextFunction& next = *tilefly_private_next_function(&symbol, caller, is_audited);                 \
    const auto pass_on = [&] {                                                                              \
      return reinterpret_cast<decltype(library.if_missing)(*) parameters>(next.address) arguments;          \
    };                                                                                                      \
    return next.address == nullptr ? library.if_missing : (__VA_ARGS__);                                    \
  }                                                                                                         \
  }                                                                                                         \
  extern "C" [[gnu::visibility("default")]] decltype(library.if_missing) name parameters {                  \
    return serve_##name(__builtin_return_address(0), false, TILEFLY_UNPACK arguments);                      \
  }                                                                                                         \
  extern "C" [[gnu::visibility("default")]] decltype(library.if_missing) TILEFLY_AUDITED(name) parameters { \
    return serve_##name(__builtin_return_address(0), true, TILEFLY_UNPACK arguments);                       \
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
