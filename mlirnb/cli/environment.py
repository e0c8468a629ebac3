"""The environment variables that JupyterLab, and the kernels that it starts, need."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from jupyter_core.paths import jupyter_data_dir, jupyter_path


def put_our_programs_first() -> None:
    """As activating this environment does, so that `!mlirnb` and `!pip` in a cell are its own."""
    python = Path(sys.executable)
    if Path(shutil.which(python.name) or "") != python:
        ours = dict.fromkeys([str(python.parent), sysconfig.get_path("scripts")])
        os.environ["PATH"] = os.pathsep.join([*ours, *os.get_exec_path()])


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
        return True
    return False


@contextmanager
def writable_data_directory() -> Iterator[None]:
    """Jupyter cannot start without one. A private one stands in, and kernels are found where they were."""
    if _is_writable(Path(jupyter_data_dir())):
        yield
        return
    print(f"Cannot write to {jupyter_data_dir()}, so Jupyter gets a temporary folder.", file=sys.stderr)
    with TemporaryDirectory(prefix="mlirnb-", ignore_cleanup_errors=True) as private:
        os.environ.update(JUPYTER_PATH=os.pathsep.join(jupyter_path()), JUPYTER_DATA_DIR=private)
        yield
