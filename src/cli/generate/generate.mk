# A rule for GNU make: libNAME.a and NAME.h from NAME.problem, a file that holds one problem.
#
#   TILEFLY_ARCH = 80,90
#   include $(shell pkg-config --variable=generate_rule tilefly)

TILEFLY ?= tilefly

# The last flags of `tilefly generate`, such as --runner.
TILEFLY_GENERATE_FLAGS ?=

tilefly_quoted = '$(subst ','\'',$(1))'

lib%.a %.h: %.problem
	$(if $(TILEFLY_ARCH),,$(error set TILEFLY_ARCH to a list such as 80,90))
	$(TILEFLY) generate --suite $(call tilefly_quoted,$<) --name $(call tilefly_quoted,$(*F)) \
	  --arch $(call tilefly_quoted,$(TILEFLY_ARCH)) -o $(call tilefly_quoted,$(*D)) $(TILEFLY_GENERATE_FLAGS)
