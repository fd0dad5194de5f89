// The library's half of `tilefly generate`. It is private in the sense of common.hpp.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "api/private/common.hpp"
#include "problem/layout.hpp"

namespace tilefly {

struct GenerateRequest {
  std::string problem;
  std::set<int> architectures{};
  bool with_ptx = false;
};

/// A pointer that the generated function takes.
struct ParameterReport {
  std::string name;
  tilefly_array view{};
  Extent extent{};
  bool is_scalar = false;
};

struct KernelReport {
  std::string name;
  std::string instance;  ///< What the compiler was given,
  std::string source;    ///< and the same with all that it includes.
  std::string cubin{};
  std::string ptx{};
};

struct CodeReport {
  int architecture = 0;
  std::string gpu{};  ///< The one that it was planned for.
  std::string plan{};
  std::vector<KernelReport> kernels{};
};

struct Generated {
  std::string bundle;
  std::vector<ParameterReport> inputs;  ///< As tilefly_run takes them.
  ParameterReport output;
  std::vector<CodeReport> code;  ///< By rising architecture.
};

}  // namespace tilefly

#pragma GCC visibility push(default)
/// Plans and compiles, without the driver.
extern "C" tilefly_status tilefly_private_generate(const tilefly::GenerateRequest* request,
                                                   tilefly::Generated* generated);
#pragma GCC visibility pop
