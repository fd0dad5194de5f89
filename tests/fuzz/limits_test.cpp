// The limits that docs/faults.md states, most of which lie beyond any input of a fuzzer's. Each reader takes
// an input at its limit, and refuses the next.
#include <gtest/gtest.h>
#include <tilefly/tilefly.h>

#include <functional>

#include "base/format.hpp"
#include "fuzz/reader.hpp"

namespace tilefly::fuzz {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

void expect_limit(const Reader& reader, std::size_t limit,
                  const std::function<std::string(std::size_t)>& input_of) {
  EXPECT_TRUE(reader.read(input_of(limit))) << limit;
  EXPECT_FALSE(reader.read(input_of(limit + 1))) << limit;
}

std::string padded(std::string text, std::size_t bytes) {
  text.resize(bytes, ' ');
  return text;
}

std::string ones(std::size_t count, char separator) {
  std::string text = "1";
  while (--count > 0) text += {separator, '1'};
  return text;
}

TEST(Limits, OfProblemText) {
  expect_limit(problem_reader, 4096, [](std::size_t bytes) { return padded("fft c64 8", bytes); });
  expect_limit(problem_reader, 8, [](std::size_t axes) { return "fft c64 " + ones(axes, 'x'); });
  expect_limit(problem_reader, (std::size_t{1} << 56) / mebibyte,
               [](std::size_t rows) { return format("copy f64 {}x{}", rows, mebibyte / sizeof(double)); });
}

TEST(Limits, OfImportedWisdom) {
  std::string comment = padded("#", 64 * mebibyte + 1);
  EXPECT_EQ(tilefly_import_wisdom(comment.c_str()), TILEFLY_INVALID);
  comment.pop_back();
  EXPECT_EQ(tilefly_import_wisdom(comment.c_str()), TILEFLY_OK) << tilefly_last_error();
}

/// It holds one byte.
std::string npy_file(std::size_t axes, std::size_t header_bytes) {
  std::string file{'\x93', 'N', 'U', 'M', 'P', 'Y', 2, 0};
  for (int shift = 0; shift < 32; shift += 8) file += static_cast<char>(header_bytes >> shift);
  const std::string header =
      format("{{'descr': '|i1', 'fortran_order': False, 'shape': ({},)}}", ones(axes, ','));
  return file + padded(header, header_bytes - 1) + "\n1";
}

TEST(Limits, OfNpyFiles) {
  expect_limit(npy_reader, mebibyte, [](std::size_t bytes) { return npy_file(1, bytes); });
  expect_limit(npy_reader, 64, [](std::size_t axes) { return npy_file(axes, 256); });
}

}  // namespace
}  // namespace tilefly::fuzz
