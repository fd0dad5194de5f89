EXTRA_DIST += tests/generate/caller.c.in tests/generate/format-1.bundle tests/generate/format-1.problems

if HAVE_GTEST
test_programs += tests/generate/generate_test
tests_generate_generate_test_LDADD = libharness.la $(internal_test_ldadd)
tests_generate_generate_test_LDFLAGS = $(test_ldflags)
tests_generate_generate_test_SOURCES = \
  src/cli/file.cpp \
  src/cli/generate/folder.cpp \
  tests/generate/bundle_test.cpp \
  tests/generate/folder_test.cpp \
  tests/generate/meaning_test.cpp \
  tests/generate/run_test.cpp
endif
