#include "gpu/support.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "base/config.h"

namespace tilefly::test {
namespace {

constexpr const char* scratch_variable = "TILEFLY_TEST_SCRATCH";

}  // namespace

void run_and_exit(const std::function<void()>& checks) {
  checks();
  // A new process reports nothing by itself, so its failures go to the stream that its parent reads.
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) {
    const testing::TestPartResult& failure = result.GetTestPartResult(part);
    std::fprintf(stderr, "line %d: %s\n", failure.line_number(), failure.message());
  }
  std::exit(0);
}

ScopedVariable::ScopedVariable(const char* name, const std::string& value) : name_(name) {
  if (const char* const old = std::getenv(name)) old_ = old;
  setenv(name, value.c_str(), 1);
}

ScopedVariable::~ScopedVariable() {
  if (old_) {
    setenv(name_, old_->c_str(), 1);
  } else {
    unsetenv(name_);
  }
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string scratch_folder() {
  std::string folder = std::filesystem::absolute("test-cache/scratch") /
                       testing::UnitTest::GetInstance()->current_test_info()->name();
  if (variable(scratch_variable) != folder) {
    std::filesystem::remove_all(folder);
    std::filesystem::create_directories(folder);
    setenv(scratch_variable, folder.c_str(), 1);
  }
  return folder;
}

std::string library_path_with(const std::string& soname, const std::string& target) {
  const std::string link = format("{}/{}", scratch_folder(), soname);
  std::filesystem::remove(link);
  std::filesystem::create_symlink(target, link);
  return format("{}:{}", scratch_folder(), variable("LD_LIBRARY_PATH"));
}

std::string other_library() {
  Dl_info other{};
  dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &other);
  return other.dli_fname;
}

std::string path_without(std::initializer_list<const char*> stems) {
  std::string path;
  for (const char* stem : stems) {
    for (const int major : {11, 12, 13})
      path = library_path_with(format("{}.so.{}", stem, major), other_library());
  }
  return path;
}

std::string toolkit_file([[maybe_unused]] const std::string& name) {
#ifdef TILEFLY_CUDA_LIBRARY_PATH
  std::istringstream folders(TILEFLY_CUDA_LIBRARY_PATH);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::string path = format("{}/{}", folder, name); std::filesystem::exists(path)) return path;
  }
#endif
  return "";
}

std::optional<Status> status_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.status();
  }
  return std::nullopt;
}

gpu::KernelInstance kernel_with_body(const std::string& body) {
  return {.header = "kernels/common/primitives.cuh",
          .text = R"(using namespace tilefly::kernels;
                     struct Words { unsigned* words; };
                     TILEFLY_KERNEL(test_kernel, Words, 256, 1) {
                       [[maybe_unused]] unsigned* const words = arguments.words;
                       [[maybe_unused]] auto* const shared = reinterpret_cast<unsigned*>(shared_memory());
                       [[maybe_unused]] const int thread = thread_index();
                  )" +
                  body + "\n}",
          .name = "test_kernel"};
}

std::vector<unsigned> run_on_words(const gpu::Device& device, const gpu::Kernel& kernel, int blocks,
                                   std::size_t count) {
  const gpu::Buffer words = gpu::allocate(device, count * sizeof(unsigned));
  gpu::fill_bytes(words.get(), 0, count * sizeof(unsigned), nullptr);
  kernel.launch(blocks, words.get(), nullptr);
  return download<unsigned>(words.get(), count);
}

void OnGpu::SetUp() {
  if (test_gpu() == TestGpu::none) GTEST_SKIP() << "no GPU and no stand-in";
  scope_.emplace(device());
}

}  // namespace tilefly::test
