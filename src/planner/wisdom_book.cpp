#include "planner/wisdom_book.hpp"

#include <algorithm>

#include "base/files.hpp"

namespace tilefly {
namespace {

constexpr std::string_view version = "tilefly-wisdom-1";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view separator = " | ";
constexpr std::size_t checksum_digits = 16;

/// A line's fields. The variant is the last before the checksum, so it alone may hold the separator.
struct Fields {
  std::string_view version;
  std::string_view machine;
  std::string_view problem;
  std::string_view solver;
  std::string_view variant;
};

/// Takes the text up to the first `mark`, and the mark, off the front.
std::string_view take_until(std::string_view& text, std::string_view mark) {
  const std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(text.size(), taken.size() + mark.size()));
  return taken;
}

std::string_view trimmed(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(blanks)));
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

std::string_view without_checksum(std::string_view line) { return line.substr(0, line.rfind(separator)); }

std::string with_checksum(std::string_view body) {
  return format("{}{}{}", body, separator, checksum(body).substr(0, checksum_digits));
}

Fields fields_of(std::string_view line) {
  std::string_view rest = without_checksum(line);
  return {.version = take_until(rest, separator),
          .machine = take_until(rest, separator),
          .problem = take_until(rest, separator),
          .solver = take_until(rest, separator),
          .variant = rest};
}

std::string key_of(std::string_view machine, std::string_view problem) {
  return format("{}{}{}", machine, separator, problem);
}

std::string key_of(std::string_view line) {
  const Fields fields = fields_of(line);
  return key_of(fields.machine, fields.problem);
}

}  // namespace

WisdomBook::Tally WisdomBook::read(std::string_view text) {
  Tally tally;
  while (!text.empty()) {
    const std::string_view line = trimmed(take_until(text, "\n"));
    if (!line.empty() && !line.starts_with('#')) ++(read_line(line) ? tally.taken : tally.passed_over);
  }
  return tally;
}

bool WisdomBook::read_line(std::string_view line) {
  if (!line.starts_with(version) || fields_of(line).version != version) return false;
  if (line.size() >= max_wisdom_bytes || line != with_checksum(without_checksum(line))) return false;
  std::string key = key_of(line);
  if (const auto older = ages_.find(key); older != ages_.end()) remove(older->second);
  while (bytes_ + line.size() + 1 > max_wisdom_bytes) remove(lines_.begin()->first);
  // If memory runs out, the line is in both maps or in neither.
  decltype(lines_) added{{next_age_, std::string(line)}};
  ages_.emplace(std::move(key), next_age_++);
  lines_.merge(added);
  bytes_ += line.size() + 1;
  return true;
}

void WisdomBook::remove(std::uint64_t age) {
  const auto line = lines_.find(age);
  ages_.erase(key_of(line->second));
  bytes_ -= line->second.size() + 1;
  lines_.erase(line);
}

std::string WisdomBook::text() const {
  std::string text;
  for (const auto& [age, line] : lines_) text += line + "\n";
  return text;
}

std::optional<Method> WisdomBook::find(std::string_view machine, std::string_view problem) const {
  const auto age = ages_.find(key_of(machine, problem));
  if (age == ages_.end()) return std::nullopt;
  const Fields fields = fields_of(lines_.at(age->second));
  return Method{.solver = std::string(fields.solver), .variant = std::string(fields.variant)};
}

std::string WisdomBook::line_for(std::string_view machine, std::string_view problem, const Method& method) {
  return with_checksum(format("{1}{0}{2}{0}{3}{0}{4}{0}{5}", separator, version, machine, problem,
                              method.solver, method.variant));
}

}  // namespace tilefly
