## nvcc turns each .cu file into a fatbin, which an assembly file embeds. It emits no host code, so neither
## Libtool nor the host compiler's flags ever reach it.

EXTRA_DIST += build-aux/embed-kernels build-aux/update-stamp $(kernel_sources)
SUFFIXES = .cu .fatbin .hopper-fatbin

kernel_sources = $(kernel_headers) $(portable_kernels) $(hopper_kernels)
portable_fatbins = $(portable_kernels:.cu=.fatbin)
hopper_fatbins = $(hopper_kernels:.cu=.hopper-fatbin)
fatbin_depfiles = $(portable_kernels:.cu=.fatbin.d) $(hopper_kernels:.cu=.hopper-fatbin.d)

built_fatbins =
embedded_files =
if HAVE_CUDA
built_fatbins += $(portable_fatbins)
embedded_files += --sources $(kernel_sources) --portable $(portable_kernels)
if HAVE_HOPPER
built_fatbins += $(hopper_fatbins)
embedded_files += --hopper $(hopper_kernels)
else
embedded_files += --hopper-unbuilt $(hopper_kernels)
endif
endif

nvcc_command = $(NVCC) -std=c++20 -I$(srcdir)/src $(NVCC_CPPFLAGS) -fatbin -Xfatbin -compress-all \
  -Wno-deprecated-gpu-targets $(NVCC_WARNING_FLAGS) $(KERNEL_SWITCH_FLAGS) $(NVCCFLAGS)
portable_command = $(nvcc_command) $(CUDA_ARCH)
hopper_command = $(nvcc_command) -gencode arch=compute_90a,code=sm_90a
embed_command = $(SHELL) $(srcdir)/build-aux/embed-kernels $(srcdir) '$(CUDA_ARCH_LIST)' $(embedded_files)
update_stamp = $(SHELL) $(srcdir)/build-aux/update-stamp

nvcc_verbose = $(nvcc_verbose_@AM_V@)
nvcc_verbose_ = $(nvcc_verbose_@AM_DEFAULT_V@)
nvcc_verbose_0 = @echo "  NVCC    " $@;

## Sets the shell's arguments to the switches that differ by file. src/gpu/switched_source.cpp says why some
## products are exempt.
choose_switches = case $@ in \
    */gemm/split_* | */gemm/residue_* | */gemm/bf16x6* | */gemm/dmma_hopper*) set -- ;; \
    *) set -- $(KERNEL_TUNING_FLAGS) ;; \
  esac; \
  if test -n '$(KERNEL_KEEP_FOLDER)'; then \
    kept='$(KERNEL_KEEP_FOLDER)/$(@F)' && $(MKDIR_P) $$kept && set -- "$$@" --keep --keep-dir $$kept; \
  fi
chosen_switches = $(KERNEL_TUNING_FLAGS) $(KERNEL_KEEP_FOLDER)

.cu.fatbin:
	@$(MKDIR_P) $(@D)
	$(nvcc_verbose)$(choose_switches) && $(portable_command) "$$@" -MD -MP -MF $@.d -MT $@ -o $@ $<
.cu.hopper-fatbin:
	@$(MKDIR_P) $(@D)
	$(nvcc_verbose)$(choose_switches) && $(hopper_command) "$$@" -MD -MP -MF $@.d -MT $@ -o $@ $<
-include $(fatbin_depfiles)

## A stamp is rewritten only when its command changes, and then what depends on it is rebuilt.
$(portable_fatbins): portable-kernels.stamp
$(hopper_fatbins): hopper-kernels.stamp
portable-kernels.stamp: always
	@$(update_stamp) $@ $(portable_command) $(chosen_switches)
hopper-kernels.stamp: always
	@$(update_stamp) $@ $(hopper_command) $(chosen_switches)
embedded-files.stamp: always
	@$(update_stamp) $@ $(embed_command)
always:
.PHONY: always

## The file holds a checksum of what it embeds, since neither dependency tracking nor ccache sees .incbin.
src/gpu/embedded_tables.S: build-aux/embed-kernels embedded-files.stamp $(kernel_sources) $(built_fatbins)
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(embed_command) >$@.new && mv $@.new $@

CLEANFILES += src/gpu/embedded_tables.S $(portable_fatbins) $(hopper_fatbins) $(fatbin_depfiles) *.stamp
