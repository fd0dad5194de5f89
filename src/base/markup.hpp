// Escaping text for HTML.
#pragma once

#include <string>
#include <string_view>

namespace tilefly {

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
