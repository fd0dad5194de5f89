## What the drop-in libraries share.
noinst_LTLIBRARIES += libcompat.la
libcompat_la_SOURCES = \
  src/compat/route.cpp \
  src/compat/route.hpp \
  src/compat/tally.cpp \
  src/compat/tally.hpp \
  src/compat/tally_sheet.hpp
libcompat_la_LIBADD = libcommon.la
$(libcompat_la_OBJECTS): host-compiler.stamp
