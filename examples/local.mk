## tests/api/examples_test.sh runs these.
check_PROGRAMS += examples/spectrum examples/similar_frames

examples_spectrum_SOURCES = examples/spectrum.c
examples_spectrum_LDADD = libtilefly.la -lm
examples_spectrum_LDFLAGS = $(test_ldflags)
## Linked as C++, which the static library needs.
nodist_EXTRA_examples_spectrum_SOURCES = link-as.cpp

## The oldest C++ that tilefly.hpp supports.
examples_similar_frames_CXXFLAGS = -std=c++17 $(WARNING_FLAGS)
examples_similar_frames_SOURCES = examples/similar_frames.cpp
examples_similar_frames_LDADD = libtilefly.la
examples_similar_frames_LDFLAGS = $(test_ldflags)
