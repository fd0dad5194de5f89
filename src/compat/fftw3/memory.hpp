// fftw_malloc and its relatives. Like FFTW's, this memory is the C library's, so either may free the other's.
#pragma once

#include <cstddef>

#include "base/dtype.hpp"

namespace tilefly::fftw {

/// Null if the size overflows or memory runs out.
void* allocate(std::size_t count, std::size_t bytes_each) noexcept;

/// Equal for addresses that one plan can serve.
int alignment_of(DType precision, void* address) noexcept;

}  // namespace tilefly::fftw
