pkginclude_HEADERS += include/tilefly/tilefly.h include/tilefly/tilefly.hpp
