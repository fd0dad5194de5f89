libinternal_la_SOURCES += \
  src/planner/setup_budget.cpp \
  src/planner/setup_budget.hpp \
  src/planner/measure.cpp \
  src/planner/measure.hpp \
  src/planner/payback.cpp \
  src/planner/payback.hpp \
  src/planner/plan.cpp \
  src/planner/plan.hpp \
  src/planner/planner.cpp \
  src/planner/planner.hpp \
  src/planner/ranking.cpp \
  src/planner/ranking.hpp \
  src/planner/script.hpp \
  src/planner/side_by_side.hpp \
  src/planner/solver.hpp \
  src/planner/wisdom.cpp \
  src/planner/wisdom.hpp \
  src/planner/wisdom_book.cpp \
  src/planner/wisdom_book.hpp
