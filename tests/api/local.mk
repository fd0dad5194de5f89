test_scripts += tests/api/examples_test.sh

check_PROGRAMS += tests/api/unload
tests_api_unload_SOURCES = tests/api/unload.cpp

EXTRA_DIST += tests/api/bare_process_test.sh

if HAVE_GTEST
test_scripts += tests/api/bare_process_test.sh
check_PROGRAMS += tests/api/bare_process
tests_api_bare_process_LDADD = libtilefly-blas.la libtilefly-fftw3.la libtilefly.la libcommon.la $(GTEST_LIBS)
tests_api_bare_process_LDFLAGS = $(test_ldflags)
tests_api_bare_process_SOURCES = \
  tests/api/bare_process.hpp \
  tests/api/fork_test.cpp \
  tests/api/memory_limit_test.cpp

test_programs += tests/api/api_test
tests_api_api_test_LDADD = $(internal_test_ldadd)
tests_api_api_test_LDFLAGS = $(test_ldflags)
tests_api_api_test_SOURCES = \
  tests/api/arguments_test.cpp \
  tests/api/arrays.hpp \
  tests/api/convolution_test.cpp \
  tests/api/copies_test.cpp \
  tests/api/header_test.cpp \
  tests/api/plans_test.cpp \
  tests/api/process_test.cpp \
  tests/api/short_time_test.cpp \
  tests/api/signals.hpp \
  tests/api/sized_test.cpp \
  tests/api/streaming_test.cpp
endif
