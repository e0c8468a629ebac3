"""The processor that code is compiled for, and how many cores this process may use."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from math import ceil
from pathlib import Path

QUOTA_FILES = [
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
]
"""A container's time on the processor and the period that it is for, in cgroups version 2 and version 1."""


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
def processor() -> tuple[str, str]:
    """Its name and its features, as LLVM spells them. Numba's own settings choose another."""
    from llvmlite import binding

    name = os.environ.get("NUMBA_CPU_NAME") or binding.get_host_cpu_name()
    own_features = "" if name == "generic" else binding.get_host_cpu_features().flatten()
    return name, os.environ.get("NUMBA_CPU_FEATURES", own_features)


def has_feature(name: str) -> bool:
    return f"+{name}" in processor()[1].split(",")


def registers() -> Registers:
    return next((found for name, found in BY_FEATURE.items() if has_feature(name)), BASELINE)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in QUOTA_FILES:
        with suppress(OSError, ValueError):  # With no quota, it reads "max" or -1.
            quota, period = map(int, " ".join(Path(file).read_text() for file in files).split())
            cores = min(cores, ceil(quota / period)) if quota > 0 else cores
    return cores
