// A cache folder that is full, read-only, damaged or shared. It only saves time, so every call must succeed.
#include <gmock/gmock.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>

#include "api/arrays.hpp"
#include "base/files.hpp"
#include "faults/child.hpp"
#include "faults/use.hpp"
#include "gpu/kernel_cache.hpp"
#include "gpu/support.hpp"
#include "planner/wisdom_book.hpp"

namespace tilefly::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;

std::string folder() { return cache_folder().value(); }

/// Stores a line of wisdom for `length`, and a kernel if there is a GPU.
std::string use_the_cache(int length = 8) {
  std::string fault = Use(format("fft c64 {} backend=cpu effort=measure", length)).fault(Form::planned);
  if (test_gpu() != TestGpu::none)
    fault += Use("fft c64 2x16 memory=device solver=pass").fault(Form::one_call);
  const bool is_known =
      harness::exported_wisdom().find(format("| fft c64 {} |", length)) != std::string::npos;
  return is_known ? fault : fault + "the process has not kept its wisdom";
}

std::string use_in_child(int length = 8) {
  return in_child([&] { return use_the_cache(length); });
}

std::string stored_wisdom() { return read_private_file(wisdom_path().value()).value_or(""); }

std::string wisdom_line(const std::string& problem, const std::string& variant = "") {
  return WisdomBook::line_for("a machine", problem, {.solver = "a solver", .variant = variant}) + "\n";
}

/// By path.
std::map<std::string, std::string> files() {
  std::map<std::string, std::string> found;
  for (const fs::path& path : fs::recursive_directory_iterator(folder())) {
    if (const std::optional<std::string> contents = read_private_file(path)) found[path] = *contents;
  }
  return found;
}

/// The files that have yet to be renamed.
std::vector<std::string> drafts() {
  std::vector<std::string> found;
  for (const fs::path& path : fs::recursive_directory_iterator(folder())) {
    if (path.extension().string().starts_with(".draft")) found.push_back(path);
  }
  return found;
}

/// Each test's own process has not started CUDA, and so its children may.
class CacheFolder : public testing::Test {
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder() + "/cache"};
};

/// Gives this process alone a file system of so many pages and files in the cache folder's place.
bool mount_small_disk(int pages, int files) {
  const std::string user = format("0 {} 1", geteuid());
  const std::string group = format("0 {} 1", getegid());
  fs::create_directories(folder());
  if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
  std::ofstream("/proc/self/setgroups") << "deny";
  std::ofstream("/proc/self/uid_map") << user;
  std::ofstream("/proc/self/gid_map") << group;
  const std::string options = format("nr_blocks={},nr_inodes={}", pages, files);
  return mount("none", folder().c_str(), "tmpfs", 0, options.c_str()) == 0;
}

TEST_F(CacheFolder, MayFillUpAtAnyPoint) {
  if (!in_child([] { return mount_small_disk(1, 1) ? "" : "refused"; }).empty())
    GTEST_SKIP() << "this system gives a process no file system of its own";
  EXPECT_IN_NEW_PROCESS([] {
    const auto fill = [](int pages, int files) {
      if (!mount_small_disk(pages, files)) return std::string("cannot mount");
      const std::string older = wisdom_line("older");
      const bool had_room = write_private_file(wisdom_path().value(), older);
      std::string fault = use_the_cache();
      if (had_room && !stored_wisdom().starts_with(older)) fault += "the older wisdom was lost";
      if (pages == 1 && stored_wisdom() != older) fault += "the disk was not full";
      return drafts().empty() ? fault : fault + "a draft was left";
    };
    for (int pages = 1; pages <= 3; ++pages)
      EXPECT_EQ(in_child([&] { return fill(pages, 99); }), "") << pages;
    for (int files = 1; files <= 5; ++files)
      EXPECT_EQ(in_child([&] { return fill(99, files); }), "") << files;
  });
}

