## Array expressions.
if HAVE_GTEST
## The front end, through the public headers alone.
test_programs += tests/graph/front_test
tests_graph_front_test_LDADD = $(public_test_ldadd)
tests_graph_front_test_LDFLAGS = $(test_ldflags)
tests_graph_front_test_SOURCES = \
  tests/graph/binding_test.cpp \
  tests/graph/building_test.cpp \
  tests/graph/front_fixture.hpp \
  tests/graph/language_test.cpp \
  tests/graph/manual_test.cpp \
  tests/graph/printing_test.cpp \
  tests/graph/running_test.cpp

test_programs += tests/graph/graph_test
tests_graph_graph_test_LDADD = libharness.la $(internal_test_ldadd)
tests_graph_graph_test_LDFLAGS = $(test_ldflags)
tests_graph_graph_test_SOURCES = \
  tests/graph/back_ends.cpp \
  tests/graph/back_ends.hpp \
  tests/graph/combining_cases.cpp \
  tests/graph/combining_cases.hpp \
  tests/graph/combining_test.cpp \
  tests/graph/formula.hpp \
  tests/graph/fused_kernels_test.cpp \
  tests/graph/fusion_test.cpp \
  tests/graph/offline.hpp
tests_graph_graph_test_CPPFLAGS = $(cuda_cppflags)
if HAVE_CUDA
tests_graph_graph_test_SOURCES += tests/graph/nvrtc_test.cpp
endif

test_programs += tests/graph/staged_test
tests_graph_staged_test_LDADD = libharness.la $(internal_test_ldadd)
tests_graph_staged_test_LDFLAGS = $(test_ldflags)
tests_graph_staged_test_SOURCES = \
  tests/graph/auto_back_end_test.cpp \
  tests/graph/cut_test.cpp \
  tests/graph/stage_test.cpp \
  tests/graph/staged_graphs.hpp \
  tests/graph/staged_random.hpp
endif

test_scripts += tests/graph/back_ends_test.py tests/graph/numpy_test.py
large_test_scripts += tests/graph/back_ends_test.py
EXTRA_DIST += \
  tests/graph/agreement.py \
  tests/graph/conditioning.py \
  tests/graph/edge_values.py \
  tests/graph/meaning.py \
  tests/graph/random_graphs.py \
  tests/graph/running.py
