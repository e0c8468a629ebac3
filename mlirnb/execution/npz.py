"""Arguments and results in .npz files. The format has no names for narrow floats, so they travel as raw bytes."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from xdsl.ir import Attribute

from mlirnb.ir.elements import Array
from mlirnb.ir.types import dtype_of
from mlirnb.support.errors import Error

E5M2_HEADER, RAW_HEADER = b"{'descr': '<f1'", b"{'descr': '|V1'"
"""NumPy saves f8E5M2 under a name that it refuses to load."""


def _stored_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(f"V{dtype.itemsize}") if dtype.type.__module__ == ml_dtypes.__name__ else dtype


def _array(data: bytes) -> Array:
    if E5M2_HEADER in data.partition(b"\n")[0]:
        return _array(data.replace(E5M2_HEADER, RAW_HEADER, 1)).view(ml_dtypes.float8_e5m2)
    return np.lib.format.read_array(io.BytesIO(data))


def load_arguments(path: Path, types: Sequence[Attribute]) -> list[Array]:
    """`in0`, `in1` and so on. Raw bytes get the narrow float type that is declared for them.

    `same2 = 0` makes `in2` the very buffer that `in0` is.
    """
    with path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise Error(f"{path} is not an .npz file; make one with numpy.savez(path, in0=…, in1=…)")
    try:
        with zipfile.ZipFile(path) as archive:
            members = {member.removesuffix(".npy"): member for member in archive.namelist()}
            names = takewhile(members.__contains__, (f"in{i}" for i in count()))
            arrays = [_array(archive.read(members[name])) for name in names]
            links = (i for i in range(len(arrays)) if f"same{i}" in members)
            same = {i: _array(archive.read(members[f"same{i}"])).tolist() for i in links}
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise Error(f"{path} cannot be read: {error}") from None
    if members and not arrays and not any(name.startswith("out") for name in members):
        raise Error(f"{path} holds {', '.join(members)}, but the arguments must be named in0, in1 and so on")
    for position, (array, dtype) in enumerate(zip(arrays, map(dtype_of, types))):
        if dtype is not None and array.dtype == _stored_type(dtype):
            arrays[position] = array.view(dtype)
    for position, earlier in same.items():
        if not isinstance(earlier, int) or earlier not in range(position):
            raise Error(f"same{position} in {path} must be the position of an earlier argument")
        arrays[position] = arrays[earlier]
    return arrays


def save_arguments(path: Path, arguments: Sequence[Array]) -> None:
    values: dict[str, Any] = {}
    for position, argument in enumerate(arguments):
        values[f"in{position}"] = argument
        if (first := next(i for i, other in enumerate(arguments) if other is argument)) < position:
            values[f"same{position}"] = first
    save(path, values)


def save(path: Path, values: Mapping[str, Any]) -> None:
    arrays: dict[str, Any] = {}
    for name, value in values.items():
        if (array := np.asarray(value)).dtype == object:
            raise Error(f"{name} cannot be saved, since NumPy has no type for it; leave out -o to print it")
        arrays[name] = array.view(_stored_type(array.dtype))
    with path.open("wb") as file:  # Given a path, NumPy would add .npz to it.
        np.savez(file, **arrays)
