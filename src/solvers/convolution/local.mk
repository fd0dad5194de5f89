libinternal_la_SOURCES += \
  src/solvers/convolution/by_sums.cpp \
  src/solvers/convolution/by_transforms.cpp \
  src/solvers/convolution/segments.cpp \
  src/solvers/convolution/segments.hpp \
  src/solvers/convolution/swapped.cpp \
  src/solvers/convolution/two_phases.cpp \
  src/solvers/convolution/two_phases.hpp
