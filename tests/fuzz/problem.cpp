// Problem text, as far as the canonical problem and its own line in the log.
#include <optional>

#include "api/operations/operations.hpp"
#include "cli/harness/generated_cases.hpp"
#include "fuzz/expectations.hpp"
#include "fuzz/reader.hpp"
#include "problem/host_work.hpp"
#include "problem/text_call.hpp"

namespace tilefly::fuzz {
namespace {

std::vector<std::string> seeds() {
  std::vector<std::string> texts{
      "fft c64 1024",
      "fft c128 4x8 memory=host backend=gpu effort=measure accuracy=ieee threads=2",
      "dct2 f32 8 max_device_bytes=4096 solver=pass data=positive",
      "irfft f64 9x10 axes=1,0 norm=none input=scratch scale=0.5",
      "copy f16 4x5 in_strides=1,4",
      "gemm bf16 4x5x6 output=f32 batch=7 tables=a,c device_scalars=beta",
      "spectrogram f32 1000 frame=64 hop=16 window=blackman",
      // Mutations seldom grow a small number to where products overflow.
      "rfft f32 67108864x67108864 axes=0,1",
      "gemm f32 67108864x67108864x67108864 batch=2",
      "convolve f32 4503599627370496 filter=4503599627370496 fixed=no",
      "stft f32 4503599627370496 frame=8 hop=1099511627776 padding=1125899906842624",
  };
  for (const harness::Case& made : harness::random_cases(200, 1, 1000, {.with_signals = true}))
    texts.push_back(made.text());
  return texts;
}

std::optional<Problem> problem_in(std::string_view text) {
  const Call call = parse_call(text);
  api::check_arrays(call);
  return api::problem_of(call);
}

bool read(std::string_view input) {
  std::optional<Problem> problem;
  if (!is_accepted([&] { problem = problem_in(input); })) return false;
  if (!problem) return true;
  expect(work_of(*problem).operations >= 0, "an amount of work");
  const std::string logged = to_text(*problem);
  expect(logged.size() <= max_problem_text_bytes, "a line within the limit");
  // Merged axes may be longer than any that text is allowed.
  std::optional<Problem> again;
  if (is_accepted([&] { again = problem_in(logged); }))
    expect(again && to_text(*again) == logged, format("'{}' to be read as what it was written for", logged));
  return true;
}

}  // namespace

const Reader problem_reader{.name = "problem", .seeds = seeds, .read = read};

}  // namespace tilefly::fuzz
