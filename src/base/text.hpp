// Lists, numbers and HTML, as text.
#pragma once

#include <charconv>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.hpp"

namespace tilefly {

/// The values, or what `text_of` makes of each, with a separator between them.
template <class Values = std::vector<std::int64_t>, class Text = std::identity>
std::string join(const Values& values, const auto& separator, const Text& text_of = {}) {
  std::string text;
  for (const auto& value : values) {
    if (!text.empty()) text += separator;
    text += format("{}", std::invoke(text_of, value));
  }
  return text;
}

/// Nothing unless all of the text is one number that the type can hold.
template <class Number>
std::optional<Number> parsed(std::string_view text, auto... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// For an element's content, or an attribute in double quotes.
inline std::string escaped_for_html(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    switch (letter) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      default: html += letter;
    }
  }
  return html;
}

}  // namespace tilefly
