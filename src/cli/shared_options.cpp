#include "cli/shared_options.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "problem/call_forms.hpp"

namespace tilefly::cli {

std::vector<Option> ProblemArguments::options_with(const std::vector<Option>& others) {
  std::vector<Option> options{
      {"PROBLEM", &words, "Such as 'fft c64 4096x1024 axes=1' or 'gemm f32 512x512x512 trans=nt'"},
      {"--suite", &suite,
       "A file of problems, one a line, with [headings] and # comments; - for standard input"},
      {"--only", &only, "Just the file's problems under these headings"}};
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

std::vector<harness::Case> ProblemArguments::cases() const {
  if (suite.empty() && !only.empty())
    fail(Status::invalid, "--only chooses among headings; add --suite FILE");
  std::vector<harness::Case> all = harness::cases_from_arguments(words);
  if (!suite.empty()) std::ranges::move(harness::cases_from_file(suite, only), std::back_inserter(all));
  return all;
}

void require_problems(const std::vector<harness::Case>& cases) {
  if (cases.empty())
    fail(Status::invalid, "no problem was given; name one, such as 'fft c64 1024', or see --help");
}

void require_public_problems(const std::vector<harness::Case>& cases) {
  require_problems(cases);
  for (const harness::Case& one : cases) {
    if (one.call().as<TransformParameters>().middle || !without_operands(one.call()))
      fail(Status::invalid,
           "no public call has the functions, storage or boxes of '{}'; use explain, verify or tune",
           one.text());
  }
}

Option jobs_option(std::int64_t& jobs) {
  return {.name = "--jobs",
          .value = &jobs,
          .help = "Threads that compile kernels and compute references (default: TILEFLY_THREADS, else all)",
          .most = most_threads};
}

int threads_for(std::int64_t jobs) { return jobs > 0 ? static_cast<int>(jobs) : default_threads(); }

}  // namespace tilefly::cli
