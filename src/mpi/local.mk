EXTRA_DIST += src/mpi/exports.map
mpi_cppflags = $(AM_CPPFLAGS) $(MPI_SYSTEM_CPPFLAGS)
mpi_ldadd = libtilefly-mpi.la libtilefly.la $(MPI_LIBS)

if HAVE_MPI
## What decides a rank's steps. It calls neither MPI nor Tilefly, so the model can plan for ranks that are not there.
noinst_LTLIBRARIES += libmpi_planning.la
libmpi_planning_la_SOURCES = \
  src/mpi/box.hpp \
  src/mpi/cyclic.cpp \
  src/mpi/cyclic.hpp \
  src/mpi/decomposition.cpp \
  src/mpi/decomposition.hpp \
  src/mpi/exchange.cpp \
  src/mpi/exchange.hpp \
  src/mpi/fitting.hpp \
  src/mpi/schedule.cpp \
  src/mpi/schedule.hpp \
  src/mpi/summa.cpp \
  src/mpi/summa.hpp \
  src/mpi/transform.cpp \
  src/mpi/transform.hpp
libmpi_planning_la_LIBADD = libcommon.la

noinst_LTLIBRARIES += libmpi_running.la
libmpi_running_la_SOURCES = \
  src/mpi/box_arguments.cpp \
  src/mpi/collectives.cpp \
  src/mpi/collectives.hpp \
  src/mpi/library.hpp \
  src/mpi/matrix_arguments.cpp \
  src/mpi/plan.cpp \
  src/mpi/plan.hpp \
  src/mpi/runner.cpp \
  src/mpi/runner.hpp \
  src/mpi/team.cpp \
  src/mpi/team.hpp
libmpi_running_la_CPPFLAGS = $(mpi_cppflags)
libmpi_running_la_LIBADD = libmpi_planning.la
$(libmpi_planning_la_OBJECTS) $(libmpi_running_la_OBJECTS): host-compiler.stamp
$(libmpi_running_la_OBJECTS): mpi-headers.stamp

## With no sources of its own, its static and shared forms have the same objects.
lib_LTLIBRARIES += libtilefly-mpi.la
libtilefly_mpi_la_SOURCES =
nodist_EXTRA_libtilefly_mpi_la_SOURCES = link-as.cpp
libtilefly_mpi_la_LIBADD = libmpi_running.la libtilefly.la $(MPI_LIBS)
libtilefly_mpi_la_LIBTOOLFLAGS =
## MPI calls back when a communicator is freed, which may be after a dlclose.
libtilefly_mpi_la_LDFLAGS = $(library_ldflags) -Wl,-z,nodelete -Wl,--version-script=$(srcdir)/src/mpi/exports.map
EXTRA_libtilefly_mpi_la_DEPENDENCIES = src/mpi/exports.map

pkginclude_HEADERS += include/tilefly/tilefly_mpi.h
pkgconfig_DATA += tilefly-mpi.pc
endif

mpi-headers.stamp: always
	@$(update_stamp) $@ $(MPI_SYSTEM_CPPFLAGS)
