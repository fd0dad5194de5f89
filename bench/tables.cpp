// Times strided batches of products beside the same members through tables of pointers, and checks both.
// Usage: bench/tables <bench/tables.txt
#include <array>
#include <cstdint>
#include <exception>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/format.hpp"
#include "cli/harness/bench_arrays.hpp"
#include "cli/harness/jobs.hpp"
#include "cli/harness/table.hpp"
#include "cli/harness/timing.hpp"

namespace {

using namespace tilefly;
using namespace tilefly::harness;

/// Makes `array`, whose first axis is the batch, a view of the table that it returns.
Memory table_for(tilefly_array& array, void* first) {
  std::vector<std::byte*> members(array.shape[0]);
  for (std::int64_t member = 0; member < array.shape[0]; ++member)
    members[member] = static_cast<std::byte*>(first) + member * array.stride[0] * element_bytes(array);
  Memory table(members.size() * sizeof(void*), TILEFLY_MEMORY_DEVICE);
  transfer(table.data(), members.data(), table.size(), TILEFLY_MEMORY_DEVICE);
  array.stride[0] = 1;
  array.flags |= TILEFLY_POINTER_TABLE;
  return table;
}

Row measure(const Case& problem, BenchArrays& arrays) {
  const Call call = problem.at(Site::gpu).call();
  if (!call.is<ProductParameters>() || call.output.rank != 3)
    fail(Status::invalid, "'{}' is not a product with one batch axis", problem.text());
  const OwnedPlan strided = make_plan(call);
  arrays.lay_out(call, tilefly_plan_workspace_bytes(strided.get()));

  Call listed = call;
  const Memory a = table_for(listed.inputs[1], arrays.address(1));
  const Memory b = table_for(listed.inputs[2], arrays.address(2));
  const Memory c = table_for(listed.output, arrays.output());
  const OwnedPlan tabled = make_plan(listed);
  const Memory workspace(tilefly_plan_workspace_bytes(tabled.get()), TILEFLY_MEMORY_DEVICE);
  const Work through_tables = [&] {
    const std::array<const void*, 4> inputs{arrays.address(0), a.data(), b.data(), arrays.address(3)};
    void* const output = c.data();
    tilefly_launch launch{};
    launch.workspace = workspace.data();
    launch.workspace_bytes = workspace.size();
    check(tilefly_run(tabled.get(), inputs.data(), &output, &launch));
  };

  const std::vector<Work> works{[&] { arrays.run(*strided); }, through_tables};
  const Expected expected = expected_output(call, 0, {.work = 1e6, .most_values = 2 * least_sample});
  for (const Work& work : works) {
    arrays.fill(0);
    work();
    ErrorSum sum;
    arrays.compare(expected, expected.scale, sum);
    if (const double error = sum.relative(expected.typical_size); !(error <= error_bound(call)))
      fail(Status::internal, "'{}' has an error of {:.2e}", problem.text(), error);
  }
  const std::vector<double> seconds = median_seconds(works, TILEFLY_MEMORY_DEVICE);
  return {{"problem", problem.text()},
          {"strided_solver", solvers_of(*strided)},
          {"table_solver", solvers_of(*tabled)},
          {"strided_ms", as_milliseconds(seconds[0])},
          {"table_ms", as_milliseconds(seconds[1])},
          {"ratio", format("{:.2f}", seconds[1] / seconds[0])}};
}

}  // namespace

int main() try {
  const Table table({"problem", "strided_solver", "table_solver", "strided_ms", "table_ms", "ratio"}, true,
                    {});
  print(table.head(true));
  BenchArrays arrays;
  for (const Case& problem : cases_from_file("-", {})) print(table.line(measure(problem, arrays)));
} catch (const std::exception& error) {
  warn(error.what());
  return 1;
}
