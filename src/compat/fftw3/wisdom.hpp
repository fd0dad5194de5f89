// FFTW's wisdom means nothing to Tilefly, but a program that imports a file and exports over it must not lose
// any. So it goes to the program's own FFTW, and without one it is kept here.
#pragma once

#include <cstdio>

#include "base/dtype.hpp"

namespace tilefly::fftw {

/// These return 1 for success, and 0 for failure, which leaves the wisdom as it was.
int import_wisdom(DType precision, int (*read_character)(void*), void* data) noexcept;
int import_wisdom_from_string(DType precision, const char* text) noexcept;
int import_wisdom_from_file(DType precision, std::FILE* file) noexcept;
int import_wisdom_from_path(DType precision, const char* path) noexcept;
int import_system_wisdom(DType precision) noexcept;
int export_wisdom_to_path(DType precision, const char* path) noexcept;

/// From malloc. Null if memory runs out.
char* export_wisdom_to_string(DType precision) noexcept;
void export_wisdom_to_file(DType precision, std::FILE* file) noexcept;
void export_wisdom(DType precision, void (*write_character)(char, void*), void* data) noexcept;

void forget_wisdom(DType precision) noexcept;

}  // namespace tilefly::fftw
