// The steps whose code differs between the instruction sets and the GPU, on each of them.
#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <limits>
#include <string>
#include <vector>

#include "cpu/instruction_sets.hpp"
#include "gpu/support.hpp"
#include "solvers/signal/items.hpp"

namespace tilefly::test {
namespace {

using namespace signal;

/// One row of one piece.
template <class Arguments>
void run_with(const cpu::InstructionSet& set, const std::string& name, const Arguments& arguments) {
  const SignalStep* step = steps_for(set);
  while (step->name != name) ++step;
  step->run(&arguments, 0, 1);
}

/// Small integers, whose sums are exact.
template <class Value>
std::vector<Value> integers(std::size_t count) {
  std::vector<Value> values;
  for (int index = 0; std::cmp_less(index, count); ++index) {
    Value& value = values.emplace_back(static_cast<std::int16_t>(index * index % 19 - 9));
    if constexpr (requires { value.imag(); }) value.imag(static_cast<std::int16_t>(index * 5 % 13 - 6));
  }
  return values;
}

template <class Value>
void expect_sums(const cpu::InstructionSet& set, const std::string& name) {
  constexpr int taps = 5;
  const std::vector<Value> filter = integers<Value>(taps);
  for (int size = taps; size < 300; ++size) {
    const std::vector<Value> segment = integers<Value>(size);
    std::vector<Value> wanted(size + 1, 1000);
    std::vector<Value> got = wanted;
    for (int index = taps - 1; index < size; ++index) {
      wanted[index] = 0;
      for (int tap = 0; tap < taps; ++tap) wanted[index] += filter[tap] * segment[index - tap];
    }
    run_with(set, name,
             FilterArguments{.rows = {.count = 1, .length = size - taps + 1},
                             .in = segment.data(),
                             .out = got.data(),
                             .filters = filter.data(),
                             .sizes = {size, 1, 1},
                             .taps = {taps, 1, 1}});
    ASSERT_EQ(got, wanted) << set.name << ' ' << name << ' ' << size;
  }
}

TEST(Steps, SumsCoverRowsOfAnyLength) {
  for (const cpu::InstructionSet& set : cpu::instruction_sets()) {
    if (!set.available) continue;
    expect_sums<float>(set, "sum_taps_f32");
    expect_sums<double>(set, "sum_taps_f64");
    expect_sums<std::complex<float>>(set, "sum_taps_c64");
    expect_sums<std::complex<double>>(set, "sum_taps_c128");
  }
}

/// 3 + 4i times every power of two at which the type holds 5 times it.
template <class Real>
struct Triangles {
  Triangles() {
    using Limits = std::numeric_limits<Real>;
    for (int power = Limits::min_exponent - Limits::digits; power <= Limits::max_exponent - 3; ++power) {
      const Real unit = std::ldexp(Real{1}, power);
      values.emplace_back(3 * unit, -4 * unit);
      magnitudes.push_back(5 * unit);
    }
    cut = ItemShape(DType::c64, {std::ssize(values)}, false).cut({});
    cut.spans[0].length = std::ssize(values);
    cut.spans[0].stride = 1;
  }

  std::vector<std::complex<Real>> values;
  std::vector<Real> magnitudes;
  CutArguments cut;
};

template <class Real>
void expect_magnitudes(const cpu::InstructionSet& set, const std::string& name) {
  const Triangles<Real> given;
  std::vector<Real> got(given.values.size());
  run_with(set, name, for_batch(given.cut, {.end = 1}, given.values.data(), got.data()));
  EXPECT_EQ(got, given.magnitudes) << set.name;
}

TEST(Steps, MagnitudesHaveTheWholeRange) {
  for (const cpu::InstructionSet& set : cpu::instruction_sets()) {
    if (!set.available) continue;
    expect_magnitudes<float>(set, "magnitude_c64");
    expect_magnitudes<double>(set, "magnitude_c128");
  }
}

template <class Real>
void expect_magnitudes(const gpu::Device& device, const std::string& name) {
  const Triangles<Real> given;
  const gpu::Buffer in = gpu::upload_table(device, std::as_bytes(std::span(given.values)));
  const gpu::Buffer out = gpu::allocate(device, given.values.size() * sizeof(Real));
  RowKernel(name, {.place = Place::gpu, .device = &device})(
      for_batch(given.cut, {.end = 1}, in.get(), out.get()), nullptr);
  EXPECT_EQ(download<Real>(out.get(), given.values.size()), given.magnitudes);
}

using GpuSteps = OnGpu;

TEST_F(GpuSteps, MagnitudesHaveTheWholeRange) {
  expect_magnitudes<float>(device(), "magnitude_c64");
  expect_magnitudes<double>(device(), "magnitude_c128");
}

}  // namespace
}  // namespace tilefly::test
