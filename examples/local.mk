## Installed beside the manual, which links to them.
nobase_dist_doc_DATA = \
  examples/filter_bank.cpp \
  examples/frames.c \
  examples/matched_filter.c \
  examples/mpi_poisson.c \
  examples/plane_waves.c \
  examples/pointer_table.c \
  examples/poisson.cpp \
  examples/ported.c \
  examples/similar_frames.cpp \
  examples/spectrum.c \
  examples/speech_front_end.cpp

## tests/api/examples_test.sh runs these.
check_PROGRAMS += examples/spectrum examples/similar_frames examples/matched_filter examples/speech_front_end \
  examples/frames examples/pointer_table examples/filter_bank examples/poisson examples/plane_waves examples/ported

examples_spectrum_SOURCES = examples/spectrum.c
examples_spectrum_LDADD = libtilefly.la -lm
examples_spectrum_LDFLAGS = $(test_ldflags)
## Linked as C++, which the static library needs.
nodist_EXTRA_examples_spectrum_SOURCES = link-as.cpp

examples_matched_filter_SOURCES = examples/matched_filter.c
examples_matched_filter_LDADD = libtilefly.la -lm
examples_matched_filter_LDFLAGS = $(test_ldflags)
nodist_EXTRA_examples_matched_filter_SOURCES = link-as.cpp

examples_frames_SOURCES = examples/frames.c
examples_frames_LDADD = libtilefly.la
examples_frames_LDFLAGS = $(test_ldflags)
nodist_EXTRA_examples_frames_SOURCES = link-as.cpp

examples_plane_waves_SOURCES = examples/plane_waves.c
examples_plane_waves_LDADD = libtilefly.la
examples_plane_waves_LDFLAGS = $(test_ldflags)
nodist_EXTRA_examples_plane_waves_SOURCES = link-as.cpp

examples_pointer_table_SOURCES = examples/pointer_table.c
examples_pointer_table_LDADD = libtilefly.la
examples_pointer_table_LDFLAGS = $(test_ldflags)
nodist_EXTRA_examples_pointer_table_SOURCES = link-as.cpp

examples_ported_SOURCES = examples/ported.c
examples_ported_LDADD = libtilefly.la
examples_ported_LDFLAGS = $(test_ldflags)
nodist_EXTRA_examples_ported_SOURCES = link-as.cpp

## The oldest C++ that tilefly.hpp supports.
examples_similar_frames_CXXFLAGS = -std=c++17 $(WARNING_FLAGS)
examples_similar_frames_SOURCES = examples/similar_frames.cpp
examples_similar_frames_LDADD = libtilefly.la
examples_similar_frames_LDFLAGS = $(test_ldflags)

examples_speech_front_end_CXXFLAGS = -std=c++17 $(WARNING_FLAGS)
examples_speech_front_end_SOURCES = examples/speech_front_end.cpp
examples_speech_front_end_LDADD = libtilefly.la
examples_speech_front_end_LDFLAGS = $(test_ldflags)

## tests/mpi/ranks_test.sh runs this.
if HAVE_MPI
check_PROGRAMS += examples/mpi_poisson
examples_mpi_poisson_SOURCES = examples/mpi_poisson.c
examples_mpi_poisson_CPPFLAGS = $(mpi_cppflags)
examples_mpi_poisson_LDADD = $(mpi_ldadd) -lm
examples_mpi_poisson_LDFLAGS = $(test_ldflags)
nodist_EXTRA_examples_mpi_poisson_SOURCES = link-as.cpp
endif

examples_filter_bank_CXXFLAGS = -std=c++17 $(WARNING_FLAGS)
examples_filter_bank_SOURCES = examples/filter_bank.cpp
examples_filter_bank_LDADD = libtilefly.la
examples_filter_bank_LDFLAGS = $(test_ldflags)

examples_poisson_CXXFLAGS = -std=c++17 $(WARNING_FLAGS)
examples_poisson_SOURCES = examples/poisson.cpp
examples_poisson_LDADD = libtilefly.la
examples_poisson_LDFLAGS = $(test_ldflags)
