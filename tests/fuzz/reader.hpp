// The readers of users' bytes, as libFuzzer and the replay in `make check` drive them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tilefly::fuzz {

struct Reader {
  const char* name;
  /// Inputs that it accepts, with every feature between them.
  std::vector<std::string> (*seeds)();
  /// Whether the input was accepted. Throws if it was refused in any but the proper way, or read wrongly.
  bool (*read)(std::string_view input);
};

extern const Reader problem_reader;
extern const Reader wisdom_reader;
extern const Reader npy_reader;

}  // namespace tilefly::fuzz
