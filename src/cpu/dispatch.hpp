// From an instruction set to the table that was compiled for it.
#pragma once

#include "base/config.h"
#include "cpu/instruction_sets.hpp"

// A set that is not built is never asked for, so the baseline only fills its place.
#ifdef TILEFLY_HAVE_AVX2
#define TILEFLY_AVX2_NAMESPACE avx2
#else
#define TILEFLY_AVX2_NAMESPACE baseline
#endif
#ifdef TILEFLY_HAVE_AVX512
#define TILEFLY_AVX512_NAMESPACE avx512
#else
#define TILEFLY_AVX512_NAMESPACE baseline
#endif

/// The set's copy of a table that TILEFLY_DECLARE_FOR_EACH_SET declared.
#define TILEFLY_DISPATCH(set, table)                            \
  ((set).vector_bytes == 64   ? TILEFLY_AVX512_NAMESPACE::table \
   : (set).vector_bytes == 32 ? TILEFLY_AVX2_NAMESPACE::table   \
                              : baseline::table)
