## What the drop-in libraries share.
noinst_LTLIBRARIES += libcompat.la
libcompat_la_SOURCES = \
  src/compat/caller_bindings.hpp \
  src/compat/drop_ins.hpp \
  src/compat/dynamic_section.hpp \
  src/compat/loaded_objects.cpp \
  src/compat/loaded_objects.hpp \
  src/compat/pace.cpp \
  src/compat/pace.hpp \
  src/compat/placement.cpp \
  src/compat/placement.hpp \
  src/compat/tally.cpp \
  src/compat/tally.hpp \
  src/compat/tally_sheet.hpp
$(libcompat_la_OBJECTS): host-compiler.stamp

## What `tilefly exec` preloads: both drop-ins, with Tilefly and the C++ runtime inside, so that it loads no library
## of which the program may have another release.
EXTRA_DIST += src/compat/preload.map
if BUILD_PRELOAD
noinst_LTLIBRARIES += libcompat_preload.la
libcompat_preload_la_SOURCES = src/compat/preload.cpp
$(libcompat_preload_la_OBJECTS): host-compiler.stamp

## With no sources it is linked as C. For C++, Libtool would add the shared runtime whatever the flags.
lib_LTLIBRARIES += libtilefly-preload.la
libtilefly_preload_la_SOURCES =
libtilefly_preload_la_LIBADD = libcompat_preload.la libcompat_blas.la libcompat_fftw3.la libcompat.la libinternal.la -lm
preload_ldflags = $(library_ldflags) -shared -Wl,$(STATIC_CXX_LIBRARY) -Wc,-static-libgcc
libtilefly_preload_la_LDFLAGS = $(preload_ldflags) -Wl,--version-script=$(srcdir)/src/compat/preload.map
EXTRA_libtilefly_preload_la_DEPENDENCIES = src/compat/preload.map
endif
