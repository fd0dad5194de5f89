// What the tests of the drop-ins for cuFFT and cuBLAS share. They run under `tilefly exec --report`, and make
// each call twice: as a program does, and straight to the vendor's library or its mock.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "base/dtype.hpp"
#include "gpu/program.hpp"
#include "standin/test_gpu.hpp"

namespace tilefly::test {

enum class Side : std::uint8_t { program, vendor };

void* function_of(Side side, const std::string& name);

/// The arguments have exactly the parameters' types, or are pointers.
template <class... Arguments>
int call(Side side, const std::string& name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(function_of(side, name))(arguments...);
}

template <class... Arguments>
void require(const std::string& name, Arguments... arguments) {
  if (const int status = call(Side::program, name, arguments...))
    fail(Status::device_error, "{}: {}", name, status);
}

/// What the report says of the one call that `work` makes, as in "passed on, because it is small".
std::string verdict_on(const std::function<void()>& work);

inline const std::string forced = "Tilefly, because the back end is gpu";

/// Real numbers, in the precision of `type`, in the current context.
class DeviceReals {
 public:
  DeviceReals(DType type, const std::vector<double>& values);

  [[nodiscard]] void* data() const { return memory_.get(); }
  [[nodiscard]] std::vector<double> read(void* stream = nullptr) const;

 private:
  bool is_double_;
  std::size_t count_;
  std::shared_ptr<void> memory_;
};

class Draws {
 public:
  explicit Draws(int seed) : engine_(static_cast<unsigned>(seed)) {}

  int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  bool chance(int one_in) { return between(1, one_in) == 1; }

  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[between(1, static_cast<int>(values.size())) - 1];
  }

  /// Between -1 and 1, and exact in single precision.
  std::vector<double> reals(std::int64_t count);

 private:
  std::mt19937 engine_;
};

/// In the L2 norm, by the rounding errors of `type`.
testing::AssertionResult are_close(const std::vector<double>& found, const std::vector<double>& expected,
                                   DType type);

class ClientTest : public testing::Test {
 protected:
  ProgramStream stream;
};

/// The parameter is a seed.
class SeededClientTest : public ClientTest, public testing::WithParamInterface<int> {
 protected:
  Draws draws{GetParam()};
};

/// The stand-in takes seconds to compile a kernel.
inline auto seeds() { return testing::Range(0, on_standin() ? 1 : 12); }

}  // namespace tilefly::test
