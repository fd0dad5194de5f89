## For CMake's find_package(Tilefly).
cmakedir = $(libdir)/cmake/Tilefly
nodist_cmake_DATA = cmake/TileflyConfig.cmake cmake/TileflyConfigVersion.cmake
dist_cmake_DATA = cmake/TileflyGenerate.cmake
EXTRA_DIST += cmake/TileflyConfig.cmake.in cmake/TileflyConfigVersion.cmake.in
CLEANFILES += $(nodist_cmake_DATA)

## configure would leave ${prefix} in the folders' names, so make fills these in.
$(nodist_cmake_DATA): cmake/TileflyConfig.cmake.in cmake/TileflyConfigVersion.cmake.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|[@]libdir@|$(libdir)|' -e 's|[@]includedir@|$(includedir)|' \
	  -e 's|[@]LIBS@|$(LIBS)|' -e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]POINTER_BYTES@|$(POINTER_BYTES)|' \
	  $(srcdir)/$@.in >$@.part && mv $@.part $@
