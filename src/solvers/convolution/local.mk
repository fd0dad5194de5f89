libinternal_la_SOURCES += \
  src/solvers/convolution/two_phases.cpp \
  src/solvers/convolution/two_phases.hpp
