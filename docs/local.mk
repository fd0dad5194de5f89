dist_doc_DATA += \
  docs/accuracy.md \
  docs/adding-a-solver.md \
  docs/architecture.md \
  docs/expressions.md \
  docs/faults.md \
  docs/fft-speed.svg \
  docs/gemm-speed.svg \
  docs/generate.md \
  docs/guide.md \
  docs/host-data.md \
  docs/kernel-switches.md \
  docs/packaging.md \
  docs/linking.md \
  docs/mpi.md \
  docs/performance.md \
  docs/products.md \
  docs/program.md \
  docs/reference.md \
  docs/signals.md \
  docs/survey-speed.svg \
  docs/wisdom.md

## The installed pages share one folder with the README and examples/. Links to the rest of the source become text.
install-data-hook:
	cd '$(DESTDIR)$(docdir)' && for page in $(dist_doc_DATA); do \
	  case $$page in *.md) $(SED) -i -E -e 's,\]\((docs/|\.\./(examples)),](\2,g' \
	    -e 's,\[([^][]*)\]\((\.\./[^)]*|COPYING)\),\1,g' "$${page##*/}" || exit ;; esac; \
	done

## The program writes the man page's commands from its own table. A release has the page, and it depends on the
## program's sources alone, so a build from a release never runs the program, which may be for another machine.
EXTRA_DIST += docs/tilefly.1.in
MAINTAINERCLEANFILES += docs/tilefly.1
if INSTALL_MAN_PAGE
dist_man_MANS = docs/tilefly.1
endif
if WRITE_MAN_PAGE
docs/tilefly.1: docs/tilefly.1.in configure.ac $(tilefly_SOURCES) | tilefly$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) docs && ./tilefly --private-manual >$@.commands && \
	$(SED) -e 's/[@]VERSION@/$(VERSION)/' -e '/^[@]COMMANDS@$$/{r $@.commands' -e 'd;}' \
	  $(srcdir)/docs/tilefly.1.in >$@.part && rm $@.commands && mv $@.part $@
else
docs/tilefly.1:
	@echo 'The program writes $@, so that needs CLI11, libpng and a build for this machine.' >&2; exit 1
endif
