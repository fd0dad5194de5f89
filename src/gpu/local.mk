libinternal_la_SOURCES += \
  src/gpu/device.hpp \
  src/gpu/embedded.hpp \
  src/gpu/kernel.hpp \
  src/gpu/memory.hpp
