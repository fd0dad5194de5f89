// The code that docs/expressions.md quotes, beyond that of the examples.
#include "graph/front_fixture.hpp"

namespace formulas {
namespace {

using tilefly::view;

TEST(Manual, AStepOfDiffusion) {
  const std::vector<float> field{0, 0, 0, 0, 8, 0, 0, 0, 0};
  std::vector<float> next_field(field.size());
  float largest_change = 0;

  tilefly::Graph graph;
  auto heat = graph.input(view(field, {3, 3}), "heat");
  auto rate = graph.scalar<float>("rate");
  auto change = rate * stencil(heat, tilefly::Edge::wrap(), [](const auto& u) {
                  return u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4 * u(0, 0);
                });
  auto plan = tilefly::plan_graph(
      {{heat + change, view(next_field, {3, 3})}, {max(abs(change)), tilefly::View(&largest_change, {})}});

  const float step = 0.125F;
  plan.run({{heat, field.data()}, {"rate", &step}}, {next_field.data(), &largest_change});

  EXPECT_EQ(next_field, (std::vector<float>{0, 1, 0, 1, 4, 1, 0, 1, 0}));
  EXPECT_EQ(largest_change, 4);

  // The manual of release 0.1.0 bound the arrays by position.
  largest_change = 0;
  plan.run({field.data(), &step}, {next_field.data(), &largest_change});
  EXPECT_EQ(largest_change, 4);
}

TEST(Manual, AHistogram) {
  const std::vector<float> data{0.1F, 0.9F, 0.15F, 0.3F};
  std::vector<int> counts(4);
  tilefly::Graph graph;
  auto samples = graph.input(view(data));

  auto bins = (samples * 4).astype<int>();
  auto histogram = scatter(broadcast_to(graph.constant(0), {4}), bins, 1, 0, tilefly::Combine::sum);
  auto plan = plan_graph(histogram, view(counts), tilefly::Indices::checked);

  plan.run({{samples, data.data()}}, {counts.data()});
  EXPECT_EQ(counts, (std::vector{2, 1, 0, 1}));
}

// NOLINTBEGIN(modernize-*, cppcoreguidelines-*): it is C
tilefly_status plan_sums(tilefly_plan** plan, tilefly_array in, tilefly_array out) {
  const int64_t rows[] = {TILEFLY_LAST_AXIS, TILEFLY_COMBINE_SUM};
  tilefly_graph* graph;
  tilefly_node x = 0;
  tilefly_status status = tilefly_graph_create(&graph);
  if (!status) status = tilefly_graph_input(graph, &x, &in, "x");
  if (!status) status = tilefly_graph_apply(graph, &x, TILEFLY_OP_NORM, &x, 1, NULL, 0);
  if (!status) status = tilefly_graph_apply(graph, &x, TILEFLY_OP_REDUCE, &x, 1, rows, 2);
  if (!status) status = tilefly_plan_graph(plan, graph, &x, &out, 1, 0, NULL);
  tilefly_graph_destroy(graph);
  return status;
}
// NOLINTEND(modernize-*, cppcoreguidelines-*)

TEST(Manual, FromC) {
  const std::vector<float> values{1, 2, 3, 4};
  std::vector<float> sums(2);
  const tilefly::TransformPlan<float, float> plan(plan_sums, *view(values, {2, 2}).get(), *view(sums).get());
  plan.run(values.data(), sums.data());
  EXPECT_EQ(sums, (std::vector<float>{5, 25}));
}

}  // namespace
}  // namespace formulas
