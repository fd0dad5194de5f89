libinternal_la_SOURCES += \
  src/solvers/copy/buffered.cpp \
  src/solvers/copy/copies.hpp \
  src/solvers/copy/cpu_copy.cpp \
  src/solvers/copy/gpu_copy.cpp \
  src/solvers/copy/loop.cpp \
  src/solvers/copy/no_axes.cpp
