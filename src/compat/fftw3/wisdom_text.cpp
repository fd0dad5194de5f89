#include "compat/fftw3/wisdom_text.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "base/format.hpp"
#include "base/text.hpp"
#include "compat/fftw3/original.hpp"

namespace tilefly::fftw {
namespace {

using Words = std::vector<std::string>;

/// A heading is two names and a hash. A record is a name, a number, three sets of flags and a hash.
constexpr std::size_t hash_words = 4;
constexpr std::size_t heading_words = 2 + hash_words;
constexpr std::size_t record_words = 5 + hash_words;
constexpr std::size_t longest_word = 64;

/// FFTW aborts on flags that are wider than its fields.
constexpr std::uint32_t most_flags = (1U << 20U) - 1;
constexpr std::uint32_t most_impatience = (1U << 9U) - 1;

/// The words before a parenthesis, and which one that is.
struct Phrase {
  Words words{};
  char ending = 0;  ///< 0 if the text ended first, or cannot be wisdom.
};

Phrase read_phrase(const CharacterSource& next) {
  Phrase phrase;
  for (bool is_in_word = false;;) {
    const int character = next();
    if (character == '(' || character == ')') {
      phrase.ending = static_cast<char>(character);
      return phrase;
    }
    if (character == ' ' || character == '\n' || character == '\t' || character == '\r') {
      is_in_word = false;
      continue;
    }
    if (character < '!' || character > '~') return phrase;
    if (!is_in_word) phrase.words.emplace_back();
    is_in_word = true;
    phrase.words.back() += static_cast<char>(character);
    if (phrase.words.size() > record_words || phrase.words.back().size() > longest_word) return phrase;
  }
}

bool is_number(std::string_view digits, int base, std::uint32_t most) {
  const std::optional<std::uint32_t> value = parsed<std::uint32_t>(digits, base);
  return value && *value <= most;
}

bool is_hexadecimal(std::string_view word, std::uint32_t most) {
  return word.starts_with("#x") && is_number(word.substr(2), 16, most);
}

bool ends_in_hash(const Words& words) {
  return std::ranges::all_of(std::span(words).last(hash_words),
                             [](const std::string& word) { return is_hexadecimal(word, UINT32_MAX); });
}

bool is_heading(const Words& words, DType precision) {
  return words.size() == heading_words && words[0].starts_with("fftw-3") &&
         words[1] == format("{}_wisdom", prefix_of(precision)) && ends_in_hash(words);
}

bool is_record(const Words& words) {
  return words.size() == record_words && is_number(words[1], 10, INT32_MAX) &&
         is_hexadecimal(words[2], most_flags) && is_hexadecimal(words[3], most_flags) &&
         is_hexadecimal(words[4], most_impatience) && ends_in_hash(words);
}

}  // namespace

std::optional<Wisdom> read_wisdom(DType precision, const CharacterSource& next) {
  if (const Phrase start = read_phrase(next); start.ending != '(' || !start.words.empty())
    return std::nullopt;
  const Phrase heading = read_phrase(next);
  if (!is_heading(heading.words, precision)) return std::nullopt;

  Wisdom wisdom{.heading = join(heading.words, ' ')};
  for (char ending = heading.ending; ending != ')';) {
    if (ending != '(') return std::nullopt;
    const Phrase record = read_phrase(next);
    if (record.ending != ')' || !is_record(record.words)) return std::nullopt;
    wisdom.records.insert(join(record.words, ' '));
    const Phrase gap = read_phrase(next);
    if (!gap.words.empty()) return std::nullopt;
    ending = gap.ending;
  }
  return wisdom;
}

std::string text_of(DType precision, const Wisdom& wisdom) {
  std::string text = wisdom.heading.empty()
                         ? format("(fftw-3.3.10 {}_wisdom #x0 #x0 #x0 #x0\n", prefix_of(precision))
                         : format("({}\n", wisdom.heading);
  for (const std::string& record : wisdom.records) text += format("  ({})\n", record);
  return text + ")\n";
}

}  // namespace tilefly::fftw
