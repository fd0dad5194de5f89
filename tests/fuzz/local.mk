EXTRA_DIST += tests/fuzz/fuzz.mk tests/fuzz/fuzzer.cpp

if HAVE_GTEST
test_programs += tests/fuzz/replay_test
tests_fuzz_replay_test_LDADD = libharness.la $(internal_test_ldadd)
tests_fuzz_replay_test_LDFLAGS = $(test_ldflags)
tests_fuzz_replay_test_SOURCES = \
  src/cli/file.cpp \
  src/cli/npy.cpp \
  src/cli/npy_header.cpp \
  tests/fuzz/expectations.hpp \
  tests/fuzz/limits_test.cpp \
  tests/fuzz/npy.cpp \
  tests/fuzz/problem.cpp \
  tests/fuzz/reader.hpp \
  tests/fuzz/replay_test.cpp \
  tests/fuzz/wisdom.cpp
endif

FUZZ_CXX = clang++
FUZZ_READERS = problem wisdom npy
FUZZ_SECONDS = 600
fuzz: libharness.la libinternal.la
	for reader in $(FUZZ_READERS); do \
	  $(MAKE) -f $(srcdir)/tests/fuzz/fuzz.mk fuzz-$$reader srcdir='$(abs_srcdir)' compiler='$(FUZZ_CXX)' \
	    includes='$(AM_CPPFLAGS) $(CPPFLAGS)' seconds='$(FUZZ_SECONDS)' || exit; \
	done
.PHONY: fuzz
