test_scripts += tests/api/examples_test.sh

check_PROGRAMS += tests/api/unload
tests_api_unload_SOURCES = tests/api/unload.cpp

if HAVE_GTEST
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
  tests/api/streaming_test.cpp
endif
