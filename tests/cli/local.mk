if HAVE_GTEST
test_programs += tests/cli/harness_test
tests_cli_harness_test_LDADD = libharness.la $(internal_test_ldadd)
tests_cli_harness_test_LDFLAGS = $(test_ldflags)
tests_cli_harness_test_SOURCES = \
  tests/cli/circular_baseline_test.cpp \
  tests/cli/operand_baseline_test.cpp \
  tests/cli/planted_faults_test.cpp \
  tests/cli/reference_test.cpp \
  tests/cli/text_test.cpp
endif

EXTRA_DIST += tests/cli/c_interface.py tests/cli/program.py tests/cli/signals.py

if BUILD_PROGRAM
test_scripts += \
  tests/cli/commands_test.py \
  tests/cli/completion_test.py \
  tests/cli/convolve_test.py \
  tests/cli/exec_test.py \
  tests/cli/files_test.py \
  tests/cli/generate_test.py \
  tests/cli/manual_test.py \
  tests/cli/numpy_test.py \
  tests/cli/scipy_test.py \
  tests/cli/sized_test.py \
  tests/cli/spectrogram_test.py \
  tests/cli/speech_test.py \
  tests/cli/streams_test.py
large_test_scripts += tests/cli/sanitize.sh tests/cli/verify_large.sh
endif
