// What every reader is held to.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string_view>

#include "base/error.hpp"

namespace tilefly::fuzz {

inline void expect(bool holds, std::string_view what) {
  if (!holds) throw std::logic_error(format("expected {}", what));
}

/// A refusal blames the input, in a message that is short and safe to show on a terminal.
template <class Read>
bool is_accepted(const Read& read) {
  constexpr std::size_t longest_message = 1500;
  try {
    read();
    return true;
  } catch (const Error& error) {
    const std::string_view message = error.what();
    const auto is_printable = [](char letter) { return letter >= ' ' && letter <= '~'; };
    expect((error.status() == Status::invalid || error.status() == Status::unsupported) && !message.empty() &&
               message.size() <= longest_message && std::ranges::all_of(message, is_printable),
           format("a proper refusal, not: {}", message));
    return false;
  }
}

}  // namespace tilefly::fuzz
