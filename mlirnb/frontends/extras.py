"""The libraries that only the front ends need."""

import sys
from importlib.util import find_spec

from mlirnb.support.errors import ExportError

EXTRAS = {
    "jax": ["jax>=0.10"],
    "torch": ["torch>=2.13", "torch-mlir>=20261001"],
    "onnx": ["onnx>=1.24", "torch-mlir>=20261001"],
}
"""As in pyproject.toml."""


def require(extra: str) -> None:
    """The command names the libraries, since `mlirnb[jax]` would have pip look for mlirnb in an index."""
    by_name = {requirement.partition(">")[0]: requirement for requirement in EXTRAS[extra]}
    if missing := [name for name in by_name if find_spec(name.replace("-", "_")) is None]:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        requirements = " ".join(f'"{by_name[name]}"' for name in missing)
        raise ExportError(
            f"from_{extra} needs {' and '.join(missing)}. Install with:\n    {python} -m pip install {requirements}"
        )
