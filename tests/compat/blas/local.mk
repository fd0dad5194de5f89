test_scripts += \
  tests/compat/blas/drop_in_test.sh \
  tests/compat/blas/linking_test.sh

large_test_scripts += tests/compat/blas/netlib_solvers_test.sh

conformance_scripts += \
  tests/compat/blas/lapack_test.sh \
  tests/compat/blas/netlib_test.sh \
  tests/compat/blas/programs_test.sh

EXTRA_DIST += \
  tests/compat/blas/cholesky.f90 \
  tests/compat/blas/conformance.sh \
  tests/compat/blas/consumer.c \
  tests/compat/blas/drop_in.sh \
  tests/compat/blas/numpy_products.py

if BUILD_SHARED
check_PROGRAMS += tests/compat/blas/loader
tests_compat_blas_loader_SOURCES = tests/compat/blas/loader.cpp

check_LTLIBRARIES += tests/compat/blas/toy_blas.la
tests_compat_blas_toy_blas_la_SOURCES = tests/compat/blas/toy_blas.c tests/compat/blas/toy_blas.h
tests_compat_blas_toy_blas_la_LDFLAGS = $(test_module_ldflags)

check_LTLIBRARIES += tests/compat/blas/solver_forcer.la
tests_compat_blas_solver_forcer_la_SOURCES = tests/compat/blas/solver_forcer.cpp
tests_compat_blas_solver_forcer_la_LDFLAGS = $(test_module_ldflags)
tests_compat_blas_solver_forcer_la_LIBADD = libtilefly.la
endif

if HAVE_GTEST
blas_trial_sources = \
  tests/compat/blas/invoke.cpp \
  tests/compat/blas/trial.cpp \
  tests/compat/blas/trial.hpp

## These programs call nothing in the BLAS themselves, but calls are to be passed on to it.
with_blas_ldflags = $(test_ldflags) -Wl,--no-as-needed

test_programs += tests/compat/blas/blas_test
tests_compat_blas_blas_test_SOURCES = \
  $(blas_trial_sources) \
  tests/compat/blas/routines_test.cpp \
  tests/compat/blas/uses_test.cpp
tests_compat_blas_blas_test_LDFLAGS = $(with_blas_ldflags)
tests_compat_blas_blas_test_LDADD = libtilefly-blas.la $(BLAS_LIBS) $(GTEST_LIBS)

## It links no BLAS, which would judge the calls in Tilefly's place.
test_programs += tests/compat/blas/errors_test
tests_compat_blas_errors_test_SOURCES = $(blas_trial_sources) tests/compat/blas/errors_test.cpp
tests_compat_blas_errors_test_LDFLAGS = $(test_ldflags)
tests_compat_blas_errors_test_LDADD = libtilefly-blas.la $(GTEST_LIBS)

## It replaces functions of libtilefly's, which only the dynamic loader allows.
if BUILD_SHARED
test_programs += tests/compat/blas/dispatch_test
tests_compat_blas_dispatch_test_SOURCES = $(blas_trial_sources) tests/compat/blas/dispatch_test.cpp
tests_compat_blas_dispatch_test_LDFLAGS = $(with_blas_ldflags)
tests_compat_blas_dispatch_test_LDADD = libtilefly-blas.la libtilefly.la $(BLAS_LIBS) $(GTEST_LIBS)
endif
endif
