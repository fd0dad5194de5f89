if HAVE_GTEST
test_programs += tests/fft_pass/fft_pass_test
tests_fft_pass_fft_pass_test_LDADD = libharness.la $(internal_test_ldadd)
tests_fft_pass_fft_pass_test_LDFLAGS = $(test_ldflags)
tests_fft_pass_fft_pass_test_SOURCES = \
  tests/fft_pass/kernels_test.cpp \
  tests/fft_pass/operands_test.cpp \
  tests/fft_pass/pruned_test.cpp \
  tests/fft_pass/search_test.cpp \
  tests/fft_pass/signals_test.cpp \
  tests/fft_pass/wanted.hpp
endif
