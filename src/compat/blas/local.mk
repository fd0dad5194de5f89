noinst_LTLIBRARIES += libcompat_blas.la
libcompat_blas_la_SOURCES = \
  src/compat/blas/blocks.hpp \
  src/compat/blas/calls.hpp \
  src/compat/blas/checks.hpp \
  src/compat/blas/compute.hpp \
  src/compat/blas/dispatcher.cpp \
  src/compat/blas/dispatcher.hpp \
  src/compat/blas/errors.cpp \
  src/compat/blas/errors.hpp \
  src/compat/blas/exports.cpp \
  src/compat/blas/exports.hpp \
  src/compat/blas/integers.hpp \
  src/compat/blas/next_blas.cpp \
  src/compat/blas/next_blas.hpp \
  src/compat/blas/pass_on.hpp \
  src/compat/blas/rank_update.cpp \
  src/compat/blas/routines.hpp \
  src/compat/blas/scaling.hpp \
  src/compat/blas/serve.hpp \
  src/compat/blas/spelling.hpp \
  src/compat/blas/symmetric_product.cpp \
  src/compat/blas/tail_calls.hpp \
  src/compat/blas/triangular.cpp \
  src/compat/blas/triangular_leaf.hpp \
  src/compat/blas/values.hpp \
  src/compat/blas/work.hpp
$(libcompat_blas_la_OBJECTS): host-compiler.stamp

## Linked as libtilefly.la is, so that the static library is made of the shared one's objects.
lib_LTLIBRARIES += libtilefly-blas.la
libtilefly_blas_la_SOURCES =
nodist_EXTRA_libtilefly_blas_la_SOURCES = link-as.cpp
libtilefly_blas_la_LIBADD = libcompat_blas.la libcompat.la libcommon.la libtilefly.la
libtilefly_blas_la_LIBTOOLFLAGS =
libtilefly_blas_la_LDFLAGS = $(library_ldflags) -Wl,--version-script=$(srcdir)/src/compat/blas/libtilefly-blas.map
EXTRA_libtilefly_blas_la_DEPENDENCIES = src/compat/blas/libtilefly-blas.map
EXTRA_DIST += src/compat/blas/libtilefly-blas.map

pkgconfig_DATA += tilefly-blas.pc
dist_doc_DATA += docs/blas.md

noinst_PROGRAMS += bench/blas_overhead
bench_blas_overhead_SOURCES = bench/blas_overhead.cpp bench/overhead.hpp
bench_blas_overhead_LDADD = libtilefly-blas.la
bench_blas_overhead_LDFLAGS = -no-install
