// The text of FFTW 3.3's wisdom: a list that starts with a heading, and holds a list for each record.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "base/dtype.hpp"

namespace tilefly::fftw {

/// Heading and records are words with one space between them.
struct Wisdom {
  std::string heading{};  ///< FFTW's release, the precision, and a signature of its algorithms.
  std::set<std::string> records{};
};

/// Gives the next character, or a negative number at the end.
using CharacterSource = std::function<int()>;

/// Nothing if the text is damaged, or of another precision. Reads nothing after the closing parenthesis.
std::optional<Wisdom> read_wisdom(DType precision, const CharacterSource& next);

/// Without a heading, it gets one that no FFTW takes for its own.
std::string text_of(DType precision, const Wisdom& wisdom);

}  // namespace tilefly::fftw
