// The words of a line of problem text, and the values that they can hold. Failures throw invalid.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "problem/text_terms.hpp"

namespace tilefly {

std::vector<std::string_view> split(std::string_view text, char separator);
std::vector<std::string_view> split_words(std::string_view text);

/// `text` in quotes for a message: cut short, and with unprintable bytes spelled out.
std::string in_quotes(std::string_view text);

/// A piece of text, and what a message calls it.
struct Word {
  std::string_view name;
  std::string_view text;

  using Choices = std::initializer_list<std::pair<std::string_view, std::int32_t>>;

  [[noreturn]] void refuse(std::string_view expected) const;
  [[nodiscard]] std::vector<Word> parts(char separator) const;
  [[nodiscard]] std::int64_t integer(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] Sizes integers(char separator, std::int64_t least, std::int64_t most) const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::int32_t one_of(Choices choices) const;
};

/// A TILEFLY_KIND_*, a TILEFLY_NORM_* and a TILEFLY_BACKEND_*.
std::int32_t read_real_kind(const Word& word);
std::int32_t read_norm(const Word& word);
std::int32_t read_backend(const Word& word);

/// The `key=value` words of a line. Each is taken once, so what is left at the end is a mistake.
class Keys {
 public:
  explicit Keys(const std::vector<std::string_view>& words);

  std::optional<Word> take(std::string_view key);

  /// 0 if the key is missing.
  std::int32_t take_one_of(std::string_view key, Word::Choices choices);

  /// Refuses the first key that was not taken, and lists those that were asked for.
  void finish(std::string_view operation) const;

 private:
  std::vector<Word> left_;
  std::string known_;
};

}  // namespace tilefly
