"""The limits that Linux's control groups put on this process. Those of a group's ancestors hold too."""

import os
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path, PurePosixPath

PROCESS = Path("/proc/self")

QUOTA_FILES = [["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]]
"""A group's time on the processor and the period that it is for, in cgroups version 2 and version 1."""

MEMORY_FILES = {"memory.max": ["anon", "shmem"], "memory.limit_in_bytes": ["total_rss", "total_shmem"]}
"""Each version's limit, and the rows of `memory.stat` for memory that Linux cannot take back, as it can a cache."""


def _lines(path: Path) -> list[str]:
    """Nothing if the file is missing, as it is on other systems and in groups without the controller."""
    try:
        return os.fsdecode(path.read_bytes()).splitlines()
    except OSError:
        return []


def _folders(controller: str) -> Iterator[Path]:
    """The process's own group, and each ancestor that is mounted."""
    memberships = (line.split(":", 2) for line in _lines(PROCESS / "cgroup"))
    # Version 1 has a hierarchy for each controller. Version 2 has one, with no name.
    groups = {name: PurePosixPath(group) for _, names, group in memberships for name in names.split(",")}
    for line in _lines(PROCESS / "mountinfo"):
        mount, _, filesystem = (part.split(" ") for part in line.partition(" - "))
        kind, options = filesystem[0], filesystem[-1].split(",")
        hierarchy = {"cgroup2": "", "cgroup": controller if controller in options else None}.get(kind)
        if hierarchy in groups:
            # A container mounts only its own part of the hierarchy.
            group, top, folder = groups[hierarchy], mount[3], Path(mount[4])
            below = group.relative_to(top) if group.is_relative_to(top) else PurePosixPath()
            yield from (folder / ancestor for ancestor in (below, *below.parents))


def core_limits() -> Iterator[int]:
    """How many cores each group's quota keeps busy."""
    for folder in _folders("cpu"):
        for files in QUOTA_FILES:
            words = " ".join(line for file in files for line in _lines(folder / file)).split()
            with suppress(ValueError):  # With no quota, it reads "max" or -1.
                quota, period = map(int, words)
                if quota > 0:
                    yield ceil(quota / period)


def memory_left() -> Iterator[int]:
    """How many more bytes each group's limit allows."""
    for folder in _folders("memory"):
        statistics = {row: int(value) for row, value in map(str.split, _lines(folder / "memory.stat"))}
        for file, rows in MEMORY_FILES.items():
            used = sum(statistics.get(row, 0) for row in rows)
            for limit in filter(str.isdigit, _lines(folder / file)):  # With no limit, it reads "max".
                # Version 1 also tells the lowest limit of the ancestors that are not mounted.
                lowest = min(int(limit), statistics.get("hierarchical_memory_limit", int(limit)))
                yield max(lowest - used, 0)
