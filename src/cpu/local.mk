libinternal_la_SOURCES += \
  src/cpu/dispatch.hpp \
  src/cpu/instruction_sets.cpp \
  src/cpu/instruction_sets.hpp \
  src/cpu/vectors.hpp

## Other folders append the kernels that are compiled once for each instruction set.
simd_sources =
simd_cxxflags = $(AM_CXXFLAGS) -ffp-contract=fast

noinst_LTLIBRARIES += libbaseline.la
libinternal_la_LIBADD += libbaseline.la
libbaseline_la_SOURCES = $(simd_sources)
libbaseline_la_CXXFLAGS = $(simd_cxxflags)

if HAVE_AVX2
noinst_LTLIBRARIES += libavx2.la
libinternal_la_LIBADD += libavx2.la
libavx2_la_SOURCES = $(simd_sources)
libavx2_la_CXXFLAGS = $(simd_cxxflags) $(AVX2_CXXFLAGS) -DTILEFLY_SIMD=avx2 -DTILEFLY_SIMD_BYTES=32
endif

if HAVE_AVX512
noinst_LTLIBRARIES += libavx512.la
libinternal_la_LIBADD += libavx512.la
libavx512_la_SOURCES = $(simd_sources)
libavx512_la_CXXFLAGS = $(simd_cxxflags) $(AVX512_CXXFLAGS) -DTILEFLY_SIMD=avx512 -DTILEFLY_SIMD_BYTES=64
endif
