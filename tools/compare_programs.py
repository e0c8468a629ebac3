"""Compares `run`, `compile`, `optimize` and a random schedule on generated programs, at each vector width.

python tools/compare_programs.py 5000        # the seeds from 0 to 4999
python tools/compare_programs.py --show 17   # the program and the schedule of one seed
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from mlirnb.native import frontend, nest
from mlirnb.support.collecting import collecting_rarely
from mlirnb.target.host import usable_cores

from helpers.generated import program
from helpers.generated.comparing import compare
from helpers.generated.widths import WIDTHS

SEEDS_PER_ROUND = 250
"""Machine code is never unloaded, so each round has new processes."""


def _remembering_llvm() -> Callable[[Callable[..., None]], str]:
    """Numba takes half the time, and gives the same LLVM IR at every width, but for one intrinsic."""
    known: dict[object, str] = {}

    def llvm_of(kernel: Callable[..., None]) -> str:
        key = kernel.__code__, *kernel.__annotations__.values()
        if key not in known or "add_pairs" in kernel.__code__.co_names:
            known[key] = frontend.llvm_of(kernel)
        return known[key]

    return llvm_of


def verdict_on(seed: int) -> str:
    try:
        with patch.object(nest, "llvm_of", _remembering_llvm()), collecting_rarely():
            return "agree" if compare(program(seed), WIDTHS) else "agree that they are undefined"
    except Exception as error:
        print(f"seed {seed}: {type(error).__name__}: {' '.join(str(error).split())[:400]}", flush=True)
        return "differ"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=5000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--show", type=int, metavar="SEED")
    options = parser.parse_args()
    if options.show is not None:
        print(f"// {program(options.show).schedule}\n{program(options.show).text}")
        return 0
    seeds, verdicts = range(options.first, options.first + options.count), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MLIRNB_CACHE_DIR"] = folder
        for start in range(0, len(seeds), SEEDS_PER_ROUND):
            with ProcessPoolExecutor(usable_cores(), get_context("spawn")) as pool:
                verdicts.update(pool.map(verdict_on, seeds[start : start + SEEDS_PER_ROUND]))
            counts = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.items())
            print(f"At {WIDTHS} bits, of {verdicts.total():,} programs: {counts}", flush=True)
    return int(verdicts["differ"] > 0)


if __name__ == "__main__":
    sys.exit(main())
