## One non-recursive build. Each folder's local.mk appends (+=) to the lists below, with paths from the top.
##
## The library. Headers are listed beside their sources, so that they are distributed.
##   libcommon_la_SOURCES     src/base and src/problem; the program links these too
##   libgpu_la_SOURCES        src/gpu
##   libinternal_la_SOURCES   the rest; libinternal.la holds everything, with its symbols visible to tests
##   libinternal_la_LIBADD    further convenience libraries, such as one for an instruction set
##   pkginclude_HEADERS       installed in include/tilefly/
## Kernels. The text of all three lists is embedded for NVRTC; see src/gpu/embedded.hpp.
##   portable_kernels         .cu files that nvcc builds for every chosen architecture
##   hopper_kernels           .cu files that it builds only as sm_90a, and only if 90 is chosen
##   kernel_headers           .cuh files
## Tests. tests/support/run-test describes how they are run and what they may rely on.
##   test_programs            GoogleTest programs, under `if HAVE_GTEST`, each with _LDFLAGS = $(test_ldflags)
##                            and _LDADD = $(internal_test_ldadd) or $(public_test_ldadd). Suites whose names
##                            start with Large run in `make check-large` instead of `make check`.
##   test_scripts             .sh and .py files for `make check`
##   large_test_scripts       those for `make check-large`
##   conformance_scripts      those for `make check-conformance`, which run other projects' programs
##   check_PROGRAMS           programs that tests start
##   check_LTLIBRARIES        libraries that tests link, or open if they have _LDFLAGS = $(test_module_ldflags)
##   libsupport_la_SOURCES    code that every test program may use
##   EXTRA_DIST               data and helper scripts
## Conditionals: HAVE_CUDA, BUILD_PROGRAM, HAVE_GTEST, HAVE_BOOST_CONTEXT (with BOOST_CONTEXT_LIBS), HAVE_FFTW
## (FFTW_LIBS; never for installed files), HAVE_AVX2 (AVX2_CXXFLAGS), HAVE_AVX512 (AVX512_CXXFLAGS) and HAVE_MPI
## (mpi_cppflags, mpi_ldadd and MPI_LIBS).
## "base/config.h" holds what configure found. Only .cpp files that need it include it, so that a change
## rebuilds little.

ACLOCAL_AMFLAGS = -I m4 -I acinclude

AM_CPPFLAGS = -I$(srcdir)/src -Isrc -I$(srcdir)/include -I$(srcdir)/tests
## Only src/gpu and its tests see CUDA's headers, so another toolkit, or none, rebuilds little else.
cuda_cppflags = $(AM_CPPFLAGS) $(CUDA_SYSTEM_CPPFLAGS)
AM_CFLAGS = -std=c99 -pedantic $(WARNING_FLAGS)
AM_CXXFLAGS = $(STANDARD_CXXFLAGS) -fvisibility=hidden -fvisibility-inlines-hidden $(WARNING_FLAGS)
if BUILD_SHARED
## Compiles each file once: the static library is made of the shared one's objects.
AM_LIBTOOLFLAGS = --tag=disable-static
endif

## The installed libraries share a version, and a package, since they call each other's private functions.
library_ldflags = -version-info 1:0:0 $(PREFIX_MAP_LDFLAGS)

lib_LTLIBRARIES = libtilefly.la
libtilefly_la_SOURCES =
## This file does not exist. Naming it makes Automake link with the C++ compiler.
nodist_EXTRA_libtilefly_la_SOURCES = link-as.cpp
libtilefly_la_LIBADD = libinternal.la
libtilefly_la_LIBTOOLFLAGS =
libtilefly_la_LDFLAGS = $(library_ldflags) -Wl,--version-script=$(srcdir)/src/libtilefly.map
EXTRA_libtilefly_la_DEPENDENCIES = src/libtilefly.map

noinst_LTLIBRARIES = libcommon.la libinternal.la
libcommon_la_SOURCES =
libinternal_la_SOURCES =
nodist_libinternal_la_SOURCES = src/gpu/embedded_tables.S
libinternal_la_LIBADD = libcommon.la

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = tilefly.pc
aclocaldir = $(datadir)/aclocal
dist_aclocal_DATA = acinclude/tilefly_check_cuda.m4
nvcc_rulesdir = $(pkgdatadir)
dist_nvcc_rules_DATA = build-aux/tilefly-nvcc.am
dist_doc_DATA = README.md NEWS COPYING docs/install.md

bin_PROGRAMS =
noinst_PROGRAMS =
pkginclude_HEADERS =
noinst_HEADERS =
portable_kernels =
hopper_kernels =
kernel_headers =
test_programs =
test_scripts =
large_test_scripts =
conformance_scripts =
check_PROGRAMS = $(test_programs)
check_LTLIBRARIES =
check_SCRIPTS =
check_DATA =
CLEANFILES =
MAINTAINERCLEANFILES =
EXTRA_DIST = README bootstrap build-aux/install-packages quickstart src/libtilefly.map

