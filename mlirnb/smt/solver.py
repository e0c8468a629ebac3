"""Asking Z3, which runs in a process of its own, so that it can be stopped and cannot take the kernel along."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from time import perf_counter
from typing import IO, Any, Literal, NamedTuple, Self

from mlirnb.smt.smtlib import ARITHMETIC, BITS_ALONE, CHEAP_OPS, CONGRUENCE, EXACT, UNINTERPRETED, Script
from mlirnb.smt.terms import FALSE, TRUE, Bool, Term
from mlirnb.support.errors import Error

Outcome = Literal["sat", "unsat", "unknown"]

WORKER = [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))]
SECONDS_TO_START, GRACE = 60, 0.2
"""Z3 gets the second to notice that its time is up."""
GLANCE = 0.3
READINGS = {
    CONGRUENCE: 0.3,
    UNINTERPRETED: 0.15,
    ARITHMETIC: 0.2,
    CHEAP_OPS: 0.15,
    BITS_ALONE: 0.6,
    EXACT: 1.0,
}
"""In the order in which they are tried, each with its share of the time that is left."""


class Answer(NamedTuple):
    outcome: Outcome
    values: Sequence[int] = ()


class _Worker:
    def __init__(self) -> None:
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        self._process = subprocess.Popen(WORKER, text=True, stderr=subprocess.DEVNULL, **pipes)
        self._lines = SimpleQueue[str]()
        Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def _listen(self, output: IO[str]) -> None:
        with output:
            for line in output:
                self._lines.put(line)
        self._lines.put("")

    def send(self, question: dict[str, Any]) -> None:
        with suppress(OSError):  # If it has died, no reply comes.
            print(json.dumps(question), file=self._process.stdin, flush=True)

    def reply(self, seconds: float) -> dict[str, Any] | None:
        """`None` if it has died, or takes too long."""
        deadline = perf_counter() + seconds
        while perf_counter() < deadline:
            with suppress(Empty):  # On Windows, an interrupt gets through only between two waits.
                line = self._lines.get(timeout=0.05)
                return json.loads(line) if line.endswith("\n") else None
        return None

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # pyright: ignore


class Solver:
    """Use it in a `with`. Its process starts with the first question that needs it."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end()

    def _end(self) -> None:
        if self._worker:
            self._worker.end()
        self._worker = None

    def ask(self, script: Script, seconds: float) -> Answer:
        if seconds <= 0:
            return Answer("unknown")
        if self._worker is None:
            self._worker = _Worker()
            if self._worker.reply(SECONDS_TO_START) is None:
                self._end()
                raise Error("the solver Z3 does not start; install it with pip install z3-solver")
        self._worker.send({"script": script.text, "wanted": script.wanted, "seconds": seconds})
        reply = self._worker.reply(seconds + GRACE)
        if reply is None or "error" in reply:
            self._end()
        if reply and reply.get("error", "").count('(error "line'):
            raise AssertionError(f"Z3 cannot read a question: {reply['error']}")
        return Answer(reply["outcome"], reply.get("values", ())) if reply else Answer("unknown")

    def decide(self, condition: Bool, seconds: float) -> Outcome:
        """Whether `condition` can be true. What cannot under an easier reading cannot under the exact one."""
        if condition in (TRUE, FALSE):
            return "sat" if condition is TRUE else "unsat"
        deadline = perf_counter() + seconds
        scripts = {reading: Script(condition, reading) for reading in READINGS}
        distinct = {script.text: reading for reading, script in scripts.items()}
        waiting = [reading for reading in READINGS if reading in distinct.values()]
        for is_glance in (True, False):  # A glance at each, since which of them is quick cannot be told.
            for reading in list(waiting):
                share = READINGS[reading] * (deadline - perf_counter())
                outcome = self.ask(scripts[reading], min(share, GLANCE) if is_glance else share).outcome
                if outcome == "unsat" or (outcome == "sat" and reading is EXACT):
                    return outcome
                if outcome == "sat":
                    waiting.remove(reading)
        return "unknown"

    def example(self, condition: Bool, wanted: Sequence[Term], seconds: float) -> dict[Term, int] | None:
        """Values of `wanted` for which `condition` is true. That of a float is its bits."""
        answer = self.ask(Script(condition, EXACT, wanted), seconds)
        return dict(zip(wanted, answer.values)) if answer.outcome == "sat" else None
