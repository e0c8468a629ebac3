"""Runs Graphviz in a process of its own, where a crash or a slow layout cannot take the notebook's kernel along."""

import json
import subprocess
import sys
from threading import Lock
from typing import Any

from mlirnb.support.errors import Error

# pygraphviz's wheel holds Graphviz itself, so no `dot` program is needed.
SERVER = """
import json, sys, pygraphviz
for line in sys.stdin:
    placed = pygraphviz.AGraph(string=json.loads(line)).draw(format="json0", prog="dot")
    print(json.dumps(json.loads(placed)), flush=True)
"""


class _Graphviz:
    def __init__(self) -> None:
        self._process: Any = None
        self._lock = Lock()

    def __call__(self, source: str) -> dict[str, Any]:
        """Graphviz's JSON for the DOT in `source`."""
        with self._lock:
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-c", SERVER],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    text=True,
                )
            try:
                print(json.dumps(source), file=self._process.stdin, flush=True)
                if not (answer := self._process.stdout.readline()):
                    raise Error("Graphviz could not lay this graph out")
            except BaseException:
                # After an interrupt, its next answer would be to the wrong question.
                self._process.kill()
                self._process.wait()
                raise
        return json.loads(answer)


lay_out = _Graphviz()
