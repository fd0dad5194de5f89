if HAVE_GTEST
test_programs += tests/cases/cases_test
tests_cases_cases_test_LDADD = libharness.la $(public_test_ldadd)
tests_cases_cases_test_LDFLAGS = $(test_ldflags)
tests_cases_cases_test_SOURCES = \
  tests/cases/every_solver.cpp \
  tests/cases/every_solver.hpp \
  tests/cases/fft_cases_test.cpp
endif
