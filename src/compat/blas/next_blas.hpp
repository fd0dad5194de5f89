// The BLAS that the program would have called without this library.
#pragma once

#include "compat/blas/routines.hpp"

namespace tilefly::blas {

/// The routine under its Fortran name, or null if there is no other BLAS. Only the first call for a routine
/// searches, and the library that it finds stays loaded.
void* next_blas(Routine routine);

}  // namespace tilefly::blas
