// Wisdom as text: independent lines, each with its format version and a checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "planner/wisdom.hpp"

namespace tilefly {

class WisdomBook {
 public:
  struct Tally {
    std::size_t taken = 0;
    std::size_t passed_over = 0;
  };

  /// Of two lines for one machine and problem, the later holds.
  Tally read(std::string_view text);

  /// The oldest line is first.
  [[nodiscard]] std::string text() const;

  [[nodiscard]] bool empty() const { return ages_.empty(); }
  [[nodiscard]] std::optional<Method> find(std::string_view machine, std::string_view problem) const;

  static std::string line_for(std::string_view machine, std::string_view problem, const Method& method);

 private:
  bool read_line(std::string_view line);
  void remove(std::uint64_t age);

  std::map<std::uint64_t, std::string> lines_;  ///< By when they were added.
  std::map<std::string, std::uint64_t> ages_;   ///< By machine and problem.
  std::uint64_t next_age_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tilefly
