libinternal_la_SOURCES += \
  src/solvers/fft/cpu/bluestein.cpp \
  src/solvers/fft/cpu/choice.cpp \
  src/solvers/fft/cpu/four_step.cpp \
  src/solvers/fft/cpu/instruction_sets.cpp \
  src/solvers/fft/cpu/instruction_sets.hpp \
  src/solvers/fft/cpu/kernels.hpp \
  src/solvers/fft/cpu/mixed_radix.cpp \
  src/solvers/fft/cpu/node.cpp \
  src/solvers/fft/cpu/node.hpp \
  src/solvers/fft/cpu/rader.cpp \
  src/solvers/fft/cpu/real.cpp \
  src/solvers/fft/cpu/real_to_real.cpp \
  src/solvers/fft/cpu/solver.cpp \
  src/solvers/fft/cpu/split.cpp \
  src/solvers/fft/cpu/sweep.cpp \
  src/solvers/fft/cpu/table.hpp \
  src/solvers/fft/cpu/table_transform.cpp \
  src/solvers/fft/cpu/table_transform.hpp \
  src/solvers/fft/cpu/task.cpp \
  src/solvers/fft/cpu/task.hpp \
  src/solvers/fft/cpu/transform.hpp \
  src/solvers/fft/cpu/width.hpp

## The kernels, once for each instruction set.
simd_sources = \
  src/solvers/fft/cpu/simd/copies.hpp \
  src/solvers/fft/cpu/simd/kernel_set.cpp \
  src/solvers/fft/cpu/simd/passes.hpp \
  src/solvers/fft/cpu/simd/steps.hpp \
  src/solvers/fft/cpu/simd/vectors.hpp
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
