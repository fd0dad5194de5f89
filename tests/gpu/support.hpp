// What the tests of the GPU layer share.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "gpu/kernel.hpp"
#include "gpu/memory.hpp"
#include "standin/test_gpu.hpp"

/// Runs a statement in a new process, which sees the environment as it is now and has not started CUDA. The
/// statement must pass its checks and print nothing, and the process must exit cleanly.
#define EXPECT_IN_NEW_PROCESS(...)                \
  GTEST_FLAG_SET(death_test_style, "threadsafe"); \
  EXPECT_EXIT(tilefly::test::run_and_exit(__VA_ARGS__), testing::ExitedWithCode(0), "^$")

namespace tilefly::test {

[[noreturn]] void run_and_exit(const std::function<void()>& checks);

/// Sets an environment variable for its own lifetime.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value);
  ~ScopedVariable();
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> old_;
};

/// Empty if it is not set.
std::string variable(const char* name);

/// The running test's own folder. It starts empty, except in a new process, which shares its parent's.
std::string scratch_folder();

/// A value for LD_LIBRARY_PATH under which `soname` is the file `target`.
std::string library_path_with(const std::string& soname, const std::string& target);

/// A library that has none of CUDA's functions.
std::string other_library();

/// A value for LD_LIBRARY_PATH under which these libraries of CUDA 12 and 13 cannot be used.
std::string path_without(std::initializer_list<const char*> stems);

/// The first of the toolkit's folders that holds `name`, joined with it; empty if none does.
std::string toolkit_file(const std::string& name);

/// Nothing if `work` does not throw.
std::optional<Status> status_of(const std::function<void()>& work);

/// A kernel whose body sees `unsigned* words`, `unsigned* shared` and `int thread`.
gpu::KernelInstance kernel_with_body(const std::string& body);

/// Launches such a kernel on `count` words that start as 0, and returns them.
std::vector<unsigned> run_on_words(const gpu::Device& device, const gpu::Kernel& kernel, int blocks,
                                   std::size_t count);

template <class Value>
std::vector<Value> download(const void* address, std::size_t count, gpu::Stream stream = nullptr) {
  std::vector<Value> values(count);
  gpu::copy_bytes(values.data(), address, count * sizeof(Value), stream);
  gpu::synchronize(stream);
  return values;
}

/// Skips without a GPU or its stand-in, and holds a DeviceScope.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override;

  static const gpu::Device& device() { return gpu::open_device(0); }

 private:
  std::optional<gpu::DeviceScope> scope_;
};

}  // namespace tilefly::test
