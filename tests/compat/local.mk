if BUILD_PROGRAM
conformance_scripts += tests/compat/bart.sh
endif

test_scripts += tests/compat/preload_test.sh
EXTRA_DIST += \
  tests/compat/blas/profiler.c \
  tests/compat/blas/tail_caller.c \
  tests/compat/blas/thrower.cpp \
  tests/compat/blas/toy_module.c \
  tests/compat/fftw3/toy_fftw.c \
  tests/compat/host.c \
  tests/compat/toy_cuda.c
