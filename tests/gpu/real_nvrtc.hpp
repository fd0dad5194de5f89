// What the tests share that use the toolkit's own NVRTC, which needs no GPU.
#pragma once

#include <cuda.h>

#include "gpu/source.hpp"
#include "gpu/support.hpp"

namespace tilefly::test {

inline std::string nvrtc_soname() { return format("libnvrtc.so.{}", CUDA_VERSION / 1000); }

inline gpu::Source source_with(const std::string& body, int architecture = 90) {
  const gpu::KernelInstance instance = kernel_with_body(body);
  return gpu::make_source(gpu::include_line(instance.header) + instance.text, architecture);
}

/// A new process finds NVRTC only where configure did, or in the system's own folders.
class RealNvrtc : public testing::Test {
 protected:
  void SetUp() override {
    if (toolkit_file(nvrtc_soname()).empty()) GTEST_SKIP() << "the toolkit has no NVRTC";
  }

 private:
  ScopedVariable library_path_{"LD_LIBRARY_PATH", ""};
  ScopedVariable cache_{"TILEFLY_CACHE_DIR", scratch_folder()};
};

}  // namespace tilefly::test
