libinternal_la_SOURCES += \
  src/solvers/host/link.hpp \
  src/solvers/host/staging.cpp \
  src/solvers/host/transfer.cpp \
  src/solvers/host/transfer.hpp
