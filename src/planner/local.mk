libinternal_la_SOURCES += \
  src/planner/plan.hpp \
  src/planner/solver.hpp
