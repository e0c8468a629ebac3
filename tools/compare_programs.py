"""Compares `run`, `compile`, `optimize` and a random schedule on generated programs, at each vector width.

python tools/compare_programs.py 5000        # the seeds from 0 to 4999
python tools/compare_programs.py --show 17   # the program and the schedule of one seed
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from generated import program
from generated.comparing import compare

from mlirnb import host

NARROWER_PROCESSORS = {256: "haswell", 128: "x86-64-v2"}
SEEDS_PER_PROCESS = 250
"""Machine code is never unloaded, so each process is replaced after these."""


def verdict_on(seed: int) -> str:
    try:
        return "agree" if compare(program(seed)) else "agree, and are undefined"
    except Exception as error:
        summary = " ".join(str(error).split())[:300]
        print(f"{host.registers().bits} bits, seed {seed}: {type(error).__name__}: {summary}", flush=True)
        return "differ"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--bits", type=int, nargs="+", help="by default, each width that this processor has")
    parser.add_argument("--show", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.show is not None:
        print(f"// {program(options.show).schedule}\n{program(options.show).text}")
        return 0
    widest, differing = host.registers().bits, 0
    for bits in options.bits or [widest, *(bits for bits in NARROWER_PROCESSORS if bits < widest)]:
        if bits != widest:
            os.environ["NUMBA_CPU_NAME"] = NARROWER_PROCESSORS[bits]
        with (
            tempfile.TemporaryDirectory() as os.environ["MLIRNB_CACHE_DIR"],
            ProcessPoolExecutor(
                host.usable_cores(), get_context("spawn"), max_tasks_per_child=SEEDS_PER_PROCESS
            ) as pool,
        ):
            verdicts = Counter(pool.map(verdict_on, range(options.first, options.first + options.count)))
        os.environ.pop("NUMBA_CPU_NAME", None)
        print(
            f"{bits} bits: {'; '.join(f'{count:,} {verdict}' for verdict, count in verdicts.items())}",
            flush=True,
        )
        differing += verdicts["differ"]
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
