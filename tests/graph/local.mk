## Array expressions.
if HAVE_GTEST
test_programs += tests/graph/graph_test
tests_graph_graph_test_LDADD = libharness.la $(internal_test_ldadd)
tests_graph_graph_test_LDFLAGS = $(test_ldflags)
tests_graph_graph_test_SOURCES = \
  tests/graph/combining_cases.cpp \
  tests/graph/combining_cases.hpp \
  tests/graph/combining_test.cpp
tests_graph_graph_test_CPPFLAGS = $(cuda_cppflags)
if HAVE_CUDA
tests_graph_graph_test_SOURCES += tests/graph/combining_nvrtc_test.cpp
endif
endif
