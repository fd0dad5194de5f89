// What stands between our C++ and a caller in C or Fortran.
#pragma once

#include <cstdlib>
#include <exception>
#include <memory>

#include "base/host_memory.hpp"
#include "compat/placement.hpp"

namespace tilefly::fftw {

/// A string that the program releases with free().
using CString = std::unique_ptr<char, FreeHostMemory>;

/// For functions that can report failure: an exception becomes a result of 0 or null.
template <class Work>
auto or_nothing(const Work& work) noexcept -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception&) {
    return {};
  }
}

/// For those that cannot.
template <class Work>
auto or_give_up(const char* routine, const Work& work) noexcept {
  try {
    return work();
  } catch (const std::exception& error) {
    compat::give_up(routine, error.what());
  }
}

}  // namespace tilefly::fftw
