"""Limits on memory and cores, read from stand-ins for /proc and /sys."""

import os
from types import SimpleNamespace

import psutil
import pytest

import mlirnb
from mlirnb.reference.allocation import available_bytes
from mlirnb.target import cgroups, host

from helpers.common import each_executor, function

MIB = 2**20
FREE, CORES = 2**36, 64
V2 = ["/ sys rw shared:9 - cgroup2 cgroup2 rw,nsdelegate"]
V1 = [
    "/ sys/cpuset rw - cgroup cgroup rw,cpuset",
    "/ sys/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct",
    "/ sys/memory rw - cgroup cgroup rw,memory",
    "/ sys/unified rw - cgroup2 cgroup2 rw",
]


def v2(folder, limit="max", used=0, quota="max"):
    return {
        f"{folder}/memory.max": limit if limit == "max" else limit * MIB,
        f"{folder}/memory.stat": f"anon {used * MIB // 2}\nfile {900 * MIB}\nshmem {used * MIB // 2}",
        f"{folder}/cpu.max": f"{quota} 100000",
    }


def v1(folder, limit=2**43, used=0, quota=-1, inherited=2**43):
    return {
        f"memory/{folder}/memory.limit_in_bytes": limit * MIB,
        f"memory/{folder}/memory.stat": f"rss 0\nhierarchical_memory_limit {inherited * MIB}\ntotal_rss {used * MIB}",
        f"cpu,cpuacct/{folder}/cpu.cfs_quota_us": quota,
        f"cpu,cpuacct/{folder}/cpu.cfs_period_us": 100000,
    }


SYSTEMS = {
    "docker": ("0::/", V2, v2(".", 256, 128, 50000), 128 * MIB, 1),
    "no limit": ("0::/a", V2, v2("a"), FREE, CORES),
    "systemd": (
        "0::/system.slice/jupyter-a\\x2db:1.service",
        V2,
        v2("system.slice") | v2("system.slice/jupyter-a\\x2db:1.service", 256, 56, 250000),
        200 * MIB,
        3,
    ),
    "an ancestor is lower": ("0::/job/step/task", V2, v2("job", 256, 6, 200000) | v2("job/step", 512, 2, 400000), 250 * MIB, 2),
    "a sibling fills the ancestor": ("0::/all/me", V2, v2("all", 512, 500) | v2("all/me", 256) | v2("all/you", 1), 12 * MIB, CORES),
    "over the limit": ("0::/", V2, v2(".", 256, 300), 0, CORES),
    "slurm on version 1": (
        "4:memory:/job/step\n3:cpuset:/other\n2:cpu,cpuacct:/job/step\n0::/",
        V1,
        v1("job", 256, 56, 400000) | v1("job/step"),
        200 * MIB,
        4,
    ),
    "docker on version 1": (
        "4:memory:/docker/id/inner\n2:cpu,cpuacct:/docker/id/inner",
        [f"/docker/id{mount[1:]}" for mount in V1],
        v1(".") | v1("inner", used=6, quota=200000, inherited=256),
        250 * MIB,
        2,
    ),
}  # fmt: skip
"""The process's groups, the mounts, the files in them, and the bytes and cores that these leave."""


@pytest.fixture
def system(tmp_path, monkeypatch):
    def set_up(groups, mounts, files):
        lines = ["/ /mnt/a\\040disk rw - ext4 /dev/sda rw", *mounts]
        (tmp_path / "mountinfo").write_text("".join(f"36 27 0:32 {line}\n" for line in lines))
        (tmp_path / "cgroup").write_text(f"{groups}\n")
        for name, content in files.items():
            (path := tmp_path / "sys" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{content}\n")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cgroups, "PROCESS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=FREE))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(CORES), raising=False)
    return set_up


@pytest.mark.parametrize("name", SYSTEMS)
def test_the_lowest_limit_counts(system, name):
    *description, memory, cores = SYSTEMS[name]
    system(*description)
    assert (available_bytes(), host.usable_cores()) == (memory, cores)


def test_a_system_without_cgroups_or_unix_calls(system, monkeypatch):
    monkeypatch.delattr(os, "sysconf", raising=False)
    monkeypatch.delattr(os, "sched_getaffinity")
    monkeypatch.setattr(os, "cpu_count", lambda: 6)
    assert (available_bytes(), host.usable_cores()) == (FREE, 6)


@each_executor
def test_an_allocation_past_an_ancestors_limit_is_refused(system, execute):
    system("0::/job/step", V2, v2("job", 256, 128) | v2("job/step"))
    t = f"memref<{2**26}xf32>"
    with pytest.raises(mlirnb.RunError, match=r"0\.1 GiB are available"):
        execute(function(f"() -> {t}", f"%m = memref.alloc() : {t}\nreturn %m : {t}"))()
