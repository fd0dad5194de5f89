## FFTW's interface over Tilefly.
noinst_LTLIBRARIES += libcompat_fftw3.la
libcompat_fftw3_la_SOURCES = \
  src/compat/fftw3/boundary.hpp \
  src/compat/fftw3/c_names.inc \
  src/compat/fftw3/contest.cpp \
  src/compat/fftw3/contest.hpp \
  src/compat/fftw3/direct.cpp \
  src/compat/fftw3/direct.hpp \
  src/compat/fftw3/exports.cpp \
  src/compat/fftw3/fortran_names.inc \
  src/compat/fftw3/handles.cpp \
  src/compat/fftw3/handles.hpp \
  src/compat/fftw3/memory.cpp \
  src/compat/fftw3/memory.hpp \
  src/compat/fftw3/original.cpp \
  src/compat/fftw3/original.hpp \
  src/compat/fftw3/plan.cpp \
  src/compat/fftw3/plan.hpp \
  src/compat/fftw3/planner_settings.cpp \
  src/compat/fftw3/planner_settings.hpp \
  src/compat/fftw3/repacked.cpp \
  src/compat/fftw3/repacked.hpp \
  src/compat/fftw3/request.cpp \
  src/compat/fftw3/request.hpp \
  src/compat/fftw3/transform.cpp \
  src/compat/fftw3/transform.hpp \
  src/compat/fftw3/wisdom.cpp \
  src/compat/fftw3/wisdom.hpp \
  src/compat/fftw3/wisdom_text.cpp \
  src/compat/fftw3/wisdom_text.hpp
$(libcompat_fftw3_la_OBJECTS): host-compiler.stamp

## With no sources of its own, its static and shared forms have the same objects.
lib_LTLIBRARIES += libtilefly-fftw3.la
libtilefly_fftw3_la_SOURCES =
nodist_EXTRA_libtilefly_fftw3_la_SOURCES = link-as.cpp
libtilefly_fftw3_la_LIBADD = libcompat_fftw3.la libcompat.la libcommon.la libtilefly.la
libtilefly_fftw3_la_LIBTOOLFLAGS =
libtilefly_fftw3_la_LDFLAGS = $(library_ldflags) -Wl,--version-script=$(srcdir)/src/compat/fftw3/exports.map
EXTRA_libtilefly_fftw3_la_DEPENDENCIES = src/compat/fftw3/exports.map

pkgconfig_DATA += tilefly-fftw3.pc
dist_doc_DATA += docs/fftw.md
EXTRA_DIST += src/compat/fftw3/exports.map src/compat/fftw3/fortran-header.awk

fftw3includedir = $(pkgincludedir)/fftw3
fftw3include_HEADERS = include/tilefly/fftw3/fftw3.h
nodist_fftw3include_HEADERS = include/tilefly/fftw3/fftw3.f include/tilefly/fftw3/fftw3.f03
CLEANFILES += $(nodist_fftw3include_HEADERS)
$(nodist_fftw3include_HEADERS): src/compat/fftw3/fortran-header.awk include/tilefly/fftw3/fftw3.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && name=$@ && \
	$(AWK) -v form=$${name##*.} -f $(srcdir)/src/compat/fftw3/fortran-header.awk \
	  $(srcdir)/include/tilefly/fftw3/fftw3.h >$@.part && mv $@.part $@

noinst_PROGRAMS += bench/fftw_overhead
bench_fftw_overhead_SOURCES = bench/fftw_overhead.cpp bench/overhead.hpp
bench_fftw_overhead_LDADD = libtilefly-fftw3.la libtilefly.la libcommon.la
bench_fftw_overhead_LDFLAGS = -no-install
