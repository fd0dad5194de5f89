pkginclude_HEADERS += include/tilefly/tilefly.h
