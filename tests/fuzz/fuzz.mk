# The rules behind `make fuzz`, which sets the variables. Only what a reader runs is compiled again, with Clang's
# instrumentation; whatever else that refers to comes from the ordinary build.
sources = $(addprefix $(srcdir)/,$1)
objects = $(patsubst $(srcdir)/%.cpp,_fuzz/%.o,$(wildcard $(call sources,$1)))

flags = -std=c++20 -O1 -g -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all $(includes)

problem_objects = $(call objects,src/problem/*.cpp src/api/operations/*.cpp src/api/boundary/arguments.cpp)
wisdom_objects = $(call objects,src/planner/wisdom_book.cpp)
npy_objects = $(call objects,src/cli/file.cpp src/cli/npy.cpp src/cli/npy_header.cpp src/cli/harness/values.cpp \
  src/problem/text_terms.cpp src/problem/text_words.cpp)

# The longest window that problem text can ask for takes 128 MiB, and some seconds under the sanitizers.
limits = -max_total_time=$(seconds) -max_len=8192 -timeout=60 -malloc_limit_mb=256 -rss_limit_mb=2048

.PHONY: fuzz-problem fuzz-wisdom fuzz-npy
fuzz-problem fuzz-wisdom fuzz-npy: fuzz-%: _fuzz/%/fuzzer
	cd $(<D) && ./fuzzer $(limits) -entropic_scale_per_exec_time=1 -print_final_stats=1 corpus

.SECONDARY:
.SECONDEXPANSION:
_fuzz/%/fuzzer: $(srcdir)/tests/fuzz/fuzzer.cpp _fuzz/tests/fuzz/%.o $$($$*_objects) .libs/libharness.a .libs/libinternal.a
	mkdir -p $(@D)
	$(compiler) $(flags) -fsanitize=fuzzer -DTILEFLY_READER=$*_reader -o $@ $^

_fuzz/%.o: $(srcdir)/%.cpp
	mkdir -p $(@D)
	$(compiler) $(flags) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

-include $(shell find _fuzz -name '*.d' 2>/dev/null)
