"""Threads, and the cache of kernels."""

import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

import numpy as np
import pytest
from llvmlite import binding

import mlirnb
from mlirnb.native import cache, machine, nest

from helpers.common import assert_interruptible, assert_same, function

COUNT = """%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%c3 = arith.constant 3 : index
scf.parallel (%i, %j) = (%c0, %c1) to (%c3, %n) step (%c1, %c3) {
  %at = memref.load %places[%j] : memref<?xindex>
  %old = memref.load %seen[%i, %at] : memref<3x?xindex>
  %new = arith.addi %old, %c1 : index
  memref.store %new, %seen[%i, %at] : memref<3x?xindex>
}
return"""


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_threads_run_each_iteration_once_and_report_faults(threads):
    kernel = function("(%seen: memref<3x?xindex>, %places: memref<?xindex>, %n: index)", COUNT).compile(
        threads=threads
    )
    seen, places = np.zeros((3, 600_002), int), np.arange(600_002)
    kernel(seen, places, len(places))
    assert (seen == (places % 3 == 1)).all()
    assert ("takes_turn" in kernel.source) == (threads > 1)
    places[-1] = -1
    with pytest.raises(mlirnb.RunError, match=r"memref\.load.*-1 is out of bounds"):
        kernel(seen, places, len(places))


def test_a_kernel_may_be_called_from_several_threads(rng):
    a, b = rng.standard_normal((2, 200, 200), "f")
    kernel = mlirnb.from_einsum("ik,kj->ij", a, b).apply("optimize").compile(threads=2)
    with ThreadPoolExecutor(4) as pool:
        for scale, result in enumerate(pool.map(lambda scale: kernel(a, b * scale), range(24))):
            assert_same(result, a @ (b * scale), 1e-4)


def test_an_interrupt_stops_every_thread():
    text = """func.func @main(%go: i1) {
      scf.forall (%i) in (1000000) { scf.while : () -> () { scf.condition(%go) } do { scf.yield } }
      return
    }"""
    assert_interruptible(f"kernel = mlirnb.parse({text!r}).compile(threads=3)", "kernel(True)")


def test_the_cache_is_used_only_when_it_is_sound(tmp_path, monkeypatch):
    monkeypatch.setenv("MLIRNB_CACHE_DIR", str(tmp_path))
    compiled, original = [], nest.llvm_of
    monkeypatch.setattr(nest, "llvm_of", lambda kernel: compiled.append(kernel) or original(kernel))

    def result_of(op):
        monkeypatch.setattr(nest, "_compiled", {})  # as in a new process
        return function("(%x: i32) -> i32", f"%y = arith.{op} %x, %x : i32\nreturn %y : i32").compile()(5)

    assert (result_of("muli"), result_of("muli"), len(compiled)) == (25, 25, 1)
    (entry,) = tmp_path.iterdir()
    assert result_of("addi") == 10
    (other,) = set(tmp_path.iterdir()) - {entry}
    sound = entry.read_bytes()
    for number, damaged in enumerate(
        (b"", sound[:-9], sound[:99] + b"\xcc" + sound[100:], other.read_bytes())
    ):
        entry.write_bytes(damaged)
        assert (result_of("muli"), len(compiled)) == (25, 3 + number)
    monkeypatch.setenv("MLIRNB_CACHE_DIR", str(entry / "unwritable"))
    assert result_of("muli") == 25


def test_numba_goes_on_while_llvm_is_busy(tmp_path, monkeypatch):
    """LLVM's first kernel is held, with its lock, until Numba has lowered two more."""
    module = mlirnb.examples.mlp().apply("optimize")
    inputs, usual = mlirnb.examples.inputs(module), sys.getswitchinterval()
    expected = module.compile()(*inputs)
    monkeypatch.setenv("MLIRNB_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(nest, "_compiled", {})
    lowered, waits, llvm_of, optimized = Semaphore(0), [], nest.llvm_of, machine.optimized

    def counted(kernel):
        text = llvm_of(kernel)
        lowered.release()
        return text

    def held(*arguments, **options):
        with binding.ffi.lib._lock:
            waits.extend(lowered.acquire(timeout=30) for _ in range(0 if waits else 3))
        return optimized(*arguments, **options)

    monkeypatch.setattr(nest, "llvm_of", counted)
    monkeypatch.setattr(machine, "optimized", held)
    assert_same(module.compile()(*inputs), expected)
    assert waits == [True] * 3 and sys.getswitchinterval() == usual


def test_an_edit_in_a_subfolder_makes_the_cache_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SOURCES", tmp_path)
    monkeypatch.setenv("MLIRNB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_circumstances", cache._circumstances.__wrapped__)
    source = tmp_path / "intrinsics" / "memory.py"
    source.parent.mkdir()
    source.write_text("before")
    assert cache.cached("kernel", lambda: b"first") == b"first"
    assert cache.cached("kernel", lambda: b"second") == b"first"
    source.write_text("after")
    assert cache.cached("kernel", lambda: b"third") == b"third"


def test_the_source_that_is_shown_runs():
    namespace, x = {}, np.arange(4, dtype="f")
    exec(mlirnb.from_einsum("i,i->i", x, x).compile().source.rpartition("\n\n\n")[0], namespace)
    kernels = [kernel for name, kernel in namespace.items() if name.startswith("loops_")]
    out = np.zeros(4, "f")
    kernels[-1](x, x, out)
    assert_same(out, x * x)
