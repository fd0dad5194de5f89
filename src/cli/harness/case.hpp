// A problem as the program handles it: its text, and the call that the text stands for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "problem/text_call.hpp"

namespace tilefly::harness {

/// Where a call's arrays are, and what computes.
enum class Site : std::uint8_t { cpu, gpu, staged };

std::string_view name_of(Site site);

class Case {
 public:
  /// Throws invalid, naming the text.
  explicit Case(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Call& call() const { return call_; }

  /// Empty if the text lacks the key.
  [[nodiscard]] std::string_view value_of(std::string_view key) const;

  /// The same with a key added or replaced; an empty value removes it.
  [[nodiscard]] Case with(std::string_view key, std::string_view value) const;

  /// Whether the text's own keys leave `site` open.
  [[nodiscard]] bool allows(Site site) const;
  [[nodiscard]] Case at(Site site) const;

  /// On the GPU if the text leaves that open and there is one, else in host memory.
  [[nodiscard]] Case at_default_site() const;

 private:
  std::string text_;
  Call call_;
};

/// Problems from command-line words: each is quoted as one word, or they are simply run together.
std::vector<Case> cases_from_arguments(const std::vector<std::string>& arguments);

/// Problems from a file, or from standard input for "-", that has one a line, `#` comments, and headings of
/// the form `[suite ...]`. Unless `only` is empty, just those of the suites that it names.
std::vector<Case> cases_from_file(const std::string& path, const std::vector<std::string>& only);

}  // namespace tilefly::harness
