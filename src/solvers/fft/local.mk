libinternal_la_SOURCES += src/solvers/gpu_cost.hpp
