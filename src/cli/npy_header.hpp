// The header of NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstddef>
#include <string>

#include "base/dtype.hpp"
#include "cli/file.hpp"
#include "problem/text_terms.hpp"

namespace tilefly::cli {

struct NpyHeader {
  char kind = 'f';       ///< NumPy's letter: b for bool, i, u, f or c.
  std::size_t size = 0;  ///< Of one element, in bytes.
  bool swapped = false;  ///< Whether its byte order is not this machine's.
  bool fortran_order = false;
  Sizes shape{};
};

/// Leaves the file at the first element. Throws invalid for anything but an array of numbers.
NpyHeader read_npy_header(InputFile& file);

/// All that comes before the elements of a row-major array of f32, f64, c64 or c128.
std::string npy_header_for(DType type, const Sizes& shape);

/// As Python writes a tuple.
std::string shape_text(const Sizes& shape);

}  // namespace tilefly::cli
