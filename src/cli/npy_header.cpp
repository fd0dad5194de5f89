#include "cli/npy_header.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "problem/text_words.hpp"

namespace tilefly::cli {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// NumPy itself refuses over 10000 bytes, and arrays of over 64 axes.
constexpr std::size_t most_header_bytes = std::size_t{1} << 20;
constexpr std::size_t most_axes = 64;

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

bool is_number(char kind, std::size_t size) {
  const bool is_float = size == 4 || size == 8 || size == sizeof(long double);
  switch (kind) {
    case 'b': return size == 1;
    case 'i':
    case 'u': return size <= 8 && std::has_single_bit(size);
    case 'f': return size == 2 || is_float;
    case 'c': return size > 4 && size % 2 == 0 && is_number('f', size / 2);
    default: return false;
  }
}

/// Reads the Python dictionary that describes the array.
class HeaderParser {
 public:
  HeaderParser(std::string_view path, std::string_view text) : path_(path), rest_(text) {}

  NpyHeader parse() {
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    for_each_item("}", [&] {
      if (missing.empty()) damaged("'}'");
      const std::string_view key = string();
      if (missing.erase(key) == 0) damaged(format("the key '{}', not {},", *missing.begin(), in_quotes(key)));
      expect(":");
      if (key == "descr") read_type();
      if (key == "fortran_order") read_order();
      if (key == "shape") read_shape();
    });
    if (!missing.empty()) damaged(format("the key '{}'", *missing.begin()));
    skip_blanks();
    if (!rest_.empty()) damaged("nothing more");
    return header_;
  }

 private:
  [[noreturn]] void damaged(std::string_view expected) const {
    fail(Status::invalid, "{} has a damaged header: expected {} at {}", path_, expected,
         rest_.empty() ? "its end" : in_quotes(rest_.substr(0, 20)));
  }

  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_blanks();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(in_quotes(token));
  }

  /// Items with commas between them, and perhaps after the last.
  template <class ReadItem>
  void for_each_item(std::string_view closing, const ReadItem& read_item) {
    while (!accept(closing)) {
      read_item();
      if (!accept(",")) {
        expect(closing);
        return;
      }
    }
  }

  std::string_view string() {
    const bool double_quoted = accept("\"");
    if (!double_quoted && !accept("'")) damaged("a string");
    const std::size_t end = rest_.find(double_quoted ? '"' : '\'');
    if (end == std::string_view::npos) damaged("a closing quote");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void read_type() {
    if (accept("[")) fail(Status::invalid, "{} holds records; save one field, as array['name']", path_);
    const std::string_view whole = string();
    std::string_view text = whole;
    if (text.find_first_of("<>|=") == 0) {
      header_.swapped = (text.front() == '<' || text.front() == '>') && text.front() != native_order;
      text.remove_prefix(1);
    }
    if (text.starts_with('O')) {
      fail(Status::invalid,
           "{} holds pickled Python objects; save an array of numbers, as array.astype(float)", path_);
    }
    const bool has_size =
        text.size() > 1 && std::from_chars(text.begin() + 1, text.end(), header_.size).ptr == text.end();
    if (!has_size || !is_number(text.front(), header_.size)) {
      fail(Status::invalid, "{} has the dtype {}; expected bool, integers, floats or complex numbers", path_,
           in_quotes(whole));
    }
    header_.kind = text.front();
  }

  void read_order() {
    header_.fortran_order = accept("True");
    if (!header_.fortran_order && !accept("False")) damaged("True or False");
  }

  void read_shape() {
    expect("(");
    for_each_item(")", [&] {
      if (header_.shape.size() == most_axes) damaged(format("at most {} axes", most_axes));
      std::int64_t length = 0;
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), length);
      if (error != std::errc{} || length < 0) damaged("a length");
      rest_.remove_prefix(end - rest_.begin());
      accept("L");  // As Python 2 wrote it.
      header_.shape.push_back(length);
    });
  }

  std::string_view path_;
  std::string_view rest_;
  NpyHeader header_;
};

void read_magic(InputFile& file) {
  const std::string start = file.read(magic.size());
  if (start == magic) return;
  if (start.starts_with("PK")) {
    fail(Status::invalid,
         "{} is a zip archive, such as .npz; unzip it, and name one of the .npy files inside", file.name());
  }
  if (start.starts_with('\x80'))
    fail(Status::invalid, "{} is a Python pickle; write it with numpy.save", file.name());
  fail(Status::invalid, "{} is {}; expected a .npy file, as numpy.save writes", file.name(),
       start.empty() ? "empty" : "of an unknown format");
}

std::string read_part(InputFile& file, std::size_t bytes) {
  std::string part = file.read(bytes);
  if (part.size() < bytes) fail(Status::invalid, "{} is cut short: it ends within its header", file.name());
  return part;
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  read_magic(file);
  const std::string version = read_part(file, 2);
  const auto byte = [](char letter) -> std::size_t { return static_cast<unsigned char>(letter); };
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    fail(Status::invalid, "{} has the format version {}.{}; 1.0, 2.0 and 3.0 are known", file.name(),
         byte(version[0]), byte(version[1]));
  }
  const std::string digits = read_part(file, version[0] == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t place = 0; place < digits.size(); ++place) length |= byte(digits[place]) << (8 * place);
  if (length > most_header_bytes) {
    fail(Status::invalid, "{} claims a header of {} bytes; the limit is {}", file.name(), length,
         most_header_bytes);
  }
  return HeaderParser(file.name(), read_part(file, length)).parse();
}

std::string npy_header_for(DType type, const Sizes& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t preamble_bytes = magic.size() + 4;
  std::string text = format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}", native_order,
                            is_complex(type) ? 'c' : 'f', size_of(type), shape_text(shape));
  const std::size_t length = round_up(preamble_bytes + text.size() + 1, alignment) - preamble_bytes;
  text.resize(length - 1, ' ');
  return std::string(magic) +
         std::string{1, 0, static_cast<char>(length % 256), static_cast<char>(length / 256)} + text + '\n';
}

std::string shape_text(const Sizes& shape) {
  return format("({}{})", join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace tilefly::cli
