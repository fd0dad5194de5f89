libinternal_la_SOURCES += \
  src/api/arguments.cpp \
  src/api/arguments.hpp \
  src/api/guard.cpp \
  src/api/guard.hpp \
  src/api/memory.cpp \
  src/api/one_call.cpp \
  src/api/operations.cpp \
  src/api/options.cpp \
  src/api/options.hpp \
  src/api/overlap.cpp \
  src/api/overlap.hpp \
  src/api/plan.cpp \
  src/api/plan.hpp \
  src/api/private.hpp \
  src/api/private_arguments.hpp \
  src/api/private_machine.cpp \
  src/api/private_plans.cpp \
  src/api/problems.hpp \
  src/api/product_problem.cpp \
  src/api/residence.cpp \
  src/api/residence.hpp \
  src/api/run.cpp \
  src/api/solver_table.cpp \
  src/api/solver_table.hpp \
  src/api/transform_problems.cpp \
  src/api/views.cpp \
  src/api/wisdom.cpp
