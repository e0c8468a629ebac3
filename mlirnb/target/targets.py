"""What a schedule needs to know of a processor, as one value that passes take by name."""

from __future__ import annotations

from dataclasses import dataclass

from mlirnb.support.errors import PassError, suggestion
from mlirnb.target import host

HOST = "host"


@dataclass(frozen=True)
class Target:
    name: str
    vector_bits: int
    registers: int
    """How many of them hold vectors."""
    has_fma: bool
    second_cache: int
    """In bytes, for one core: what the smaller processors of its kind have."""
    multiplies_by_lane: bool = False
    """Whether a product takes its number from a lane of a register, so that each row of a tile holds one."""

    @staticmethod
    def named(name: str = HOST) -> Target:
        """By default, that of the processor that code is compiled for."""
        if name != HOST and name not in TARGETS:
            hint = suggestion(name, [HOST, *TARGETS]) or f"; there are {', '.join([HOST, *TARGETS])}"
            raise PassError(f"there is no target named {name}{hint}")
        return TARGETS[host_name() if name == HOST else name]

    def lanes(self, element_bits: int) -> int:
        """How many elements fit in a register."""
        return max(self.vector_bits // element_bits, 1)


TARGETS = {
    target.name: target
    for target in (
        Target("avx512", 512, 32, has_fma=True, second_cache=2**20),
        Target("avx2", 256, 16, has_fma=True, second_cache=2**19),
        Target("neon", 128, 32, has_fma=True, second_cache=2**19, multiplies_by_lane=True),
        Target("baseline", 128, 16, has_fma=False, second_cache=2**19),
    )
}
OPTION = f"The processor to choose for: `{HOST}`, which is this one, or {', '.join(f'`{name}`' for name in TARGETS)}."


def host_name() -> str:
    features = host.VECTOR_FEATURES.items()
    return next((name for feature, name in features if host.has_feature(feature)), "baseline")
