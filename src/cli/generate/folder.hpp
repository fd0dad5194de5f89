// The folders that generating writes in.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tilefly::cli {

/// A new folder that is removed with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ScratchFolder(ScratchFolder&&) = delete;
  ScratchFolder& operator=(ScratchFolder&&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

struct OutputFile {
  std::string name;
  std::string contents;
  /// A file that has the name already is replaced only if it is empty, or has this text near its start.
  std::string_view mark{};
  bool is_program = false;
};

/// Afterwards the folder holds all the files, or else is as it was. It is made if it is missing.
void place_files(const std::filesystem::path& folder, const std::vector<OutputFile>& files);

}  // namespace tilefly::cli
