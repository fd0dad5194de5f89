## The harness holds the verifier and the benchmark, for the program, the tests and the programs in bench/.
## Link it as $(harness_ldadd).
harness_ldadd = libharness.la libtilefly.la libcommon.la

noinst_LTLIBRARIES += libharness.la
libharness_la_SOURCES = \
  src/cli/harness/benchmark.cpp \
  src/cli/harness/benchmark.hpp \
  src/cli/harness/case.cpp \
  src/cli/harness/case.hpp \
  src/cli/harness/circular_baseline.cpp \
  src/cli/harness/circular_baseline.hpp \
  src/cli/harness/data.cpp \
  src/cli/harness/data.hpp \
  src/cli/harness/fourier_sums.cpp \
  src/cli/harness/fourier_sums.hpp \
  src/cli/harness/generated_cases.cpp \
  src/cli/harness/generated_cases.hpp \
  src/cli/harness/image.cpp \
  src/cli/harness/image.hpp \
  src/cli/harness/jobs.cpp \
  src/cli/harness/jobs.hpp \
  src/cli/harness/library.cpp \
  src/cli/harness/library.hpp \
  src/cli/harness/line_transform.cpp \
  src/cli/harness/line_transform.hpp \
  src/cli/harness/operand_baseline.cpp \
  src/cli/harness/operand_baseline.hpp \
  src/cli/harness/operands.cpp \
  src/cli/harness/operands.hpp \
  src/cli/harness/planning.cpp \
  src/cli/harness/reference.cpp \
  src/cli/harness/reference.hpp \
  src/cli/harness/reference_convolution.cpp \
  src/cli/harness/reference_product.cpp \
  src/cli/harness/reference_short_time.cpp \
  src/cli/harness/reference_transform.cpp \
  src/cli/harness/scratch.cpp \
  src/cli/harness/scratch.hpp \
  src/cli/harness/table.cpp \
  src/cli/harness/table.hpp \
  src/cli/harness/timing.cpp \
  src/cli/harness/timing.hpp \
  src/cli/harness/trial.cpp \
  src/cli/harness/trial.hpp \
  src/cli/harness/values.cpp \
  src/cli/harness/values.hpp \
  src/cli/harness/verifier.cpp \
  src/cli/harness/verifier.hpp \
  src/cli/harness/bench_arrays.cpp \
  src/cli/harness/bench_arrays.hpp

## Results name the commit that they were measured on. Where Git cannot say, an earlier answer stands.
CLEANFILES += src/cli/harness/commit.h
src/cli/harness/table.lo: src/cli/harness/commit.h
src/cli/harness/commit.h: always
	@$(MKDIR_P) src/cli/harness
	@if commit=`git -C $(srcdir) --git-dir=.git describe --always --dirty --exclude="*" 2>/dev/null` || test ! -f $@; then \
	  $(update_stamp) $@ "#define TILEFLY_COMMIT \"$${commit:-unknown}\""; \
	fi

if BUILD_PROGRAM
bashcompletiondir = $(datadir)/bash-completion/completions
dist_bashcompletion_DATA = src/cli/shell/tilefly
zshcompletiondir = $(datadir)/zsh/site-functions
dist_zshcompletion_DATA = src/cli/shell/_tilefly

bin_PROGRAMS += tilefly
installed_program = '$(bindir)'/`echo tilefly | $(SED) '$(transform)'`
tilefly_LDADD = $(harness_ldadd) $(PNG_LIBS)
tilefly_SOURCES = \
  src/cli/bench.cpp \
  src/cli/cache.cpp \
  src/cli/call_report.cpp \
  src/cli/call_report.hpp \
  src/cli/command.hpp \
  src/cli/completion.cpp \
  src/cli/completion.hpp \
  src/cli/compute.cpp \
  src/cli/compute.hpp \
  src/cli/convolve.cpp \
  src/cli/exec.cpp \
  src/cli/explain.cpp \
  src/cli/fft.cpp \
  src/cli/file.cpp \
  src/cli/file.hpp \
  src/cli/info.cpp \
  src/cli/main.cpp \
  src/cli/manual.cpp \
  src/cli/manual.hpp \
  src/cli/matmul.cpp \
  src/cli/npy.cpp \
  src/cli/npy.hpp \
  src/cli/npy_header.cpp \
  src/cli/npy_header.hpp \
  src/cli/picture.cpp \
  src/cli/picture.hpp \
  src/cli/picture_powers.cpp \
  src/cli/picture_powers.hpp \
  src/cli/png.cpp \
  src/cli/png.hpp \
  src/cli/shared_options.cpp \
  src/cli/shared_options.hpp \
  src/cli/spectrogram.cpp \
  src/cli/tune.cpp \
  src/cli/verify.cpp
endif
