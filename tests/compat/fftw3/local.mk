test_scripts += tests/compat/fftw3/interface_test.sh tests/compat/fftw3/routes_test.sh
conformance_scripts += tests/compat/fftw3/octave_conformance.sh tests/compat/fftw3/verifier_conformance.sh
EXTRA_DIST += \
  tests/compat/fftw3/build-verifier \
  tests/compat/fftw3/common.sh \
  tests/compat/fftw3/consumer.c \
  tests/compat/fftw3/copies.f90 \
  tests/compat/fftw3/mixed.f90 \
  tests/compat/fftw3/paced_fftw.c

check_PROGRAMS += tests/compat/fftw3/client
tests_compat_fftw3_client_SOURCES = tests/compat/fftw3/client.cpp

if HAVE_GTEST
fftw3_test_sources = \
  tests/compat/fftw3/device_test.cpp \
  tests/compat/fftw3/layouts_test.cpp \
  tests/compat/fftw3/planners_test.cpp \
  tests/compat/fftw3/process_test.cpp \
  tests/compat/fftw3/trial.cpp \
  tests/compat/fftw3/trial.hpp \
  tests/compat/fftw3/wisdom_test.cpp \
  tests/cpu_fft/direct_sums.cpp

test_programs += tests/compat/fftw3/fftw3_test
tests_compat_fftw3_fftw3_test_SOURCES = $(fftw3_test_sources)
tests_compat_fftw3_fftw3_test_LDADD = libtilefly-fftw3.la $(public_test_ldadd)
tests_compat_fftw3_fftw3_test_LDFLAGS = $(test_ldflags)

## The same tests, linked with FFTW instead. routes_test.sh runs them.
if HAVE_FFTW_THREADS
check_PROGRAMS += tests/compat/fftw3/with_fftw
tests_compat_fftw3_with_fftw_SOURCES = $(fftw3_test_sources) tests/compat/fftw3/original_test.cpp
tests_compat_fftw3_with_fftw_LDADD = $(FFTW_THREADS_LIBS) $(public_test_ldadd)
tests_compat_fftw3_with_fftw_LDFLAGS = $(test_ldflags)
endif
endif
