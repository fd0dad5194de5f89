EXTRA_DIST += bench/scoreboard.txt

if HAVE_FFTW
noinst_PROGRAMS += bench/beside_fftw
bench_beside_fftw_SOURCES = bench/beside_fftw.cpp
bench_beside_fftw_LDADD = $(harness_ldadd) $(FFTW_LIBS)
bench_beside_fftw_LDFLAGS = -no-install
endif