TEST_F(CacheFolder, MayNeedLargerFilesThanTheProcessIsAllowed) {
  if (test_gpu() == TestGpu::real) GTEST_SKIP() << "a real driver writes files of its own";
  EXPECT_IN_NEW_PROCESS([] {
    // The stand-in writes files of its own when it first meets a kernel.
    EXPECT_EQ(use_in_child(), "");
    fs::remove_all(folder());
    EXPECT_EQ(in_child([] {
                const rlimit few_bytes{.rlim_cur = 16, .rlim_max = 16};
                return setrlimit(RLIMIT_FSIZE, &few_bytes) == 0 ? use_the_cache() : "cannot set the limit";
              }),
              "");
    EXPECT_EQ(stored_wisdom(), "");
  });
}

/// Root may write anywhere until it gives up its capabilities.
bool obey_permissions() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  return syscall(SYS_capset, &header, none.data()) == 0;
}

TEST_F(CacheFolder, MayBeReadOnly) {
  EXPECT_IN_NEW_PROCESS([] {
    const auto use_read_only = [](const std::string& known) {
      fs::permissions(folder(), fs::perms::owner_write, fs::perm_options::remove);
      std::string fault = in_child([&] {
        if (!obey_permissions()) return std::string("cannot give up root's rights");
        return harness::exported_wisdom() == known ? use_the_cache(12) : "the stored wisdom was not read";
      });
      fs::permissions(folder(), fs::perms::owner_write, fs::perm_options::add);
      return fault;
    };
    EXPECT_EQ(use_in_child(), "");
    const std::map<std::string, std::string> before = files();
    EXPECT_EQ(use_read_only(stored_wisdom()), "");
    EXPECT_EQ(files(), before);
    for (const fs::path& path : fs::directory_iterator(folder())) fs::remove_all(path);
    EXPECT_EQ(use_read_only(""), "");
    EXPECT_THAT(files(), IsEmpty());
  });
}

struct Damage {
  const char* name;
  void (*make)(const fs::path& path, const std::string& contents);  ///< In the place of a file.
  bool is_mended = true;
};

constexpr auto damages = std::to_array<Damage>({
    {"cut", [](const fs::path& path,
               const std::string& old) { write_private_file(path, old.substr(0, old.size() / 2)); }},
    {"zeros", [](const fs::path& path,
                 const std::string& old) { write_private_file(path, std::string(old.size(), 0)); }},
    {"one bit",
     [](const fs::path& path, const std::string& old) {
       std::string changed = old;
       if (!changed.empty()) changed[changed.size() / 2] ^= 1;
       write_private_file(path, changed);
     }},
    {"huge",
     [](const fs::path& path, const std::string& old) {
       write_private_file(path, old);
       fs::resize_file(path, std::size_t{300} << 20);
     }},
    {"a pipe", [](const fs::path& path, const std::string&) { mkfifo(path.c_str(), S_IRWXU); }},
    {"a loop", [](const fs::path& path, const std::string&) { fs::create_symlink(path, path); }},
    {"a folder", [](const fs::path& path, const std::string&) { fs::create_directory(path); }, false},
});

void expect_to_survive(const Damage& damage) {
  fs::remove_all(folder());
  ASSERT_EQ(use_in_child(), "");
  const std::map<std::string, std::string> whole = files();
  for (const auto& [path, contents] : whole) {
    fs::remove(path);
    damage.make(path, contents);
  }
  EXPECT_EQ(use_in_child(), "") << damage.name;
  EXPECT_THAT(drafts(), IsEmpty()) << damage.name;
  if (!damage.is_mended) return;
  EXPECT_THAT(stored_wisdom(), HasSubstr("| fft c64 8 |")) << damage.name;
  for (const auto& [path, contents] : whole) {
    EXPECT_TRUE(!path.ends_with(".kernel") || read_private_file(path) == contents) << damage.name;
  }
}

TEST_F(CacheFolder, MayBeDamaged) {
  EXPECT_IN_NEW_PROCESS([] {
    for (const Damage& damage : damages) expect_to_survive(damage);
    fs::remove_all(folder());
    std::ofstream(folder()) << "a file in the folder's place";
    EXPECT_EQ(use_in_child(), "");
  });
}

/// Repeats `write` in a child, and stops that while it has a draft.
Child stopped_in_the_act(const std::function<void()>& write) {
  const Child writer([&]() -> std::string {
    for (;;) write();
  });
  for (int status = 0;; kill(writer.id(), SIGCONT)) {
    usleep(1000);
    kill(writer.id(), SIGSTOP);
    if (waitpid(writer.id(), &status, WUNTRACED) < 0 || !WIFSTOPPED(status) || !drafts().empty())
      return writer;
  }
}

