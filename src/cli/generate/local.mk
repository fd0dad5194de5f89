generate_ruledir = $(pkgdatadir)
dist_generate_rule_DATA = src/cli/generate/generate.mk

## The public header as a string, for the compiler that `tilefly generate` starts.
CLEANFILES += src/cli/generate/public_header.h
src/cli/generate/toolchain.$(OBJEXT): src/cli/generate/public_header.h
src/cli/generate/public_header.h: include/tilefly/tilefly.h
	@$(MKDIR_P) src/cli/generate
	$(AM_V_GEN){ echo 'R"header(' && cat $(srcdir)/include/tilefly/tilefly.h && echo ')header"'; } >$@.new && mv $@.new $@

if BUILD_PROGRAM
tilefly_SOURCES += \
  src/cli/generate/command.cpp \
  src/cli/generate/folder.cpp \
  src/cli/generate/folder.hpp \
  src/cli/generate/function.cpp \
  src/cli/generate/function.hpp \
  src/cli/generate/name.cpp \
  src/cli/generate/name.hpp \
  src/cli/generate/runner.cpp \
  src/cli/generate/views.cpp \
  src/cli/generate/toolchain.cpp \
  src/cli/generate/toolchain.hpp
endif
