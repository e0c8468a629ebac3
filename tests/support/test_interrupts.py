"""Stop is never lost, and leaves the kernel able to go on."""

import subprocess
import sys

import numpy as np

from mlirnb.support.interrupts import dropping

WHILE_NUMBA_LOADS = """
import signal, sys
import mlirnb, numpy as np

pending = ["numba.core.datamodel"]
def interrupt(event, details):
    if event == "import" and details[0] in pending:
        pending.clear()
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
matmul, ones = mlirnb.examples.matmul(2), np.ones((2, 2), "f")
try:
    matmul.compile()
except KeyboardInterrupt:
    print("stopped", matmul.compile()(ones, ones).sum())
"""


def test_compiling_works_after_an_interrupt_while_numba_loads():
    ran = subprocess.run([sys.executable, "-c", WHILE_NUMBA_LOADS], capture_output=True, text=True)
    assert ran.stdout == "stopped 8.0\n", ran.stderr


def test_a_freed_buffer_is_forgotten_without_code_that_could_swallow_an_interrupt():
    table, events, buffer = {}, [], np.zeros(3)
    table[7] = dropping(table, 7, buffer)
    sys.setprofile(lambda frame, event, _: events.append(event))
    del buffer
    sys.setprofile(None)
    assert not table and "call" not in events
