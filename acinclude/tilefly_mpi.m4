# TILEFLY_CHECK_MPI
# Handles --with-mpi. Sets the conditional HAVE_MPI, MPI_CPPFLAGS, MPI_LIBS and, for the tests, MPIRUN. The
# flags are asked of MPI's compiler wrapper, so that nothing else is built through it or depends on MPI.
AC_DEFUN([TILEFLY_CHECK_MPI], [
AC_ARG_WITH([mpi],
  [AS_HELP_STRING([--with-mpi], [build libtilefly-mpi, with the MPI that MPICC belongs to @<:@default: no@:>@])],
  [], [with_mpi=no])
AC_ARG_VAR([MPICC], [MPI's C compiler wrapper, which is only asked for its flags @<:@default: mpicc@:>@])
AC_ARG_VAR([MPI_CPPFLAGS], [preprocessor flags for MPI, in place of MPICC's])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of MPICC's])
AC_ARG_VAR([MPIRUN], [Open MPI's launcher, for the tests @<:@default: mpirun@:>@])
tilefly_mpi_cppflags= tilefly_mpi_libs=
AS_CASE([$with_mpi],
  [no], [],
  [yes], [_TILEFLY_FIND_MPI],
  [AC_MSG_ERROR([--with-mpi=$with_mpi takes no value; to choose an MPI, add MPICC=DIR/bin/mpicc])])
AM_CONDITIONAL([HAVE_MPI], [test "$with_mpi" = yes])
# Only the benchmark links these.
AS_IF([test "$with_mpi" = yes], [_TILEFLY_FIND_MPI_BASELINES])
AM_CONDITIONAL([HAVE_MPI_BASELINES], [test -n "$MPI_BASELINES_LIBS"])
])

AC_DEFUN([_TILEFLY_FIND_MPI], [
: "${MPICC:=mpicc}" "${MPIRUN:=mpirun}"
for tilefly_flag in `$MPICC -show 2>&AS_MESSAGE_LOG_FD`; do
  AS_CASE([$tilefly_flag],
    [-I/usr/include], [],
    [-I* | -D*], [tilefly_mpi_cppflags="$tilefly_mpi_cppflags $tilefly_flag"],
    [-L* | -l* | -Wl,* | -pthread], [tilefly_mpi_libs="$tilefly_mpi_libs $tilefly_flag"])
done
: "${MPI_CPPFLAGS:=${tilefly_mpi_cppflags# }}" "${MPI_LIBS:=${tilefly_mpi_libs# }}"
# MPI's own C++ classes would need a further library.
AC_SUBST([MPI_CFLAGS], ["$MPI_CPPFLAGS -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX"])
AC_SUBST([MPI_SYSTEM_CPPFLAGS], [`echo " $MPI_CFLAGS" | $SED 's/ -I/ -isystem /g'`])

AC_MSG_CHECKING([for MPI 3])
_TILEFLY_LINK_WITH_MPI([], [], [MPI_Ialltoallv(0, 0, 0, MPI_BYTE, 0, 0, 0, MPI_BYTE, MPI_COMM_WORLD, 0);],
  [AC_MSG_RESULT([${MPI_LIBS:-yes}])],
  [AC_MSG_RESULT([no])
   AC_MSG_ERROR([no MPI 3 was found through `$MPICC -show'.
Install one (Debian and Ubuntu: libopenmpi-dev), or set MPICC, or set MPI_CPPFLAGS and MPI_LIBS.])])
])

AC_DEFUN([_TILEFLY_FIND_MPI_BASELINES], [
AC_MSG_CHECKING([for FFTW-MPI and ScaLAPACK])
MPI_BASELINES_LIBS=
for tilefly_scalapack in -lscalapack-openmpi -lscalapack; do
  tilefly_baselines="-lfftw3_mpi -lfftw3 $tilefly_scalapack"
  _TILEFLY_LINK_WITH_MPI([$tilefly_baselines], [
#include <fftw3-mpi.h>
extern "C" void pdgemm_();], [fftw_mpi_init(); pdgemm_();], [MPI_BASELINES_LIBS=$tilefly_baselines])
  test -n "$MPI_BASELINES_LIBS" && break
done
AC_MSG_RESULT([${MPI_BASELINES_LIBS:-no}])
AC_SUBST([MPI_BASELINES_LIBS])
])

# _TILEFLY_LINK_WITH_MPI(LIBRARIES, PROLOGUE, BODY, IF-YES, [IF-NO])
AC_DEFUN([_TILEFLY_LINK_WITH_MPI], [
tilefly_saved_cppflags=$CPPFLAGS tilefly_saved_libs=$LIBS
CPPFLAGS="$CPPFLAGS $MPI_SYSTEM_CPPFLAGS" LIBS="$1 $MPI_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>
$2]], [[$3]])], [$4], [$5])
CPPFLAGS=$tilefly_saved_cppflags LIBS=$tilefly_saved_libs
])
