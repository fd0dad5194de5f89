test_scripts += tests/machines/survey_test.py

if HAVE_CUDA
if HAVE_GTEST
test_programs += tests/machines/limits_test
tests_machines_limits_test_SOURCES = tests/machines/choices_test.cpp tests/machines/limits_test.cpp
tests_machines_limits_test_LDFLAGS = $(test_ldflags)
tests_machines_limits_test_LDADD = $(internal_test_ldadd)
endif

if BUILD_PROGRAM
test_scripts += tests/machines/other_gpus_test.py
endif
endif
