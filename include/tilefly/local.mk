pkginclude_HEADERS += \
  include/tilefly/expressions.hpp \
  include/tilefly/from_dlpack.h \
  include/tilefly/graph.h \
  include/tilefly/tilefly.h \
  include/tilefly/tilefly.hpp

## The Fortran modules get their constants, types and interfaces from a table of what the C headers declare.
interface_table = include/tilefly/interface.tsv
tabulated_headers = $(srcdir)/include/tilefly/tilefly.h $(srcdir)/include/tilefly/graph.h \
  $(srcdir)/include/tilefly/tilefly_mpi.h
fortran_modules = include/tilefly/tilefly.f90 include/tilefly/tilefly_mpi.f90
fortran_templates = include/tilefly/tilefly.f90.in include/tilefly/tilefly_mpi.f90.in

nodist_pkginclude_HEADERS = include/tilefly/tilefly.f90
if HAVE_MPI
nodist_pkginclude_HEADERS += include/tilefly/tilefly_mpi.f90
endif
EXTRA_DIST += build-aux/fortran-module.awk build-aux/interface-table.awk $(fortran_templates)
CLEANFILES += $(interface_table) $(fortran_modules)

$(interface_table): build-aux/interface-table.awk $(tabulated_headers)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -f $(srcdir)/build-aux/interface-table.awk $(tabulated_headers) >$@.part && mv $@.part $@
$(fortran_modules): build-aux/fortran-module.awk $(interface_table) $(fortran_templates)
	$(AM_V_GEN)$(AWK) -f $(srcdir)/build-aux/fortran-module.awk $(interface_table) $(srcdir)/$@.in $(srcdir)/$@.in \
	  >$@.part && mv $@.part $@
