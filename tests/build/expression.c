/* A C99 user of the installed graph.h. Its exit status says whether the energy of a spectrum came out right.
 */
#include <stdio.h>
#include <tilefly/graph.h>

int main(void) {
  const double signal[4] = {1, 2, 3, 4};
  double energy = 0;
  const tilefly_array in = tilefly_vector(signal, TILEFLY_F64, 4);
  const tilefly_array out = tilefly_scalar(&energy, TILEFLY_F64);
  const int64_t transform[] = {TILEFLY_LAST_AXIS, TILEFLY_NORM_BACKWARD};
  const int64_t sum[] = {TILEFLY_LAST_AXIS, TILEFLY_COMBINE_SUM};
  tilefly_graph* graph = NULL;
  tilefly_plan* plan = NULL;
  tilefly_node x = 0;
  tilefly_status status = tilefly_graph_create(&graph);
  if (!status) status = tilefly_graph_input(graph, &x, &in, "x");
  if (!status) status = tilefly_graph_apply(graph, &x, TILEFLY_OP_FFT, &x, 1, transform, 2);
  if (!status) status = tilefly_graph_apply(graph, &x, TILEFLY_OP_NORM, &x, 1, NULL, 0);
  if (!status) status = tilefly_graph_apply(graph, &x, TILEFLY_OP_REDUCE, &x, 1, sum, 2);
  if (!status) status = tilefly_plan_graph(&plan, graph, &x, &out, 1, 0, NULL);
  if (!status) status = tilefly_run(plan, (const void*[]){signal}, (void*[]){&energy}, NULL);
  if (status) puts(tilefly_last_error());
  tilefly_plan_destroy(plan);
  tilefly_graph_destroy(graph);
  /* Parseval: 4 (1 + 4 + 9 + 16). */
  return !status && energy == 120 ? 0 : 1;
}
