"""`optimize` beside `jax.jit`, on one thread: jax_programs.py [NAME...]

It needs the extra `jax`.
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import Any

# XLA sizes its pool of threads by the cores that the process may use.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
folder = tempfile.TemporaryDirectory()
os.environ["MLIRNB_CACHE_DIR"] = folder.name

import jax
import jax.numpy as jnp
import numpy as np

import mlirnb

jax.config.update("jax_cpu_enable_async_dispatch", False)  # which would add a handover between threads
rng = np.random.default_rng(0)
Program = tuple[Callable[..., Any], list[Any]]


def normal(*shape: int) -> Any:
    return rng.normal(size=shape).astype(np.float32)


def weights(*shape: int) -> Any:
    return normal(*shape) / np.float32(np.sqrt(np.prod(shape[:-1])))


def attend(layer: dict[str, Any], x: Any, heads: int) -> Any:
    batch, length, _ = x.shape
    q, k, v = ((x @ layer[name]).reshape(batch, length, heads, -1) for name in "qkv")
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / np.float32(np.sqrt(q.shape[-1]))
    shares = jax.nn.softmax(jnp.where(jnp.tri(length, dtype=bool), scores, -jnp.inf))
    return jnp.einsum("bhqk,bkhd->bqhd", shares, v).reshape(x.shape) @ layer["o"]


def attention(batch: int, length: int, width: int, heads: int) -> Program:
    layer = {name: weights(width, width) for name in "qkvo"}
    return partial(attend, heads=heads), [layer, normal(batch, length, width)]


def descent(predict: Callable[..., Any]) -> Callable[..., Any]:
    """One step of gradient descent on the cross-entropy."""

    def loss(parameters: Any, x: Any, labels: Any) -> Any:
        return -jnp.take_along_axis(jax.nn.log_softmax(predict(parameters, x)), labels[..., None], -1).mean()

    def step(parameters: Any, x: Any, labels: Any) -> Any:
        value, gradient = jax.value_and_grad(loss)(parameters, x, labels)
        return value, jax.tree.map(lambda p, g: p - 0.1 * g, parameters, gradient)

    return step


def mlp_step(batch: int, *widths: int) -> Program:
    def predict(layers: Any, x: Any) -> Any:
        for w, b in layers[:-1]:
            x = jax.nn.gelu(x @ w + b)
        return x @ layers[-1][0] + layers[-1][1]

    layers = [(weights(m, n), normal(n)) for m, n in zip(widths, widths[1:])]  # noqa: RUF007
    return descent(predict), [
        layers,
        normal(batch, widths[0]),
        rng.integers(widths[-1], size=batch, dtype=np.int32),
    ]


def transformer_step(batch: int, length: int, width: int, heads: int, words: int) -> Program:
    def predict(layer: Any, tokens: Any) -> Any:
        x = layer["words"][tokens]
        x += attend(layer, jax.nn.standardize(x), heads)
        x += jax.nn.gelu(jax.nn.standardize(x) @ layer["up"]) @ layer["down"]
        return x @ layer["out"]

    layer = {name: weights(width, width) for name in "qkvo"} | {
        "words": normal(words, width),
        "up": weights(width, 4 * width),
        "down": weights(4 * width, width),
        "out": weights(width, words),
    }
    return descent(predict), [layer, *rng.integers(words, size=(2, batch, length), dtype=np.int32)]


def convolution_step(batch: int, side: int, channels: int) -> Program:
    def predict(layers: Any, x: Any) -> Any:
        for kernel in layers[:-1]:
            x = jax.lax.conv_general_dilated(
                x, kernel, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
            )
            x = jax.lax.reduce_window(
                jax.nn.relu(x), -jnp.inf, jax.lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID"
            )
        return x.reshape(batch, -1) @ layers[-1]

    layers = [
        weights(3, 3, 3, channels),
        weights(3, 3, channels, 2 * channels),
        weights(side**2 * channels // 8, 10),
    ]
    return descent(predict), [
        layers,
        normal(batch, side, side, 3),
        rng.integers(10, size=batch, dtype=np.int32),
    ]


def recurrence(steps: int, batch: int, width: int) -> Program:
    def run(w: Any, state: Any, inputs: Any) -> Any:
        return jax.lax.scan(lambda h, x: (jnp.tanh(h @ w + x),) * 2, state, inputs)

    return run, [weights(width, width), normal(batch, width), normal(steps, batch, width)]


PROGRAMS: dict[str, Callable[[], Program]] = {
    "attention": partial(attention, 4, 128, 256, 4),
    "attention_long": partial(attention, 1, 512, 384, 6),
    "attention_ragged": partial(attention, 3, 77, 200, 5),
    "mlp_step": partial(mlp_step, 128, 784, 512, 256, 10),
    "mlp_step_small": partial(mlp_step, 32, 64, 128, 10),
    "transformer_step": partial(transformer_step, 8, 64, 128, 4, 500),
    "convolution_step": partial(convolution_step, 16, 32, 32),
    "recurrence": partial(recurrence, 100, 16, 128),
}


def measure(name: str, function: Callable[..., Any], arguments: list[Any]) -> None:
    start = perf_counter()
    kernel = mlirnb.from_jax(function, *arguments).apply("optimize").compile(threads=1)
    ready = perf_counter() - start
    jitted, placed = jax.jit(function), jax.device_put(arguments)
    for got, want in zip(jax.tree.leaves(kernel(*arguments)), jax.tree.leaves(jitted(*placed)), strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-3, atol=1e-4)

    def ours() -> None:
        kernel(*arguments)

    def theirs() -> None:
        jax.block_until_ready(jitted(*placed))

    samples = mlirnb.benchmark({"ours": ours, "jax": theirs}, seconds=3).samples
    least, peer = min(samples["ours"]), min(samples["jax"])
    print(
        f"{name:20}{least * 1e3:8.3f} ms   / jax.jit {least / peer:.2f}   ready in {ready:.1f} s", flush=True
    )


if __name__ == "__main__":
    for chosen in sys.argv[1:] or PROGRAMS:
        measure(chosen, *PROGRAMS[chosen]())
