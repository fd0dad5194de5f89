test_scripts += tests/unit/install_packages_test.sh tests/unit/links_test.py

if HAVE_GTEST
test_programs += tests/unit/unit_test
tests_unit_unit_test_LDADD = $(internal_test_ldadd)
tests_unit_unit_test_LDFLAGS = $(test_ldflags)
tests_unit_unit_test_SOURCES = \
  tests/unit/embedded_test.cpp \
  tests/unit/overlap_test.cpp \
  tests/unit/planner_test.cpp \
  tests/unit/threads_test.cpp \
  tests/unit/workspace_test.cpp

test_programs += tests/unit/host_ranges_test
tests_unit_host_ranges_test_SOURCES = tests/unit/host_ranges_test.cpp
tests_unit_host_ranges_test_LDADD = src/base/host_ranges.lo $(GTEST_LIBS)
tests_unit_host_ranges_test_LDFLAGS = $(test_ldflags)
endif
