libinternal_la_SOURCES += \
  src/machine/cpu_profile.hpp \
  src/machine/figure.hpp \
  src/machine/gpu_profile.cpp \
  src/machine/gpu_profile.hpp \
  src/machine/network_profile.hpp
