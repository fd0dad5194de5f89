// What outliers in the signal cost a convolution, as multiples of its time on clean data.
// Usage: bench/outliers <bench/outliers.txt >bench/results/outliers.tsv
#include <cmath>
#include <cstdio>
#include <limits>
#include <random>

#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/case.hpp"
#include "cli/harness/timing.hpp"

namespace {

using namespace tilefly;
using namespace tilefly::harness;

struct Damage {
  const char* name;
  double share;  ///< Of the samples; 0 stands for a single one.
  double value;
};

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::array damages{Damage{"one_nan", 0, not_a_number}, Damage{"nan_1%", 0.01, not_a_number},
                             Damage{"one_fill", 0, 9.97e36}, Damage{"one_1e18", 0, 1e18}};

void measure(const Case& problem) {
  const Call& call = problem.call();
  const OwnedPlan plan = make_plan(call);
  BenchArrays bench;
  bench.lay_out(call, 0);
  bench.fill(0);
  const std::int32_t memory = call.output.memory;
  const auto seconds = [&] {
    bench.run(*plan);
    return median_seconds({[&] { bench.run(*plan); }}, memory).front();
  };
  const double clean = seconds();
  std::string row = format("{}\t{}\t{:.4g}", problem.text(), solvers_of(*plan), clean * 1e3);

  const std::span<std::byte> signal = bench.bytes(0);
  std::vector<std::byte> original(signal.size());
  transfer(original.data(), signal.data(), signal.size(), memory);
  std::vector<std::byte> damaged;
  const DType type = type_of(call.inputs[0]);
  const std::size_t samples = signal.size() / size_of(type);
  for (const Damage& damage : damages) {
    damaged = original;
    std::mt19937_64 random(1);
    for (std::int64_t left =
             std::max<std::int64_t>(std::llround(damage.share * static_cast<double>(samples)), 1);
         left > 0; --left)
      store_real(real_of(type), damage.value, &damaged[random() % samples * size_of(type)]);
    transfer(signal.data(), damaged.data(), signal.size(), memory);
    row += format("\t{:.2f}", seconds() / clean);
  }
  std::puts(row.c_str());
}

}  // namespace

int main() try {
  std::string heading = "problem\tsolver\tclean_ms";
  for (const Damage& damage : damages) heading += format("\t{}", damage.name);
  std::puts(heading.c_str());
  for (const Case& problem : cases_from_file("-", {})) measure(problem.at_default_site());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
