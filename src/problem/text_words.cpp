#include "problem/text_words.hpp"

#include <tilefly/tilefly.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace tilefly {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::vector<std::string_view> split_words(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  std::vector<std::string_view> words;
  for (std::size_t start = 0; (start = text.find_first_not_of(blanks)) != std::string_view::npos;) {
    text.remove_prefix(start);
    words.push_back(text.substr(0, text.find_first_of(blanks)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t most_shown = 80;
  std::string shown = "'";
  for (const char letter : text.substr(0, most_shown)) {
    const bool printable = letter >= ' ' && letter <= '~';
    shown += printable ? std::string(1, letter) : format("\\x{:02x}", static_cast<unsigned char>(letter));
  }
  return shown + (text.size() > most_shown ? "...'" : "'");
}

void Word::refuse(std::string_view expected) const {
  fail(Status::invalid, "{} has {}; expected {}", name, in_quotes(text), expected);
}

std::vector<Word> Word::parts(char separator) const {
  std::vector<Word> words;
  for (const std::string_view part : split(text, separator)) words.push_back({.name = name, .text = part});
  return words;
}

std::int64_t Word::integer(std::int64_t least, std::int64_t most) const {
  const auto value = parsed<std::int64_t>(text);
  if (!value || *value < least || *value > most) refuse(format("a whole number from {} to {}", least, most));
  return *value;
}

Sizes Word::integers(char separator, std::int64_t least, std::int64_t most) const {
  Sizes values;
  for (const Word& part : parts(separator)) values.push_back(part.integer(least, most));
  return values;
}

double Word::number() const {
  const auto value = parsed<double>(text);
  if (!value || !std::isfinite(*value)) refuse("a finite number, such as 0.5");
  return *value;
}

std::int32_t Word::one_of(Choices choices) const {
  for (const auto& [choice, value] : choices) {
    if (choice == text) return value;
  }
  refuse("one of " + join(choices, ", ", &Choices::value_type::first));
}

std::int32_t read_real_kind(const Word& word) {
  const std::optional<RealKind> kind = real_kind_named(word.text);
  if (!kind) word.refuse("dct1 to dct4, dst1 to dst4, hartley, r2hc or hc2r");
  return static_cast<std::int32_t>(*kind);
}

std::int32_t read_norm(const Word& word) {
  return word.one_of({{"backward", TILEFLY_NORM_BACKWARD},
                      {"ortho", TILEFLY_NORM_ORTHO},
                      {"forward", TILEFLY_NORM_FORWARD},
                      {"none", TILEFLY_NORM_NONE}});
}

std::int32_t read_backend(const Word& word) {
  return word.one_of(
      {{"auto", TILEFLY_BACKEND_AUTO}, {"cpu", TILEFLY_BACKEND_CPU}, {"gpu", TILEFLY_BACKEND_GPU}});
}

Keys::Keys(const std::vector<std::string_view>& words) {
  for (const std::string_view word : words) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) {
      fail(Status::invalid, "{} follows the shape; expected key=value", in_quotes(word));
    }
    const std::string_view key = word.substr(0, equals);
    if (std::ranges::count(left_, key, &Word::name) > 0) {
      fail(Status::invalid, "the key {} is given twice; keep one", in_quotes(key));
    }
    left_.push_back({.name = key, .text = word.substr(equals + 1)});
  }
}

std::optional<Word> Keys::take(std::string_view key) {
  known_ += format("{}{}", known_.empty() ? "" : ", ", key);
  const auto found = std::ranges::find(left_, key, &Word::name);
  if (found == left_.end()) return std::nullopt;
  const Word word = *found;
  left_.erase(found);
  return word;
}

std::int32_t Keys::take_one_of(std::string_view key, Word::Choices choices) {
  const std::optional<Word> word = take(key);
  return word ? word->one_of(choices) : 0;
}

void Keys::finish(std::string_view operation) const {
  if (left_.empty()) return;
  fail(Status::invalid, "{} has no key {}; its keys are {}", operation, in_quotes(left_.front().name),
       known_);
}

}  // namespace tilefly
