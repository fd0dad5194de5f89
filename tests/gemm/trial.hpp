// One product through the public API with one solver forced, beside direct sums.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/dtype.hpp"
#include "tilefly/tilefly.h"

namespace tilefly::test {

using Number = std::complex<double>;

/// A matrix's entries, which are rounded to the type. In a batch, the members' rows are numbered on.
using Entries = std::function<Number(std::int64_t row, std::int64_t column)>;

Entries constant(Number value);

/// Both parts from (-1, 1), and the same for the same seed and place.
Entries uniform(std::uint64_t seed);

enum class Order : std::uint8_t {
  rows,
  columns,
  padded_rows,  ///< With an odd leading dimension.
  scattered,    ///< No stride is 1, and one is negative.
};

struct Matrix {
  Entries entries;
  Order order = Order::rows;
  bool conjugate = false;  ///< It is stored conjugated, and flagged so.
  bool shared = false;     ///< One matrix serves the whole batch.
  bool table = false;  ///< The batch is a table of pointers, in the reverse of the members' order in memory.
};

struct Trial {
  DType type = DType::f32;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  Matrix a{uniform(1)};
  Matrix b{uniform(2)};
  Matrix c{constant(NAN)};
  Number alpha = 1;
  Number beta = 0;
  std::vector<std::int64_t> batch{};  ///< A gap after each axis keeps them from merging.
  bool wide_output = false;           ///< f32, for half-precision inputs.
  bool alpha_on_device = false;       ///< These two hold only for solvers on the GPU.
  bool beta_on_device = false;
  bool misaligned = false;  ///< Every array starts one real value past an aligned address.
  std::size_t max_device_bytes = 0;
  std::int32_t accuracy = TILEFLY_ACCURACY_FULL;
  bool keeps_workspace = false;  ///< A plan runs on the trial's own, which starts with every bit set.
};

/// Values in the order batch, row, column.
struct Outcome {
  std::vector<Number> a;
  std::vector<Number> b;
  std::vector<Number> old_c;
  std::vector<Number> c;
  std::size_t workspace_bytes;
  std::vector<std::byte> workspace{};  ///< As the run left it, if the trial keeps it.

  template <class Value>
  [[nodiscard]] Value in_workspace(std::size_t offset) const {
    Value value{};
    std::memcpy(&value, &workspace.at(offset), sizeof value);
    return value;
  }
};

/// Memory of either kind, with its contents copied in and out.
class Memory {
 public:
  Memory(std::size_t bytes, std::int32_t kind);
  Memory(const std::vector<std::byte>& contents, std::int32_t kind);
  [[nodiscard]] std::byte* data() const { return data_.get(); }
  [[nodiscard]] std::vector<std::byte> contents() const;

 private:
  std::shared_ptr<std::byte> data_;
  std::size_t bytes_;
};

/// Throws with the library's message.
void require_ok(tilefly_status status);

/// Why a solver cannot run on this machine; empty if it can.
std::string why_unavailable(const std::string& solver);

bool is_on_gpu(const std::string& solver);

/// The least k that the solver takes, apart from 0.
std::int64_t least_depth(const std::string& solver);

/// Options that point at `solver`.
tilefly_options forcing(const std::string& solver);

/// Whether the solver is meant to accept the trial.
bool takes(const std::string& solver, const Trial& trial);

/// Fails the test if the call does, or if it writes anywhere but to c's elements.
Outcome run_trial(const std::string& solver, const Trial& trial);

/// Fails the test unless every output is within the bound that docs/accuracy.md gives, and is Inf or NaN just
/// where plain arithmetic makes it so. Of a large product it checks a sample.
void expect_accurate(const std::string& solver, const Trial& trial, const Outcome& outcome);

inline void expect_accurate(const std::string& solver, const Trial& trial) {
  expect_accurate(solver, trial, run_trial(solver, trial));
}

/// The same within so many times u |a| |b|, on a smaller sample. With 0, not even an underflow may be lost.
void expect_within(double roundings, const Trial& trial, const Outcome& outcome);

/// Fails the test unless c equals `expected` everywhere.
void expect_exactly(const std::string& solver, const Trial& trial, const Entries& expected);

/// Runs a test with each solver that it is instantiated for, or skips it where that solver cannot run.
class SolverTest : public testing::TestWithParam<std::string> {
 public:
  static auto all() { return testing::ValuesIn(names()); }

  /// All of them, in two sets. The costly ones compile a kernel for most shapes, or differ from another only
  /// in their main loop.
  static auto costly() { return testing::ValuesIn(costly_names()); }
  static auto all_but_costly() {
    std::vector<std::string> rest = names();
    for (const std::string& one : costly_names()) std::erase(rest, one);
    return testing::ValuesIn(rest);
  }

  static std::string name(const testing::TestParamInfo<std::string>& info);

 protected:
  void SetUp() override;

  /// The longest side up to `length` that the solver takes.
  static std::int64_t side(std::int64_t length) {
    return GetParam() == "cpu-tiny" && length > 64 ? 64 : length;
  }

  /// The least k from `k` on that the solver takes.
  static std::int64_t depth(std::int64_t k) { return std::max(k, least_depth(GetParam())); }

  /// A single-precision type that the solver takes.
  static DType single() { return GetParam().starts_with("residue") ? DType::c64 : DType::f32; }

 private:
  static std::vector<std::string> names() {
    return {"cpu-plain",   "cpu-tiny", "blas",  "blas-repack", "plain: tiles",
            "plain: dots", "fitted",   "split", "split-mma",   "residue",
            "residue-mma", "bf16x6",   "dmma",  "cublas",      "gemm-repack"};
  }
  static std::vector<std::string> costly_names() { return {"residue-mma", "bf16x6", "dmma"}; }
};

}  // namespace tilefly::test
