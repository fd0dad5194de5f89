#include "compat/cuda/client.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>

#include <bit>
#include <cmath>

#include "base/settings.hpp"
#include "compat/cuda/vendor_libraries.hpp"
#include "compat/dynamic_section.hpp"
#include "compat/tally_sheet.hpp"

namespace tilefly::test {
namespace {

void* open_library_of(const std::string& function) {
  using compat::cuda::Vendor;
  const Vendor vendor = function.starts_with("cufft")      ? Vendor::cufft
                        : function.starts_with("cublasLt") ? Vendor::cublas_lt
                                                           : Vendor::cublas;
  // The mocks have the names of CUDA 13.
  const auto& sonames = compat::cuda::vendor_libraries[static_cast<std::size_t>(vendor)].sonames;
  void* const library =
      dlopen(std::string(sonames[on_standin() || CUDA_VERSION >= 13000]).c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (library == nullptr) fail(Status::unsupported, "{}", dlerror());
  return library;
}

const compat::TallySheet& sheet() {
  static const void* const memory =
      mmap(nullptr, sizeof(compat::TallySheet), PROT_READ, MAP_SHARED,
           open(std::string(environment_variable(compat::tally_variable)).c_str(), O_RDONLY | O_CLOEXEC), 0);
  if (memory == MAP_FAILED) fail(Status::unsupported, "run this under tilefly exec --report");
  return *static_cast<const compat::TallySheet*>(memory);
}

}  // namespace

void* function_of(Side side, const std::string& name) {
  link_map* library = nullptr;
  dlinfo(open_library_of(name), RTLD_DI_LINKMAP, static_cast<void*>(&library));
  void* const function =
      side == Side::program ? dlsym(RTLD_DEFAULT, name.c_str()) : compat::DynamicSection(*library).find(name);
  if (function == nullptr) fail(Status::unsupported, "there is no {}", name);
  return function;
}

std::string verdict_on(const std::function<void()>& work) {
  std::vector<std::uint64_t> before;
  before.reserve(sheet().rows.size());
  for (const compat::TallyRow& row : sheet().rows) before.push_back(row.calls);
  work();
  std::string verdict;
  for (std::size_t index = 0; index < before.size(); ++index) {
    const compat::TallyRow& row = sheet().rows[index];
    if (row.calls != before[index]) verdict += format("{}, because {}", row.where.data(), row.because.data());
  }
  return verdict;
}

DeviceReals::DeviceReals(DType type, const std::vector<double>& values)
    : is_double_(is_double(type)), count_(values.size()) {
  const std::vector<float> singles(values.begin(), values.end());
  const std::size_t bytes = count_ * size_of(real_of(type));
  CUdeviceptr address = 0;
  CALL_DRIVER(cuMemAlloc, &address, bytes);
  memory_.reset(std::bit_cast<void*>(address), [address](void*) { CALL_DRIVER(cuMemFree, address); });
  const void* const from = is_double_ ? static_cast<const void*>(values.data()) : singles.data();
  CALL_DRIVER(cuMemcpyAsync, address, std::bit_cast<CUdeviceptr>(from), bytes, nullptr);
  CALL_DRIVER(cuStreamSynchronize, nullptr);
}

std::vector<double> DeviceReals::read(void* stream) const {
  const std::vector<float> words =
      read_floats(static_cast<float*>(data()), count_ * (is_double_ ? 2 : 1), stream);
  if (!is_double_) return {words.begin(), words.end()};
  std::vector<double> values(count_);
  std::memcpy(values.data(), words.data(), count_ * sizeof(double));
  return values;
}

std::vector<double> Draws::reals(std::int64_t count) {
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<double> values(static_cast<std::size_t>(count));
  for (double& value : values) value = uniform(engine_);
  return values;
}

testing::AssertionResult are_close(const std::vector<double>& found, const std::vector<double>& expected,
                                   DType type) {
  double difference = 0;
  double size = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    difference += std::pow(found.at(index) - expected[index], 2);
    size += std::pow(expected[index], 2);
  }
  const double tolerance = is_double(type) ? 2e-14 : 5e-6;
  if (difference <= tolerance * tolerance * size) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "they differ by " << std::sqrt(difference / size);
}

}  // namespace tilefly::test
