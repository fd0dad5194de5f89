if HAVE_GTEST
test_programs += tests/host/host_test
tests_host_host_test_LDADD = libharness.la $(internal_test_ldadd)
tests_host_host_test_LDFLAGS = $(test_ldflags)
tests_host_host_test_SOURCES = \
  tests/host/placement_test.cpp \
  tests/host/staging_test.cpp \
  tests/host/transfer_queue_test.cpp
endif
