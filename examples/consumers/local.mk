## The tests in tests/consumers/ build these against an installed copy.
nobase_dist_doc_DATA += \
  examples/consumers/CMakeLists.txt \
  examples/consumers/Makefile \
  examples/consumers/autotools/Makefile.am \
  examples/consumers/autotools/bootstrap \
  examples/consumers/autotools/configure.ac \
  examples/consumers/autotools/power.cu \
  examples/consumers/autotools/power.h \
  examples/consumers/autotools/tone.cpp \
  examples/consumers/dlpack_fft.c \
  examples/consumers/heat.f90 \
  examples/consumers/mpi_gram.f90 \
  examples/consumers/product.cpp \
  examples/consumers/round_trip.c \
  examples/consumers/stream_graph.cu \
  examples/consumers/tensors.py
