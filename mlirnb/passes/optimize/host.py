"""The vector registers of the processor that Numba compiles for."""

import os
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Registers:
    bits: int
    count: int
    has_fma: bool


BY_FEATURE = {
    "avx512f": Registers(512, 32, True),
    "avx2": Registers(256, 16, True),
    "neon": Registers(128, 32, True),
}
BASELINE = Registers(128, 16, False)


@cache
def host_registers() -> Registers:
    from llvmlite import binding

    # Numba's own settings for compiling for another processor.
    is_generic = os.environ.get("NUMBA_CPU_NAME") == "generic"
    features = os.environ.get(
        "NUMBA_CPU_FEATURES", "" if is_generic else binding.get_host_cpu_features().flatten()
    )
    return next((found for name, found in BY_FEATURE.items() if f"+{name}" in features.split(",")), BASELINE)
