"""Work in PyTorch, CuPy and JAX that knows nothing of Tilefly. bench/clients.py runs and reads it.

Usage: client_jobs.py PROBLEM[,PROBLEM...] SEED COUNT LONGEST_WAIT [PART PARTS]
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from survey_problems import Problem, problems_of

SIDE = 8192
FAMILIES = ["long", "planes", "cubes"]
DTYPES = {"f32": "float32", "f64": "float64", "c64": "complex64", "c128": "complex128"}

WARM_UPS = 3
ROUNDS = 5

Work = Callable[[], Any]
Wait = Callable[[Any], Any]


@dataclass
class Job:
    name: str
    work: Work
    wait: Wait
    runs: int = 5  # In each round.
    may_move: bool = False

    def round_ms(self) -> float:
        started = time.perf_counter()
        for _ in range(self.runs):
            result = self.work()
        self.wait(result)
        return (time.perf_counter() - started) * 1e3 / self.runs

    def wait_for_move(self, seconds: float) -> None:
        """A transform's last bits change when it moves."""
        first = self.work()
        waited_ms = 0.0
        while waited_ms < seconds * 1e3 and (self.work() == first).all():
            waited_ms += self.runs * sum(self.round_ms() for _ in range(10))

    def median_ms(self, longest_wait: float) -> float:
        if self.may_move and longest_wait > 0:
            self.wait_for_move(longest_wait)
        for _ in range(WARM_UPS):
            self.wait(self.work())
        return statistics.median(self.round_ms() for _ in range(ROUNDS))


def transform_job(problem: Problem, fft: Any, normal: Callable[[Problem], Any], wait: Wait) -> Job:
    """Both frameworks take the lengths and the axes as their second and third arguments."""
    values = normal(problem)
    if problem.operation == "irfft":
        values = fft.rfftn(values, None, problem.axes)
    function = getattr(fft, problem.operation + "n")
    return Job(str(problem), lambda: function(values, problem.sizes, problem.axes), wait, may_move=True)


def torch_jobs(kind: str, transforms: list[Problem]) -> Iterator[Job]:
    torch = importlib.import_module("torch")
    torch.manual_seed(0)

    def wait(_: Any) -> None:
        torch.cuda.synchronize()

    def normal(shape: tuple[int, ...], dtype: str = "f32") -> Any:
        return torch.randn(shape, dtype=getattr(torch, DTYPES[dtype]), device="cuda")

    if kind == "transformer":
        layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, 0.0, batch_first=True)
        model = torch.nn.TransformerEncoder(layer, 6).cuda()
        x, optimiser = normal((16, 512, 1024)), torch.optim.SGD(model.parameters(), 0.1)

        def step() -> None:
            optimiser.zero_grad()
            (model(x) - x).square().mean().backward()
            optimiser.step()

        yield Job("", step, wait, runs=3)
    elif kind in ("matmul", "zgemm"):
        a, b = (normal((SIDE, SIDE), "f32" if kind == "matmul" else "c128") for _ in range(2))
        yield Job("", lambda: a @ b, wait, runs=5 if kind == "matmul" else 2)
    elif kind == "small":
        signal, matrix, linear = normal((4, 256), "c64"), normal((32, 32)), torch.nn.Linear(32, 32).cuda()
        yield Job("", lambda: (torch.fft.fft(signal), matrix @ matrix, linear(matrix)), wait, runs=2000)
    else:
        for problem in transforms:
            yield transform_job(problem, torch.fft, lambda given: normal(given.shape, given.dtype), wait)


def cupy_jobs(kind: str, transforms: list[Problem]) -> Iterator[Job]:
    cupy = importlib.import_module("cupy")
    random = cupy.random.default_rng(0)

    def wait(_: Any) -> None:
        cupy.cuda.Device().synchronize()

    def normal(shape: tuple[int, ...], dtype: str = "f32") -> Any:
        values = cupy.empty(shape, DTYPES[dtype])
        parts = values.view(values.real.dtype)
        random.standard_normal(parts.shape, parts.dtype, out=parts)
        return values

    if kind == "matmul":
        a, b = normal((SIDE, SIDE)), normal((SIDE, SIDE))
        yield Job("", lambda: a @ b, wait)
    else:
        for problem in transforms:
            yield transform_job(problem, cupy.fft, lambda given: normal(given.shape, given.dtype), wait)


def jax_jobs(kind: str, transforms: list[Problem]) -> Iterator[Job]:
    jax = importlib.import_module("jax")
    a, b = (jax.random.normal(jax.random.key(key), (SIDE, SIDE)) for key in range(2))
    yield Job("", lambda: jax.numpy.matmul(a, b, precision="highest"), jax.block_until_ready)


def main(problems: str, seed: str, count: str, longest_wait: str, part: str = "0", parts: str = "1") -> None:
    transforms = problems_of(int(seed), int(count), FAMILIES)[int(part) :: int(parts)]
    for problem in problems.split(","):
        client, kind = problem.split("-")
        for job in {"torch": torch_jobs, "cupy": cupy_jobs, "jax": jax_jobs}[client](kind, transforms):
            print(problem, job.name, job.median_ms(float(longest_wait)), sep="\t", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
