test_scripts += tests/cpu_fft/separate_code_test.sh

if HAVE_GTEST
test_programs += tests/cpu_fft/cpu_fft_test
tests_cpu_fft_cpu_fft_test_LDADD = $(internal_test_ldadd)
tests_cpu_fft_cpu_fft_test_LDFLAGS = $(test_ldflags)
tests_cpu_fft_cpu_fft_test_SOURCES = \
  tests/cpu_fft/algorithms_test.cpp \
  tests/cpu_fft/direct_sums.cpp \
  tests/cpu_fft/direct_sums.hpp \
  tests/cpu_fft/engine.cpp \
  tests/cpu_fft/engine.hpp \
  tests/cpu_fft/far_indices_test.cpp \
  tests/cpu_fft/problems_test.cpp \
  tests/cpu_fft/stockham_test.cpp
endif
