"""The process that runs Z3. It reads a question from each line of its input, and writes a line for each, as JSON.

It imports nothing of mlirnb, so that it starts quickly.
"""

import json
import signal
import sys
from typing import Any

import z3

MOST_MEGABYTES = 2048


def _number(text: str) -> int:
    if text.startswith("#"):
        return int(f"0{text[1:]}", 0)
    if text in ("true", "false"):
        return int(text == "true")
    return int(text.strip("()").replace(" ", ""))


def answer(script: str, wanted: list[str], seconds: float) -> dict[str, Any]:
    context = z3.Context()

    def say(commands: str) -> str:
        return z3.Z3_eval_smtlib2_string(context.ref(), commands).strip()

    try:
        # The limit also ends the work of a worker whose parent has died.
        outcome = say(f"(set-option :timeout {int(1000 * seconds) + 1})\n{script}\n(check-sat)")
        values = [say(f"(eval {name} :completion true)") for name in wanted if outcome == "sat"]
    except z3.Z3Exception as error:
        return {"outcome": "unknown", "error": str(error)}
    return {"outcome": outcome, "values": list(map(_number, values))}


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent gets it too, and ends this process.
    z3.set_param("memory_max_size", MOST_MEGABYTES, "ctrl_c", False)
    print("{}", flush=True)
    for line in sys.stdin:
        print(json.dumps(answer(**json.loads(line))), flush=True)
