## What release 0.1.0 wrote, or showed its users. tests/generate/run_test.cpp runs the bundles.
EXTRA_DIST += \
  tests/release/0.1.0.wisdom \
  tests/release/chirps.wisdom \
  tests/release/convolution.bundle \
  tests/release/examples.cksum \
  tests/release/examples.diff \
  tests/release/fitted.bundle \
  tests/release/frames.bundle \
  tests/release/plain.bundle \
  tests/release/via-complex.bundle

test_scripts += tests/release/examples_test.sh

if HAVE_GTEST
test_programs += tests/release/wisdom_test
tests_release_wisdom_test_LDADD = $(internal_test_ldadd)
tests_release_wisdom_test_LDFLAGS = $(test_ldflags)
tests_release_wisdom_test_SOURCES = tests/release/wisdom_test.cpp
endif
