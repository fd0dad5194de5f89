if HAVE_GTEST
test_programs += tests/gemm/gemm_test
tests_gemm_gemm_test_SOURCES = \
  tests/gemm/cases_test.cpp \
  tests/gemm/fitted_test.cpp \
  tests/gemm/halves_test.cpp \
  tests/gemm/layouts_test.cpp \
  tests/gemm/matrices.hpp \
  tests/gemm/planning.cpp \
  tests/gemm/planning.hpp \
  tests/gemm/reference.cpp \
  tests/gemm/residue_basis_test.cpp \
  tests/gemm/residue_test.cpp \
  tests/gemm/runs_test.cpp \
  tests/gemm/split_test.cpp \
  tests/gemm/tables_test.cpp \
  tests/gemm/trial.cpp \
  tests/gemm/trial.hpp \
  tests/gemm/unpacked_test.cpp
if HAVE_CUDA
tests_gemm_gemm_test_SOURCES += tests/gemm/pipeline_test.cpp
endif
tests_gemm_gemm_test_CPPFLAGS = $(cuda_cppflags)
tests_gemm_gemm_test_LDFLAGS = $(test_ldflags)
tests_gemm_gemm_test_LDADD = $(internal_test_ldadd)
endif
