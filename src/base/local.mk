libcommon_la_SOURCES += \
  src/base/checked.hpp \
  src/base/dtype.hpp \
  src/base/error.hpp \
  src/base/factors.cpp \
  src/base/factors.hpp \
  src/base/format.cpp \
  src/base/format.hpp \
  src/base/roots.cpp \
  src/base/roots.hpp \
  src/base/threads.cpp \
  src/base/threads.hpp
