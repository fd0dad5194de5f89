#include "cli/harness/case.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <iostream>
#include <system_error>

#include "base/error.hpp"
#include "base/settings.hpp"
#include "base/text.hpp"
#include "cli/harness/library.hpp"
#include "problem/text_words.hpp"

namespace tilefly::harness {
namespace {

/// Ten times the longest sweep that anyone waits for; a larger file was named by mistake.
constexpr std::size_t most_lines = 1'000'000;

Call parse_naming_text(std::string_view text) {
  try {
    return parse_call(text);
  } catch (const Error& error) {
    fail(error.status(), "in {}: {}", in_quotes(text), error.what());
  }
}

/// Hands each line of a file to `take`, without its comment, and puts the line's number on any failure.
template <class Take>
void read_lines(const std::string& path, const Take& take) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::ifstream named;
  if (path != "-") named.open(path, std::ios::binary);
  std::istream& file = path == "-" ? std::cin : named;
  std::array<char, max_problem_text_bytes + 1> buffer{};
  std::size_t number = 1;
  for (; file.getline(buffer.data(), buffer.size()); ++number) {
    if (number > most_lines) fail(Status::invalid, "{} has over {} lines; split it", path, most_lines);
    std::string_view line(buffer.data(), file.gcount() - (file.eof() ? 0 : 1));
    if (number == 1 && line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    try {
      for (const std::string_view part : split(line, '\r'))
        take(join(split_words(part.substr(0, part.find('#'))), ' '));
    } catch (const Error& error) {
      fail(error.status(), "{}:{}: {}", path, number, error.what());
    }
  }
  if ((path != "-" && !named.is_open()) || file.bad()) {
    fail(Status::invalid, "cannot read {}: {}", path, std::generic_category().message(errno));
  }
  if (!file.eof()) {
    fail(Status::invalid, "{}:{}: the line has over {} bytes", path, number, max_problem_text_bytes);
  }
}

std::string suite_name(std::string_view heading) {
  const std::vector<std::string_view> words = split_words(heading.substr(1, heading.size() - 2));
  if (!heading.ends_with(']') || words.empty()) {
    fail(Status::invalid, "the heading {} is not of the form [suite ...]", in_quotes(heading));
  }
  return std::string(words.front());
}

}  // namespace

std::string_view name_of(Site site) {
  return std::to_array<std::string_view>({"cpu", "gpu", "staged"}).at(static_cast<std::size_t>(site));
}

Case::Case(std::string_view text) : text_(join(split_words(text), ' ')), call_(parse_naming_text(text)) {}

std::string_view Case::value_of(std::string_view key) const {
  const std::string start = format("{}=", key);
  for (const std::string_view word : split_words(text_)) {
    if (word.starts_with(start)) return word.substr(start.size());
  }
  return {};
}

Case Case::with(std::string_view key, std::string_view value) const {
  const std::string start = format("{}=", key);
  std::vector<std::string_view> words = split_words(text_);
  std::erase_if(words, [&](std::string_view word) { return word.starts_with(start); });
  return Case(join(words, ' ') + (value.empty() ? "" : format(" {}{}", start, value)));
}

bool Case::allows(Site site) const {
  const bool device_scalars =
      std::ranges::count(call_.inputs, TILEFLY_MEMORY_DEVICE, &tilefly_array::memory) > 0;
  switch (site) {
    case Site::gpu: return call_.output.memory != TILEFLY_MEMORY_HOST;
    case Site::cpu: return !device_scalars && call_.options.backend != TILEFLY_BACKEND_GPU;
    default: return !device_scalars && call_.options.backend != TILEFLY_BACKEND_CPU;
  }
}

Case Case::at(Site site) const {
  switch (site) {
    case Site::gpu: return with("memory", "device");
    case Site::cpu: return with("backend", "cpu");
    default: return with("memory", "host").with("backend", "gpu");
  }
}

Case Case::at_default_site() const {
  if (call_.output.memory != TILEFLY_MEMORY_DETECT) return *this;
  const bool prefers_cpu = call_.options.backend == 0 && default_backend() == Backend::cpu;
  return at(allows(Site::cpu) && (prefers_cpu || why_no_gpu()) ? Site::cpu : Site::gpu);
}

std::vector<Case> cases_from_arguments(const std::vector<std::string>& arguments) {
  std::vector<std::vector<std::string_view>> problems;
  for (const std::string& argument : arguments) {
    const std::vector<std::string_view> words = split_words(argument);
    const bool is_key = !words.empty() && words.front().find('=') != std::string_view::npos;
    if (problems.empty() || (problems.back().size() >= 3 && !is_key)) problems.emplace_back();
    problems.back().insert(problems.back().end(), words.begin(), words.end());
  }
  std::vector<Case> cases;
  cases.reserve(problems.size());
  for (const auto& words : problems) cases.emplace_back(join(words, ' '));
  return cases;
}

std::vector<Case> cases_from_file(const std::string& path, const std::vector<std::string>& only) {
  std::vector<Case> cases;
  std::vector<std::string> suites;
  bool wanted = only.empty();
  read_lines(path, [&](const std::string& line) {
    if (line.starts_with('[')) {
      suites.push_back(suite_name(line));
      wanted = only.empty() || std::ranges::count(only, suites.back()) > 0;
    } else if (wanted && !line.empty()) {
      cases.emplace_back(line);
    }
  });
  for (const std::string& name : only) {
    if (std::ranges::count(suites, name) > 0) continue;
    fail(Status::invalid, "{} has no suite {}; it has: {}", path, in_quotes(name),
         suites.empty() ? "none" : join(suites, ' '));
  }
  if (cases.empty()) fail(Status::invalid, "{} holds no problems; write one a line", path);
  return cases;
}

}  // namespace tilefly::harness
