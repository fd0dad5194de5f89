EXTRA_DIST += \
  bench/beside_python.py \
  bench/calibration.txt \
  bench/client_jobs.py \
  bench/clients.py \
  bench/density_matrix.m \
  bench/expression_jobs.py \
  bench/expressions.py \
  bench/graphs.py \
  bench/host.txt \
  bench/outliers.txt \
  bench/plot.py \
  bench/results/accuracy-large.tsv \
  bench/results/accuracy.tsv \
  bench/results/clients.tsv \
  bench/results/cpu-single.tsv \
  bench/results/cpu.tsv \
  bench/results/expressions.tsv \
  bench/results/h100.tsv \
  bench/results/host.tsv \
  bench/results/outliers.tsv \
  bench/results/planning.tsv \
  bench/results/survey-h100.tsv \
  bench/results/survey-h200.tsv \
  bench/results/unsurveyed.tsv \
  bench/scoreboard.txt \
  bench/single.txt \
  bench/survey.py \
  bench/survey_problems.py \
  bench/tables.txt \
  bench/unsurveyed.txt

noinst_PROGRAMS += bench/accuracy_study
bench_accuracy_study_SOURCES = \
  bench/accuracy/arrays.cpp \
  bench/accuracy/arrays.hpp \
  bench/accuracy/inputs.cpp \
  bench/accuracy/inputs.hpp \
  bench/accuracy/reference.cpp \
  bench/accuracy/reference.hpp \
  bench/accuracy_study.cpp
bench_accuracy_study_LDADD = $(harness_ldadd)
bench_accuracy_study_LDFLAGS = -no-install

noinst_PROGRAMS += bench/outliers
bench_outliers_SOURCES = bench/outliers.cpp
bench_outliers_LDADD = $(harness_ldadd)
bench_outliers_LDFLAGS = -no-install

## Built on request.
EXTRA_PROGRAMS = bench/fit_estimate
CLEANFILES += bench/fit_estimate
bench_fit_estimate_SOURCES = bench/fit_estimate.cpp
bench_fit_estimate_LDADD = libinternal.la
bench_fit_estimate_LDFLAGS = -no-install

EXTRA_PROGRAMS += bench/tables
CLEANFILES += bench/tables
bench_tables_SOURCES = bench/tables.cpp
bench_tables_LDADD = $(harness_ldadd)
bench_tables_LDFLAGS = -no-install

if HAVE_CUDA
EXTRA_PROGRAMS += bench/call_overhead
CLEANFILES += bench/call_overhead
bench_call_overhead_SOURCES = bench/call_overhead.cpp bench/gpu_calls.hpp
bench_call_overhead_CPPFLAGS = $(cuda_cppflags)
bench_call_overhead_LDADD = libtilefly.la -lcublas $(CUDART_LIBS)
bench_call_overhead_LDFLAGS = -no-install $(NVCC_LDFLAGS) -R $(CUDA_LIBRARY_PATH)

EXTRA_PROGRAMS += bench/new_lengths
CLEANFILES += bench/new_lengths
bench_new_lengths_SOURCES = bench/new_lengths.cpp
bench_new_lengths_CPPFLAGS = $(cuda_cppflags)
bench_new_lengths_LDADD = libtilefly.la -lcufft $(CUDART_LIBS)
bench_new_lengths_LDFLAGS = $(bench_call_overhead_LDFLAGS)

EXTRA_PROGRAMS += bench/passing_on
CLEANFILES += bench/passing_on
bench_passing_on_SOURCES = bench/passing_on.cpp
bench_passing_on_CPPFLAGS = $(cuda_cppflags)
bench_passing_on_LDADD = libtilefly.la -lcufft -lcublas -lcublasLt $(CUDART_LIBS)
bench_passing_on_LDFLAGS = $(bench_call_overhead_LDFLAGS)

EXTRA_PROGRAMS += bench/streaming
CLEANFILES += bench/streaming
bench_streaming_SOURCES = bench/streaming.cpp
bench_streaming_CPPFLAGS = $(cuda_cppflags)
bench_streaming_LDADD = libtilefly.la $(CUDART_LIBS)
bench_streaming_LDFLAGS = $(bench_call_overhead_LDFLAGS)
endif

if HAVE_FFTW
noinst_PROGRAMS += bench/beside_fftw
bench_beside_fftw_SOURCES = bench/beside_fftw.cpp
bench_beside_fftw_LDADD = $(harness_ldadd) $(FFTW_LIBS)
bench_beside_fftw_LDFLAGS = -no-install
endif

if HAVE_MPI
noinst_PROGRAMS += bench/mpi_overhead
bench_mpi_overhead_SOURCES = bench/mpi_overhead.cpp bench/mpi_timing.hpp
bench_mpi_overhead_CPPFLAGS = $(mpi_cppflags)
bench_mpi_overhead_LDADD = $(mpi_ldadd)
bench_mpi_overhead_LDFLAGS = -no-install
endif

if HAVE_MPI_BASELINES
noinst_PROGRAMS += bench/mpi_baselines
bench_mpi_baselines_SOURCES = bench/mpi_baselines.cpp bench/mpi_timing.hpp
bench_mpi_baselines_CPPFLAGS = $(mpi_cppflags)
bench_mpi_baselines_LDADD = $(MPI_BASELINES_LIBS) $(mpi_ldadd)
bench_mpi_baselines_LDFLAGS = -no-install
endif
