#include "gpu/embedded.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace tilefly::gpu {
namespace {

bool is_embedded(std::string_view path) {
  return std::ranges::any_of(embedded_sources(), [&](const auto& source) { return source.path == path; });
}

class Embedded : public testing::Test {
 protected:
  void SetUp() override {
    if (*embedded_architectures() == '\0') GTEST_SKIP() << "built without CUDA";
  }
};

TEST_F(Embedded, SourcesAreWholeStrings) {
  ASSERT_TRUE(is_embedded("kernels/common/language.cuh"));
  for (const EmbeddedSource& source : embedded_sources()) {
    EXPECT_EQ(std::strlen(source.text), source.size) << source.path;
  }
}

TEST_F(Embedded, SourcesIncludeOnlyEachOther) {
  constexpr std::string_view directive = "#include \"kernels/";
  for (const EmbeddedSource& source : embedded_sources()) {
    const std::string_view text = source.text;
    for (auto at = text.find(directive); at != std::string_view::npos; at = text.find(directive, at + 1)) {
      const auto begin = text.find('"', at) + 1;
      const auto path = text.substr(begin, text.find('"', begin) - begin);
      EXPECT_TRUE(is_embedded(path)) << source.path << " includes " << path << "; add it to kernel_headers";
    }
  }
}

TEST_F(Embedded, FatbinsHaveTheirSourceAndAnImage) {
  constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
  const bool has_hopper = std::string_view(embedded_architectures()).find("sm_90") != std::string_view::npos;
  for (const EmbeddedFatbin& fatbin : embedded_fatbins()) {
    SCOPED_TRACE(fatbin.path);
    EXPECT_TRUE(is_embedded(fatbin.path));
    EXPECT_TRUE(std::string_view(fatbin.path).ends_with(std::string("/") + fatbin.name + ".cu"));
    ASSERT_EQ(fatbin.image != nullptr, fatbin.hopper_only == 0 || has_hopper);
    if (fatbin.image == nullptr) continue;
    ASSERT_GT(fatbin.size, sizeof fatbin_magic);
    EXPECT_EQ(std::memcmp(fatbin.image, &fatbin_magic, sizeof fatbin_magic), 0);
  }
}

}  // namespace
}  // namespace tilefly::gpu
