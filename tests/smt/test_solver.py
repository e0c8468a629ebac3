"""The solver has a time limit, can be interrupted, and cannot take the kernel along."""

import sys
from threading import Timer

import psutil
import pytest

from mlirnb.smt import solver as solving
from mlirnb.smt.bits import bit_vector
from mlirnb.smt.smtlib import EXACT, Script
from mlirnb.smt.solver import Solver
from mlirnb.smt.terms import unknown
from mlirnb.support.errors import Error

from helpers.common import assert_interruptible

X, Y = (unknown(bit_vector(128), name) for name in "xy")
EASY = (X * 3).equals(12) & X.less(100, signed=False)
PRIMES = 2**127 - 1, 2**107 - 1
FACTORING = (X.resized(256, signed=False) * Y.resized(256, signed=False)).equals(PRIMES[0] * PRIMES[1])


def workers():
    return {child for child in psutil.Process().children() if solving.WORKER[-1] in child.cmdline()}


def test_it_gives_up_in_time_and_goes_on(solver):
    assert solver.decide(FACTORING, 0.3) == "unknown"
    assert solver.example(EASY, [X], 60) == {X: 4}


def test_its_death_is_only_an_unknown_and_no_process_is_left():
    others = workers()
    with Solver() as solver:
        assert solver.decide(EASY, 60) == "sat"
        (worker,) = workers() - others
        Timer(0.2, worker.kill).start()
        assert solver.ask(Script(FACTORING, EXACT), 600).outcome == "unknown"
        assert solver.example(EASY, [X], 60) == {X: 4}
    assert workers() == others


def test_one_that_hangs_is_ended(monkeypatch):
    monkeypatch.setattr(
        solving, "WORKER", [sys.executable, "-c", "import time; print({}, flush=True); time.sleep(600)"]
    )
    with Solver() as solver:
        assert solver.ask(Script(EASY, EXACT), 0.1).outcome == "unknown"
        assert not workers()


def test_one_that_cannot_start_is_named(monkeypatch):
    monkeypatch.setattr(solving, "WORKER", [sys.executable, "-c", "import no_such_solver"])
    with Solver() as solver, pytest.raises(Error, match="pip install z3-solver"):
        solver.decide(EASY, 60)


@pytest.mark.long
def test_a_proof_can_be_interrupted():
    text = f"""func.func @main(%x: i128, %y: i128) -> i1 {{
      %a = arith.extui %x : i128 to i256
      %b = arith.extui %y : i128 to i256
      %product = arith.muli %a, %b : i256
      %wanted = arith.constant {PRIMES[0] * PRIMES[1]} : i256
      %r = arith.cmpi eq, %product, %wanted : i256
      %no = arith.constant false
      return %r : i1
    }}"""
    setup = f"pair = [mlirnb.parse({text!r}.replace('return %r', f'return {{x}}')) for x in ('%r', '%no')]"
    assert_interruptible(f"{setup}\nimport mlirnb.debug.prove.proving", "mlirnb.prove(*pair, seconds=600)")