void kill_child(const Child& child) {
  kill(child.id(), SIGKILL);
  EXPECT_EQ(child.answer(), format("killed by signal {}", SIGKILL));
}

/// It takes long enough to write for a writer to be caught at it.
std::string long_text() { return std::string(std::size_t{1} << 20, 'x'); }

TEST_F(CacheFolder, KeepsItsWisdomIfAWriterIsKilled) {
  EXPECT_IN_NEW_PROCESS([] {
    const std::string line = wisdom_line("long", long_text());
    ASSERT_TRUE(write_private_file(wisdom_path().value(), line));
    kill_child(stopped_in_the_act([&] { tilefly_import_wisdom(line.c_str()); }));
    EXPECT_TRUE(stored_wisdom() == line);
    EXPECT_EQ(use_in_child(), "");
    EXPECT_TRUE(stored_wisdom().starts_with(line) && stored_wisdom().size() > line.size());
    EXPECT_THAT(drafts(), IsEmpty());
  });
}

TEST_F(CacheFolder, KeepsItsKernelsIfAWriterIsKilled) {
  EXPECT_IN_NEW_PROCESS([] {
    const std::string cubin = long_text();
    gpu::store_cached_kernel("long", cubin);
    kill_child(stopped_in_the_act([&] { gpu::store_cached_kernel("long", cubin); }));
    EXPECT_TRUE(gpu::find_cached_kernel("long") == cubin);
    EXPECT_EQ(use_in_child(), "");
    // The draft counts against the cap, and goes in its turn. Files of one clock tick have no order.
    const std::vector<std::string> left = drafts();
    ASSERT_EQ(left.size(), 1U);
    fs::last_write_time(left[0], fs::last_write_time(left[0]) - std::chrono::seconds(1));
    gpu::store_cached_kernel("short", "cubin", 1000);
    EXPECT_THAT(drafts(), IsEmpty());
  });
}

using LargeCacheFolder = CacheFolder;

TEST_F(LargeCacheFolder, AStoppedWriterHoldsNoOneUpForEver) {
  EXPECT_IN_NEW_PROCESS([] {
    fs::create_directories(folder());
    const std::string line = wisdom_line("long", long_text());
    const Child writer = stopped_in_the_act([&] { tilefly_import_wisdom(line.c_str()); });
    EXPECT_EQ(use_in_child(), "");
    EXPECT_TRUE(stored_wisdom().find("| fft c64 8 |") != std::string::npos);
    kill_child(writer);
  });
}

constexpr int sharers = 16;
constexpr int rounds = 20;

std::string share_the_cache(int sharer) {
  std::string fault = use_the_cache(8 + sharer);
  for (int round = 0; round < rounds; ++round) {
    harness::check(tilefly_import_wisdom(wisdom_line(format("{} {}", sharer, round)).c_str()));
    // The cap has room for three, so each process removes what the others are reading and writing.
    const char letter = static_cast<char>('a' + (sharer + round) % 5);
    const std::string cubin(10000, letter);
    gpu::store_cached_kernel({&letter, 1}, cubin, 35000);
    if (gpu::find_cached_kernel({&letter, 1}).value_or(cubin) != cubin) fault += "a kernel was read wrong";
  }
  return fault;
}

TEST_F(CacheFolder, IsSharedBySixteenProcesses) {
  EXPECT_IN_NEW_PROCESS([] {
    std::vector<Child> children;
    children.reserve(sharers);
    for (int sharer = 0; sharer < sharers; ++sharer)
      children.emplace_back([=] { return share_the_cache(sharer); });
    for (const Child& child : children) EXPECT_EQ(child.answer(), "");
    const WisdomBook::Tally tally = WisdomBook().read(stored_wisdom());
    EXPECT_EQ(tally.taken, sharers * (1 + rounds));
    EXPECT_EQ(tally.passed_over, 0);
    EXPECT_THAT(drafts(), IsEmpty());
  });
}

}  // namespace
}  // namespace tilefly::test
