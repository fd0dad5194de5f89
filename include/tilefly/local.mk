pkginclude_HEADERS += \
  include/tilefly/expressions.hpp \
  include/tilefly/from_dlpack.h \
  include/tilefly/graph.h \
  include/tilefly/tilefly.f90 \
  include/tilefly/tilefly.h \
  include/tilefly/tilefly.hpp
