// Wisdom, from the cache folder or from an import.
#include "base/files.hpp"
#include "fuzz/expectations.hpp"
#include "fuzz/reader.hpp"
#include "planner/wisdom_book.hpp"
#include "problem/text_words.hpp"

namespace tilefly::fuzz {
namespace {

std::vector<std::string> seeds() {
  const auto line = [](const char* problem, const char* variant) {
    return WisdomBook::line_for("cpu threads=2 accuracy=full", problem,
                                {.solver = "cpu-fft", .variant = variant});
  };
  return {
      line("fft c64 64", ""),
      format("{}\n{}\n{}\n", line("fft c64 8", "a | b"), line("fft c64 9", "3*3"), line("fft c64 8", "2*4")),
      format("\xEF\xBB\xBF# a comment\r\n\r\n  {}\t\r\n", line("rfft f32 12", "4*3"))};
}

/// No mutation keeps a checksum right, so this gives each line a new one.
std::string with_checksums_mended(std::string_view text) {
  std::string mended;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view body = line.substr(0, line.rfind(" | "));
    mended += format("{} | {}\n", body, checksum(body).substr(0, 16));
  }
  return mended;
}

bool read_and_write(std::string_view text) {
  WisdomBook book;
  const WisdomBook::Tally tally = book.read(text);
  const std::string kept = book.text();
  expect(kept.size() <= std::min(text.size() + 1, max_wisdom_bytes), "no more than was read");
  expect(book.empty() == (tally.taken == 0), "a line to be kept if any was taken");

  WisdomBook again;
  expect(again.read(kept).passed_over == 0 && again.text() == kept, "what was written to be read back");
  expect(book.read(kept).passed_over == 0 && book.text() == kept, "a second import to change nothing");
  for (const std::string_view line : split(kept, '\n')) {
    // Those with bars only in their separators are easily taken apart here.
    const std::vector<std::string_view> fields = split(line, '|');
    const auto is_padded = [](std::string_view field) {
      return field.size() > 1 && field.starts_with(' ') && field.ends_with(' ');
    };
    if (fields.size() != 6 || !std::all_of(fields.begin() + 1, fields.end() - 1, is_padded)) continue;
    const auto field = [&](int index) { return fields[index].substr(1, fields[index].size() - 2); };
    const std::optional<Method> method = book.find(field(1), field(2));
    expect(method && method->solver == field(3) && method->variant == field(4), "each line to be found");
  }
  return tally.taken > 0;
}

bool read(std::string_view input) {
  read_and_write(with_checksums_mended(input));
  return read_and_write(input);
}

}  // namespace

const Reader wisdom_reader{.name = "wisdom", .seeds = seeds, .read = read};

}  // namespace tilefly::fuzz