include build-aux/kernels.mk
include build-aux/tests.mk

include include/tilefly/local.mk
include src/base/local.mk
include src/machine/local.mk
include src/problem/local.mk
include src/problem/graph/local.mk
include src/kernels/local.mk
include src/kernels/copy/local.mk
include src/kernels/fft/local.mk
include src/kernels/direct/local.mk
include src/kernels/gemm/local.mk
include src/kernels/signal/local.mk
include src/kernels/outliers/local.mk
include src/kernels/steps/local.mk
include src/kernels/graph/local.mk
include src/cpu/local.mk
include src/gpu/local.mk
include src/planner/local.mk
include src/solvers/copy/local.mk
include src/solvers/operands/local.mk
include src/solvers/host/local.mk
include src/solvers/fft/local.mk
include src/solvers/fft/cpu/local.mk
include src/solvers/fft/pass/local.mk
include src/solvers/convolution/fused/local.mk
include src/solvers/gemm/local.mk
include src/solvers/signal/local.mk
include src/solvers/convolution/local.mk
include src/solvers/stft/local.mk
include src/graph/local.mk
include src/api/local.mk
include src/compat/local.mk
include src/compat/blas/local.mk
include src/compat/fftw3/local.mk
include src/compat/cuda/local.mk
include src/mpi/local.mk
include src/cli/local.mk
include src/cli/generate/local.mk
include tests/support/local.mk
include tests/standin/local.mk
include tests/unit/local.mk
include tests/api/local.mk
include tests/gpu/local.mk
include tests/host/local.mk
include tests/gemm/local.mk
include tests/cpu_fft/local.mk
include tests/fft_pass/local.mk
include tests/signal/local.mk
include tests/graph/local.mk
include tests/cases/local.mk
include tests/cli/local.mk
include tests/generate/local.mk
include tests/release/local.mk
include tests/machines/local.mk
include tests/faults/local.mk
include tests/fuzz/local.mk
include tests/compat/local.mk
include tests/compat/blas/local.mk
include tests/compat/fftw3/local.mk
include tests/compat/cuda/local.mk
include tests/mpi/local.mk
include tests/build/local.mk
include tests/consumers/local.mk
include bench/local.mk
include cmake/local.mk
include examples/local.mk
include examples/consumers/local.mk
include docs/local.mk
include packaging/local.mk

## Libtool sets no run path for a folder that the loader knows, such as /usr/local/lib, but the loader sees a new
## library there only once its cache is renewed.
LDCONFIG = /sbin/ldconfig
install-exec-hook:
	@if test -z '$(DESTDIR)' && $(LDCONFIG) -vNX 2>/dev/null | grep -q '^$(libdir):'; then \
	  $(LDCONFIG) || echo "Run ldconfig as root, or programs will not find the libraries in $(libdir)." >&2; \
	fi

installcheck-local:
	CC='$(CC)' CFLAGS='$(CFLAGS)' LDFLAGS='$(LDFLAGS)' $(SHELL) $(srcdir)/tests/build/check-installed \
	  '$(DESTDIR)' '$(libdir)' $(installed_program)

## Folders that bear our name go too, unless another's file is in them.
uninstall-hook:
	for folder in '$(pkgincludedir)' '$(pkgdatadir)' '$(docdir)' '$(libdir)/cmake/Tilefly'; do \
	  test ! -d "$(DESTDIR)$$folder" || find "$(DESTDIR)$$folder" -type d -empty -delete || exit; \
	done

## Automake tracks the host code's headers, but not its flags.
$(libcommon_la_OBJECTS) $(libgpu_la_OBJECTS) $(libinternal_la_OBJECTS) $(libbaseline_la_OBJECTS) \
  $(libavx2_la_OBJECTS) $(libavx512_la_OBJECTS) $(libharness_la_OBJECTS) $(tilefly_OBJECTS): host-compiler.stamp
$(libgpu_la_OBJECTS) $(tests_gpu_gpu_test_OBJECTS) $(tests_standin_libcuda_la_OBJECTS) \
  $(tests_standin_nvrtc_la_OBJECTS): cuda-headers.stamp
host-compiler.stamp: always
	@$(update_stamp) $@ $(CXX) $(AM_CPPFLAGS) $(CPPFLAGS) $(AM_CXXFLAGS) $(CXXFLAGS)
cuda-headers.stamp: always
	@$(update_stamp) $@ $(CUDA_VERSION) $(CUDA_SYSTEM_CPPFLAGS)
