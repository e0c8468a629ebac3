"""The processor that code is compiled for, and how many cores this process may use."""

import os
import warnings
from functools import cache

from mlirnb.target import cgroups

VECTOR_FEATURES = {"avx512f": "avx512", "avx2": "avx2", "neon": "neon"}
"""From the widest, each with the name of its target."""


@cache
def processor() -> tuple[str, str]:
    """Its name and its features, as LLVM spells them.

    Numba's own settings choose another, but never a feature that this machine lacks: that would end the process.
    """
    from llvmlite import binding

    from mlirnb.target import features

    own_name, own = binding.get_host_cpu_name(), features.of_this_machine()
    name = os.environ.get("NUMBA_CPU_NAME")
    switches = os.environ.get("NUMBA_CPU_FEATURES", "" if name else features.spelt(own))
    if os.environ.get("NUMBA_ENABLE_AVX") == "0" and "avx" in own:
        switches += ",-avx"  # LLVM then drops all that builds on it.
    name = name or own_name
    if (name, switches) == (own_name, features.spelt(own)):
        return name, switches
    wanted = features.of_processor(name, switches, own)
    lacking = [feature for feature in VECTOR_FEATURES if feature in wanted and not own[feature]]
    if lacking:
        warnings.warn(
            f"this machine lacks {', '.join(lacking)}, so code for {name} does without", stacklevel=1
        )
    return name, features.spelt({feature: own[feature] and feature in wanted for feature in own})


def has_feature(name: str) -> bool:
    return f"+{name}" in processor()[1].split(",")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min([cores, *cgroups.core_limits()])
