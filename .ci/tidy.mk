# The rules behind .ci/tidy. Parsing the same system headers would be half of the work, so they are precompiled.
# That hides a missing #include, which the compiler's own build still finds.
includes = -Isrc -I$(build)/src -Iinclude -Itests $(cuda_cppflags) $(mpi_cppflags)
cxx_flags = -std=c++20 $(includes)
cuda_flags = $(cxx_flags) -x cuda --cuda-gpu-arch=sm_90a --cuda-device-only -nocudalib -Wno-unknown-cuda-version \
  --cuda-path=$(cuda) -isystem $(cuda)/include/cccl
# Clang cannot tell the version of every toolkit, and without one expects <<<>>> to work as it did before CUDA 9.2.
cuda_flags += -Xclang -target-sdk-version=12.0

common_headers = algorithm array atomic bit cmath cstdint cstdio cstdlib cstring functional limits map memory mutex \
  numeric optional span stdexcept string string_view utility variant vector
test_headers = $(common_headers) gtest/gtest.h

.PHONY: all $(files)
all: $(files)

$(filter %.c,$(files)):
	clang-tidy-22 --quiet $@ -- -std=c99 $(includes)
$(filter %.cu %.cuh,$(files)):
	clang-tidy-22 --quiet $@ -- $(cuda_flags)
$(filter %_test.cpp,$(files)): $(build)/tidy/test.pch
$(filter-out %_test.cpp,$(filter %.cpp,$(files))): $(build)/tidy/common.pch
$(filter %.cpp,$(files)):
	clang-tidy-22 --quiet $@ -- $(cxx_flags) -include-pch $<

$(build)/tidy/%.pch: .ci/tidy.mk
	mkdir -p $(@D)
	printf '#include <%s>\n' $($*_headers) >$(@D)/$*.hpp
	clang++-22 $(cxx_flags) -x c++-header -fpch-instantiate-templates -o $@ $(@D)/$*.hpp
