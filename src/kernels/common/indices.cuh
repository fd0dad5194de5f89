// Index arithmetic for kernels whose sizes come at run time.
#pragma once

#include "kernels/common/language.cuh"

namespace tilefly::kernels {

/// Splits the fastest axis's index off a linear index. The slowest axis's needs no division.
TILEFLY_INLINE Int64 take_index(Int64& number, Int64 length) {
  const Int64 rest = number < length ? 0 : number / length;
  const Int64 index = number - rest * length;
  number = rest;
  return index;
}

/// The index within the first period of an array that repeats. Segments reach a few periods past it at most,
/// and a division's code would be larger than all the rest of a load.
TILEFLY_INLINE Int64 wrapped(Int64 index, Int64 length) {
  while (index < 0 || index >= length) index += index < 0 ? length : -length;
  return index;
}

}  // namespace tilefly::kernels
