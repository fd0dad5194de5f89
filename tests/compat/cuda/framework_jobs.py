"""Work in PyTorch, CuPy and JAX that checks its own results: framework_jobs.py JOB [ARGUMENT...]."""

import sys

import numpy as np

MATMUL_FAMILY = {
    *("matmul", "__rmatmul__", "mm", "bmm", "addmm", "addbmm", "baddbmm", "tensordot", "einsum", "inner"),
    *("linalg.multi_dot", "linalg.matrix_power", "nn.functional.linear", "nn.functional.bilinear"),
}


def assert_close(found, expected, tolerance, what=""):
    found, expected = np.asarray(found), np.asarray(expected)
    assert found.shape == expected.shape, what
    error, size = np.linalg.norm(found - expected), np.linalg.norm(expected)
    assert error <= tolerance * max(size, 1), f"{what}: an error of {error} in {size}"


def op_info(part, parts):
    """Each sample's result and gradients on the GPU, against the CPU's in double precision."""
    import torch
    from torch.testing._internal.common_methods_invocations import op_db
    from torch.utils._pytree import tree_leaves, tree_map_only

    def widened(tensor):
        if not (tensor.is_floating_point() or tensor.is_complex()):
            return tensor.cpu()
        wide = tensor.detach().cpu().to(torch.complex128 if tensor.is_complex() else torch.float64)
        return wide.requires_grad_(tensor.requires_grad)

    def results(op, arguments, weights):
        output = op(arguments[0], *arguments[1], **arguments[2])
        inputs = [leaf for leaf in tree_leaves(arguments) if torch.is_tensor(leaf) and leaf.requires_grad]
        weights = torch.randn_like(output) if weights is None else weights
        gradients = (
            torch.autograd.grad(output, inputs, weights, allow_unused=True) if output.requires_grad else ()
        )
        return [output, *(gradient for gradient in gradients if gradient is not None)], weights

    chosen = [op for op in op_db if op.name in MATMUL_FAMILY or op.name.startswith("fft.")]
    dtypes = [torch.float32, torch.float64, torch.complex64, torch.complex128]
    pairs = [
        (op, dtype) for op in chosen for dtype in dtypes if dtype in op.supported_backward_dtypes("cuda")
    ]
    count = 0
    for op, dtype in pairs[int(part) :: int(parts)]:
        for sample in op.sample_inputs("cuda", dtype, requires_grad=True):
            arguments = (sample.input, sample.args, sample.kwargs)
            found, weights = results(op, arguments, None)
            expected, _ = results(op, tree_map_only(torch.Tensor, widened, arguments), widened(weights))
            tolerance = 1e-12 if dtype in (torch.float64, torch.complex128) else 1e-4
            for ours, theirs in zip(found, expected, strict=True):
                as_numpy = [
                    tensor.detach().resolve_conj().resolve_neg().cpu().numpy() for tensor in (ours, theirs)
                ]
                assert_close(*as_numpy, tolerance, f"{op.name} {sample.summary()}")
            count += 1
    print(count, "samples")


def torch_graph():
    import torch

    layer = torch.nn.Linear(2048, 3072).cuda()
    x = torch.randn(1024, 2048, device="cuda")

    def work(layer, x):
        return torch.fft.rfft2(layer(x).relu() @ layer.weight)

    with torch.no_grad():
        side = torch.cuda.Stream()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            work(layer, x)
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            y = work(layer, x)
        for _ in range(3):
            x.normal_()
            graph.replay()
            assert torch.equal(y, work(layer, x))
        assert_close(y.cpu(), work(layer.cpu().double(), x.cpu().double()), 1e-6)


def torch_activations():
    """cuBLASLt's epilogues, which let a NaN through."""
    import torch

    a, b, bias = torch.randn(600, 512), torch.randn(512, 400), torch.randn(400)
    a[7, 3] = torch.nan
    for use_gelu in (False, True):
        found = torch._addmm_activation(bias.cuda(), a.cuda(), b.cuda(), use_gelu=use_gelu).cpu()
        sums = a.double() @ b.double() + bias
        expected = torch.nn.functional.gelu(sums, approximate="tanh") if use_gelu else sums.relu()
        assert torch.equal(found.isnan(), expected.isnan())
        assert_close(found.nan_to_num(), expected.nan_to_num(), 1e-6)


def torch_full_gpu():
    import torch

    a = torch.randn(8192, 8192, device="cuda")
    c = torch.empty_like(a)
    row = a[:1].cpu().double() @ a.cpu().double()
    torch.mm(a[:64], a, out=c[:64])
    torch.cuda.synchronize()
    # The product borrows 512 MiB, and is still running when the program asks for all but 100.
    nearly_all = torch.cuda.mem_get_info()[0] - (100 << 20)
    for _ in range(3):
        torch.mm(a, a, out=c)
    rest = torch.empty(nearly_all, dtype=torch.uint8, device="cuda")
    assert_close(c[:1].cpu(), row, 1e-6)
    torch.mm(a, a, out=c.zero_())
    assert_close(c[:1].cpu(), row, 1e-5)
    del rest


def torch_solver():
    import torch

    a = torch.randn(4096, 4096, dtype=torch.float64, device="cuda")
    q, r = torch.linalg.qr(a)
    assert_close((q @ r).cpu(), a.cpu(), 1e-13)


def cupy_callback():
    import cupy

    doubled = """
    __device__ float2 doubled(void* in, unsigned long long offset, void*, void*) {
      float2 value = ((float2*)in)[offset];
      return {2 * value.x, 2 * value.y};
    }"""
    x = cupy.random.standard_normal((64, 1024), dtype="f4").astype("c8")
    expected = np.fft.fft(x.get())
    with cupy.fft.config.set_cufft_callbacks(cb_load=doubled, cb_load_name="doubled", cb_ver="jit"):
        assert_close(cupy.fft.fft(x).get(), 2 * expected, 1e-6)
    assert_close(cupy.fft.fft(x).get(), expected, 1e-6)


def cupy_calls():
    import cupy

    for dtype in ("f4", "f8", "c8", "c16"):
        a = cupy.random.standard_normal((3, 300, 300)).astype(dtype)
        assert_close((a[0] @ a[1].T).get(), a[0].get() @ a[1].get().T, 1e-5)
        assert_close((a @ a).get(), a.get() @ a.get(), 1e-5)
        assert_close(cupy.fft.irfft2(cupy.fft.rfft2(a.real)).get(), a.get().real, 1e-5)


def jax_calls():
    import jax
    import jax.numpy as jnp

    a = np.random.default_rng(1).standard_normal((2048, 2048), "f4")

    @jax.jit
    def layers(x):
        for _ in range(6):
            x = jnp.matmul(x, a, precision="highest") / 45
        return x

    expected = a @ np.linalg.matrix_power(a.astype("f8") / 45, 6)
    for _ in range(3):
        assert_close(layers(a), expected, 1e-5)
    assert_close(jnp.fft.rfft2(a), np.fft.rfft2(a.astype("f8")), 1e-6)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
