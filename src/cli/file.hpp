// The user's files. Failures are thrown with the file's name and the system's reason.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace tilefly::cli {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

class InputFile {
 public:
  explicit InputFile(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// Returns how many bytes there were, which is fewer only at the end of the file.
  std::size_t read(void* to, std::size_t bytes);
  std::string read(std::size_t most_bytes);

  /// Nothing for a pipe.
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

 private:
  std::string path_;
  std::unique_ptr<std::FILE, CloseFile> file_;
};

/// Afterwards the file holds all of `pieces`, or else what it held before. A link is followed, permissions
/// are kept, and a pipe or a device is simply written to.
void replace_file(const std::string& path, std::initializer_list<std::string_view> pieces);

}  // namespace tilefly::cli
