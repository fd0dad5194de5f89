// The caches in memory and on disk, which need no GPU.
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <memory>

#include "base/files.hpp"
#include "base/lru_cache.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {
namespace {

namespace fs = std::filesystem;

TEST(LruCache, ForgetsWhatWasUsedLongestAgo) {
  LruCache<int, int> cache(30);
  for (const int key : {1, 2, 3}) cache.insert(key, -key, 10);
  EXPECT_EQ(cache.find(1), -1);
  cache.insert(4, -4, 15);
  EXPECT_EQ(cache.find(2), std::nullopt);
  EXPECT_EQ(cache.find(3), std::nullopt);
  EXPECT_EQ(cache.find(1), -1);
  cache.insert(1, 7, 5);
  EXPECT_EQ(cache.find(1), 7);
  cache.insert(5, -5, 31);
  EXPECT_EQ(cache.find(5), std::nullopt);
  EXPECT_EQ(cache.bytes(), 20U);
}

TEST(LruCache, DestroysValuesOutsideItsLock) {
  LruCache<int, std::shared_ptr<void>> cache(1);
  std::vector<std::size_t> seen;
  const auto note = [&](void*) { seen.push_back(cache.bytes()); };
  cache.insert(1, {nullptr, note}, 1);
  cache.insert(2, {nullptr, note}, 1);
  cache.clear();
  EXPECT_EQ(seen, (std::vector<std::size_t>{1, 0}));
}

TEST(Files, CacheFolderFollowsTheEnvironment) {
  const auto folder = [](const char* own, const char* xdg, const char* home) {
    const ScopedVariable first("TILEFLY_CACHE_DIR", own);
    const ScopedVariable second("XDG_CACHE_HOME", xdg);
    const ScopedVariable third("HOME", home);
    return cache_folder();
  };
  EXPECT_EQ(folder("/own", "/xdg", "/home"), "/own");
  EXPECT_EQ(folder("", "/xdg", "/home"), "/xdg/tilefly");
  EXPECT_EQ(folder("", "relative", "/home"), "/home/.cache/tilefly");
  EXPECT_EQ(folder("", "", ""), std::nullopt);
}

TEST(Files, ArePrivate) {
  const std::string path = scratch_folder() + "/made/file";
  ASSERT_TRUE(write_private_file(path, "words"));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::status(fs::path(path).parent_path()).permissions(), fs::perms::owner_all);
  EXPECT_EQ(read_private_file(path), "words");
  fs::permissions(path, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(read_private_file(path), std::nullopt);
}

TEST(Files, OnlyPlainOnesAreRead) {
  const std::string pipe = scratch_folder() + "/pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), S_IRWXU), 0);
  EXPECT_EQ(read_private_file(pipe), std::nullopt);
  EXPECT_EQ(read_private_file(scratch_folder()), std::nullopt);
}

TEST(Files, EveryDamagedByteAndEveryCutIsNoticed) {
  const std::string path = scratch_folder() + "/file";
  const std::string contents("two\nlines\0", 10);
  ASSERT_TRUE(write_checked_file(path, "label 1", contents));
  EXPECT_EQ(read_checked_file(path, "label 1"), contents);
  EXPECT_EQ(read_checked_file(path, "label 2"), std::nullopt);
  const std::string whole = read_private_file(path).value();
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 1;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      ASSERT_TRUE(write_private_file(path, damaged));
      EXPECT_EQ(read_checked_file(path, "label 1"), std::nullopt) << "at byte " << at;
    }
  }
}

TEST(KernelCache, StaysUnderItsCapAndKeepsWhatWasUsed) {
  const ScopedVariable folder("TILEFLY_CACHE_DIR", scratch_folder());
  const std::string cubin(1000, 'x');
  for (const char* key : {"a", "b"}) gpu::store_cached_kernel(key, cubin);
  for (const gpu::CachedKernel& kernel : gpu::list_cached_kernels()) {
    const std::chrono::hours age(kernel.path.ends_with("a.kernel") ? 2 : 1);
    fs::last_write_time(kernel.path, fs::last_write_time(kernel.path) - age);
  }
  EXPECT_EQ(gpu::find_cached_kernel("a"), cubin);
  gpu::store_cached_kernel("c", cubin, 2500);
  EXPECT_EQ(gpu::find_cached_kernel("a"), cubin);
  EXPECT_EQ(gpu::find_cached_kernel("b"), std::nullopt);
  EXPECT_EQ(gpu::find_cached_kernel("c"), cubin);
}

TEST(KernelCache, ClearingSparesOtherFiles) {
  const ScopedVariable folder("TILEFLY_CACHE_DIR", scratch_folder());
  gpu::store_cached_kernel("a", "cubin");
  const std::string other = gpu::kernel_cache_folder().value() + "/notes.txt";
  std::ofstream(other) << "mine";
  EXPECT_EQ(gpu::clear_cached_kernels().size(), 1U);
  EXPECT_EQ(gpu::find_cached_kernel("a"), std::nullopt);
  EXPECT_TRUE(fs::exists(other));
}

}  // namespace
}  // namespace tilefly::test
