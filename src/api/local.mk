libinternal_la_SOURCES += \
  src/api/solver_table.hpp
