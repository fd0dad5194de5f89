"""Runs random graphs, and holds each back end against the one before: NumPy, the interpreter, the GPU.

Usage: agreement.py cpu|device|staged SEED...
"""

import contextlib
import sys

import numpy as np
from conditioning import distance
from meaning import in_order, text_of
from random_graphs import RandomGraph
from running import NoMemoryError, Plan


def compare(graph, outputs, wanted):
    for number, (got, expected, tolerance) in enumerate(zip(outputs, wanted, graph.tolerances, strict=True)):
        if not distance(got, expected) <= tolerance:
            wrong = got != expected if tolerance == 0 else ~(abs(got - expected) <= tolerance)
            first = tuple(np.argwhere(wrong)[0].tolist())
            raise AssertionError(
                f"in output {number}, {wrong.sum()} of {got.size} are off by more than {tolerance:.3g}; "
                f"the one at {first} is {got[first]}, not {expected[first]}"
            )


def plan_for(results, place, seed):
    """Host arrays get less device memory than they fill, if that will do, so that they go in tiles."""
    if place == "staged":
        arrays = [node for node in in_order(results) if node.operation == "input"] + results
        for share in (0.3, 0.9):
            with contextlib.suppress(NoMemoryError):
                limit = 1 + int(share * sum(node.value.nbytes for node in arrays))
                return Plan(results, place, seed, max_device_bytes=limit)
    return Plan(results, place, seed)


def check_seed(seed, last_place):
    """Gives the text of the graph and of its last plan."""
    graph = RandomGraph(seed)
    wanted = [result.value for result in graph.results]
    for place in dict.fromkeys(["cpu", last_place]):
        story = f"seed {seed}, place {place}:\n{text_of(graph.results)}"
        try:
            with plan_for(graph.results, place, seed) as plan:
                story += "\n" + plan.text()
                outputs = plan.run()
            compare(graph, outputs, wanted)
        except (AssertionError, RuntimeError) as error:
            raise AssertionError(f"{story}\n{error}") from None
        wanted = outputs
    return story


def main():
    failures = 0
    for seed in map(int, sys.argv[2:]):
        print("seed", seed, flush=True)  # In case it crashes.
        try:
            check_seed(seed, sys.argv[1])
        except AssertionError as error:
            failures += 1
            print(error, flush=True)
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
