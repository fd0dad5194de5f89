## A script that is listed only under a condition would be distributed only under it.
EXTRA_DIST += tests/mpi/launch tests/mpi/ranks_test.sh

if HAVE_MPI
if HAVE_GTEST
test_scripts += tests/mpi/ranks_test.sh
large_test_scripts += tests/mpi/ranks_test.sh
check_PROGRAMS += tests/mpi/on_ranks
tests_mpi_on_ranks_SOURCES = \
  tests/mpi/errors_test.cpp \
  tests/mpi/large_test.cpp \
  tests/mpi/model_test.cpp \
  tests/mpi/products_test.cpp \
  tests/mpi/support.cpp \
  tests/mpi/support.hpp \
  tests/mpi/transforms_test.cpp
tests_mpi_on_ranks_CPPFLAGS = $(mpi_cppflags)
tests_mpi_on_ranks_LDADD = tests/faults/injector.$(OBJEXT) libmpi_running.la $(public_test_ldadd) $(MPI_LIBS)
## The library looks in the program for MPIX_Query_cuda_support, and the stand-in for its observer.
tests_mpi_on_ranks_LDFLAGS = $(test_ldflags) -export-dynamic \
  -Wl,--wrap=dlsym,--wrap=tilefly_version,--wrap=tilefly_run,--wrap=tilefly_wait,--wrap=tilefly_private_queue_copy
endif
endif
