// The source of the program that times a generated function.
#include "base/error.hpp"
#include "cli/generate/function.hpp"

namespace tilefly::cli {
namespace {

// Its functions have Tilefly's prefix, which the function under test cannot have.
constexpr std::string_view helpers = R"(
static void tilefly_check(tilefly_status status) {
  if (status == TILEFLY_OK) return;
  fprintf(stderr, "%s\n", tilefly_last_error());
  exit(1);
}

static double tilefly_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static int tilefly_compare(const void* first, const void* second) {
  return (*(const double*)first > *(const double*)second) - (*(const double*)first < *(const double*)second);
}

/* Random real values of `size` bytes each, from -1 to 1 or, in half precision, near 1/2. Any bits will do for
 * an integer. */
static char* tilefly_random(size_t bytes, size_t size, int32_t memory) {
  const int32_t dtype = size == 1 ? TILEFLY_I8 : size == 2 ? TILEFLY_F16 : size == 4 ? TILEFLY_F32 : TILEFLY_F64;
  void* values;
  void* placed;
  tilefly_check(tilefly_malloc(&values, bytes, TILEFLY_MEMORY_HOST, NULL));
  tilefly_check(tilefly_malloc(&placed, bytes, memory, NULL));
  for (size_t index = 0; index < bytes / size; ++index) {
    const double value = 2.0 * rand() / RAND_MAX - 1;
    if (size == 1) ((int8_t*)values)[index] = (int8_t)(127 * value);
    if (size == 2) ((uint16_t*)values)[index] = (uint16_t)(0x3800 + rand() % 0x400);
    if (size == 4) ((float*)values)[index] = (float)value;
    if (size == 8) ((double*)values)[index] = value;
  }
  const tilefly_array from = tilefly_vector(values, dtype, (int64_t)(bytes / size));
  const tilefly_array to = tilefly_vector(placed, dtype, (int64_t)(bytes / size));
  tilefly_check(tilefly_copy(&from, &to, NULL));
  tilefly_free(values);
  return placed;
}

static double tilefly_time(void* const* arrays, long calls) {
  const double start = tilefly_milliseconds();
  for (long call = 0; call < calls; ++call) tilefly_check(tilefly_call(arrays));
  tilefly_check(tilefly_wait(NULL));
  return (tilefly_milliseconds() - start) / (double)calls;
}

int main(int argc, char** argv) {
  enum { rounds = 7 };
  const double round_milliseconds = 20; /* Long enough to hide the wait at its end. */
  if (argc > 2 || (argc == 2 && strcmp(argv[1], "--cpu") != 0)) {
    fprintf(stderr, "usage: %s [--cpu]\nTimes the function on the GPU, or on the CPU if there is none.\n", argv[0]);
    return 2;
  }
  void* probe = NULL;
  const int on_gpu = argc == 1 && tilefly_malloc(&probe, 1, TILEFLY_MEMORY_DEVICE, NULL) != TILEFLY_NO_GPU;
  const int32_t memory = on_gpu ? TILEFLY_MEMORY_DEVICE : TILEFLY_MEMORY_HOST;
  tilefly_free(probe);
)";

constexpr std::string_view timing = R"(
  const double first = tilefly_time(arrays, 1);
  const long calls = 1 + (long)(round_milliseconds / (tilefly_time(arrays, 1) + 1e-3));
  double times[rounds];
  for (int index = 0; index < rounds; ++index) times[index] = tilefly_time(arrays, calls);
  qsort(times, rounds, sizeof *times, tilefly_compare);
  printf("%s on the %s: median %.4g ms, least %.4g ms, first call %.4g ms\n", problem, on_gpu ? "GPU" : "CPU",
         times[rounds / 2], times[0], first);
  return 0;
}
)";

}  // namespace

std::string runner_text(const Function& function) {
  std::string arguments;
  std::string arrays;
  for (std::size_t index = 0; const ParameterReport& parameter : function.parameters()) {
    if (is_table(parameter)) {
      fail(Status::unsupported, "--runner cannot make a table of pointers for {}; leave it out",
           parameter.name);
    }
    arguments += format("tilefly_arrays[{}], ", index++);
    arrays += parameter.is_scalar || parameter.extent.bytes() == 0
                  ? format("      NULL, /* {} */\n", parameter.name)
                  : format("      tilefly_random({}, sizeof({}), memory) + {}, /* {} */\n",
                           parameter.extent.bytes(), real_type_in_c(parameter), -parameter.extent.begin,
                           parameter.name);
  }
  return format(R"({0}#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

{7}

static tilefly_status tilefly_call(void* const* tilefly_arrays) {{ return {1}({2}NULL); }}
{3}
  const char* const problem = "{4}";
  void* const arrays[] = {{
{5}  }};
{6})",
                opening_comment(function), function.name, arguments, helpers, function.problem, arrays,
                timing, include_line(function));
}

}  // namespace tilefly::cli
