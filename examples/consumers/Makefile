# Builds the examples against an installed Tilefly, through pkg-config. Each checks its own result.
#   make                  C and C++; add STATIC=--static where only libtilefly.a is installed
#   make heat             Fortran
#   make mpi_gram         Fortran on MPI
#   make dlpack_fft.so    what tensors.py loads
#   make stream_graph     the CUDA runtime
VPATH = $(dir $(firstword $(MAKEFILE_LIST)))
FC = gfortran
MPIFC = mpif90
NVCC = nvcc
tilefly = $(shell pkg-config $(STATIC) --cflags --libs tilefly)

all: round_trip product

round_trip: round_trip.c
	$(CC) -std=c99 $(CFLAGS) $(LDFLAGS) -o $@ $< $(tilefly) -lm

product: product.cpp
	$(CXX) -std=c++17 $(CXXFLAGS) $(LDFLAGS) -o $@ $< $(tilefly)

heat: heat.f90
	$(FC) $(FFLAGS) $(LDFLAGS) -o $@ $(shell pkg-config --variable=fortran_module tilefly) $< $(tilefly)

mpi_gram: mpi_gram.f90
	$(MPIFC) $(FFLAGS) $(LDFLAGS) -o $@ $(shell pkg-config --variable=fortran_modules tilefly-mpi) $< \
	  $(shell pkg-config $(STATIC) --libs tilefly-mpi)

dlpack_fft.so: dlpack_fft.c
	$(CC) -std=c99 -shared -fPIC $(CFLAGS) $(LDFLAGS) -o $@ $< $(tilefly)

stream_graph: stream_graph.cu
	$(NVCC) -std=c++17 $(NVCCFLAGS) -o $@ $< $(tilefly)

.PHONY: all
