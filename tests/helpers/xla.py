"""Runs StableHLO's text in XLA, on the CPU."""

import jax
import numpy as np
from jax.extend import backend
from jaxlib import xla_client


def run(text, arguments):
    cpu = backend.get_backend("cpu")
    with jax.enable_x64():
        executable = cpu.compile_and_load(text, cpu.devices()[:1], xla_client.CompileOptions())
        return [
            np.asarray(x)
            for x in executable.execute([jax.device_put(x, cpu.devices()[0]) for x in arguments])
        ]
