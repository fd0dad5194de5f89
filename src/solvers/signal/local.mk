libinternal_la_SOURCES += \
  src/solvers/signal/chunks.cpp \
  src/solvers/signal/chunks.hpp \
  src/solvers/signal/cpu_steps.hpp \
  src/solvers/signal/items.cpp \
  src/solvers/signal/items.hpp \
  src/solvers/signal/step.cpp \
  src/solvers/signal/step.hpp

## The CPU's steps, once for each instruction set. Unlike the transforms, they rely on the vectoriser.
signal_cxxflags = -ftree-vectorize -fno-math-errno -fno-trapping-math

noinst_LTLIBRARIES += libsignal_baseline.la
libbaseline_la_LIBADD = libsignal_baseline.la
libsignal_baseline_la_SOURCES = src/solvers/signal/cpu_steps.cpp
libsignal_baseline_la_CXXFLAGS = $(libbaseline_la_CXXFLAGS) $(signal_cxxflags)

if HAVE_AVX2
noinst_LTLIBRARIES += libsignal_avx2.la
libavx2_la_LIBADD = libsignal_avx2.la
libsignal_avx2_la_SOURCES = src/solvers/signal/cpu_steps.cpp
libsignal_avx2_la_CXXFLAGS = $(libavx2_la_CXXFLAGS) $(signal_cxxflags)
endif

if HAVE_AVX512
noinst_LTLIBRARIES += libsignal_avx512.la
libavx512_la_LIBADD = libsignal_avx512.la
libsignal_avx512_la_SOURCES = src/solvers/signal/cpu_steps.cpp
libsignal_avx512_la_CXXFLAGS = $(libavx512_la_CXXFLAGS) $(signal_cxxflags)
endif

$(libsignal_baseline_la_OBJECTS) $(libsignal_avx2_la_OBJECTS) $(libsignal_avx512_la_OBJECTS): host-compiler.stamp
