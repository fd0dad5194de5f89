// What the program's own tests cannot bring about: a failure after some files are in place.
#include "cli/generate/folder.hpp"

#include <gtest/gtest.h>

#include <climits>

#include "cli/file.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

namespace fs = std::filesystem;

TEST(Folder, LateFailurePutsTheOldFilesBack) {
  const fs::path folder = scratch_folder();
  // A file with the longest name cannot be set aside under a longer one.
  const std::string longest(NAME_MAX, 'x');
  cli::place_files(folder, {{.name = "first", .contents = "old"}, {.name = longest, .contents = "old"}});
  const std::vector<cli::OutputFile> files{{.name = "first", .contents = "new"},
                                           {.name = "second", .contents = "new"},
                                           {.name = longest, .contents = "new"}};
  EXPECT_THROW(cli::place_files(folder, files), fs::filesystem_error);

  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
  for (const fs::path& path : {folder / "first", folder / longest})
    EXPECT_EQ(cli::InputFile(path).read(10), "old");
}

}  // namespace
}  // namespace tilefly::test
