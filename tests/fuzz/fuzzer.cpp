// libFuzzer's way in, for the reader that TILEFLY_READER names.
#include <cstdint>

#include "base/files.hpp"
#include "base/format.hpp"
#include "fuzz/reader.hpp"

#ifndef TILEFLY_READER
#define TILEFLY_READER problem_reader
#endif

using tilefly::fuzz::TILEFLY_READER;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

/// Puts the seeds in the folder corpus/, if that is what is to be fuzzed.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  if ((*arguments)[*count - 1] != std::string_view("corpus")) return 0;
  for (const std::string& seed : TILEFLY_READER.seeds())
    tilefly::write_private_file("corpus/" + tilefly::checksum(seed), seed);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  TILEFLY_READER.read({reinterpret_cast<const char*>(data), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
