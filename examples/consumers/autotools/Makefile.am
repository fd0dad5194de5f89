AM_CPPFLAGS = $(TILEFLY_CFLAGS)
AM_NVCCFLAGS = -O2

nvcc_sources = power.cu
lib_LTLIBRARIES = libpower.la
libpower_la_SOURCES = $(nvcc_sources) power.h
libpower_la_LIBADD = $(TILEFLY_LIBS) $(nvcc_runtime)
libpower_la_LDFLAGS = -R $(CUDA_LIBRARY_PATH)
## This file does not exist. Naming it makes Automake link with the C++ compiler.
nodist_EXTRA_libpower_la_SOURCES = link-as.cpp

bin_PROGRAMS = tone
tone_SOURCES = tone.cpp
tone_LDADD = libpower.la
TESTS = tone

CLEANFILES = $(nvcc_clean_files)
include tilefly-nvcc.am
